"""What stands before the first time step and after the last."""

from torch import Tensor, nn

from pgnn.models.base import Linear
from pgnn.ops import FeatureNorm, Features, drop


class Encoder(Linear):
    """H₀ = ReLU(norm(drop(X)) W + b)."""

    def __init__(self, in_channels: int, width: int, dropout: float, batch_norm: bool) -> None:
        super().__init__(in_channels, width)
        self.dropout = dropout
        self.norm = FeatureNorm(in_channels) if batch_norm else nn.Identity()

    def forward(self, x: Features) -> Tensor:  # type: ignore[override]
        return super().forward(self.norm(drop(x, self.dropout * self.training)), relu=True)


class Decoder(Linear):
    """logits = drop(norm(H)) W + b."""

    def __init__(self, width: int, out_channels: int, dropout: float, batch_norm: bool) -> None:
        super().__init__(width, out_channels)
        self.dropout = dropout
        self.norm = nn.BatchNorm1d(width) if batch_norm else nn.Identity()

    def forward(self, h: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(drop(self.norm(h), self.dropout * self.training))
