"""What stands before the first time step and after the last."""

from torch import Tensor, nn

from pgnn.models.base import uniform
from pgnn.ops import Features, drop, product


class _Dense(nn.Module):
    """drop(x) W + b, which starts as `nn.Linear` does."""

    def __init__(self, in_channels: int, out_channels: int, dropout: float) -> None:
        super().__init__()
        self.weight = uniform(in_channels**-0.5, in_channels, out_channels)
        self.bias = uniform(in_channels**-0.5, out_channels)
        self.dropout = dropout

    def affine(self, x: Features, relu: bool = False) -> Tensor:
        x = drop(x, self.dropout if self.training else 0.0)
        return product(x, self.weight, self.bias, relu=relu)


class Encoder(_Dense):
    """H₀ = ReLU(norm(drop(X) W + b))."""

    def __init__(self, in_channels: int, width: int, dropout: float, batch_norm: bool) -> None:
        super().__init__(in_channels, width, dropout)
        self.norm = nn.BatchNorm1d(width) if batch_norm else None

    def forward(self, x: Features) -> Tensor:
        return self.affine(x, relu=True) if self.norm is None else self.norm(self.affine(x)).relu()


class Decoder(_Dense):
    """logits = drop(norm(H)) W + b."""

    def __init__(self, width: int, out_channels: int, dropout: float, batch_norm: bool) -> None:
        super().__init__(width, out_channels, dropout)
        self.norm = nn.BatchNorm1d(width) if batch_norm else nn.Identity()

    def forward(self, h: Tensor) -> Tensor:
        return self.affine(self.norm(h))
