"""What stands before the first time step and after the last."""

import torch
from torch import Tensor, nn

from pgnn.models.base import uniform
from pgnn.ops import Features, SparseMatrix, drop, product


class _Dense(nn.Module):
    """A weight and a bias that start as `nn.Linear`'s do, and the dropout before them."""

    def __init__(self, in_channels: int, out_channels: int, dropout: float) -> None:
        super().__init__()
        self.weight = uniform(in_channels**-0.5, in_channels, out_channels)
        self.bias = uniform(in_channels**-0.5, out_channels)
        self.dropout = dropout

    def dropped(self, x: Features) -> Features:
        return drop(x, self.dropout if self.training else 0.0)


class Encoder(_Dense):
    """H₀ = ReLU(norm(drop(X)) W + b). The norm is folded into W and b, so X stays sparse."""

    def __init__(self, in_channels: int, width: int, dropout: float, batch_norm: bool) -> None:
        super().__init__(in_channels, width, dropout)
        self.norm = FoldedBatchNorm(in_channels) if batch_norm else None

    def forward(self, x: Features) -> Tensor:
        x = self.dropped(x)
        if self.norm is None:
            return product(x, self.weight, self.bias, relu=True)
        scale, shift = self.norm(x)
        return product(x, scale[:, None] * self.weight, shift @ self.weight + self.bias, relu=True)


class Decoder(_Dense):
    """logits = drop(norm(H)) W + b."""

    def __init__(self, width: int, out_channels: int, dropout: float, batch_norm: bool) -> None:
        super().__init__(width, out_channels, dropout)
        self.norm = nn.BatchNorm1d(width) if batch_norm else nn.Identity()

    def forward(self, h: Tensor) -> Tensor:
        return product(self.dropped(self.norm(h)), self.weight, self.bias)


class FoldedBatchNorm(nn.Module):
    """The scale and the shift that `nn.BatchNorm1d` would apply to each column."""

    MOMENTUM, EPSILON = 0.1, 1e-5
    running_mean: Tensor
    running_var: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))
        self.register_buffer("running_mean", torch.zeros(channels))
        self.register_buffer("running_var", torch.ones(channels))

    def forward(self, x: Features) -> tuple[Tensor, Tensor]:
        mean, var = self.running_mean, self.running_var
        if self.training:
            rows, (mean, var) = x.shape[0], _moments(x)
            self.running_mean.lerp_(mean.detach(), self.MOMENTUM)
            self.running_var.lerp_(var.detach() * rows / max(rows - 1, 1), self.MOMENTUM)
        scale = self.weight * (var + self.EPSILON).rsqrt()
        return scale, self.bias - scale * mean


def _moments(x: Features) -> tuple[Tensor, Tensor]:
    """The mean and the variance of each column."""
    if not isinstance(x, SparseMatrix):
        return x.mean(0), x.var(0, correction=0)
    shares = x.values.new_full((x.shape[0], 1), 1 / x.shape[0])
    mean = product(x.T, shares)[:, 0]
    square = product(x.T.with_values(x.T.values.square()), shares)[:, 0]
    return mean, (square - mean.square()).clamp(min=0)
