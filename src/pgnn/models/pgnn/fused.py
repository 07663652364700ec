"""A time step with every term on, as one autograd node that makes as few passes as it can.

It computes what `conv.equation_10` does, and is tested against it.
"""

from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from pgnn.models.pgnn import series
from pgnn.models.pgnn.medium import Medium
from pgnn.ops.backend import kernels_serve
from pgnn.ops.blend import row_dots, run_blend, weight_table
from pgnn.ops.dropout import activation_gradient, draw_mask
from pgnn.ops.matmul import run_cross, run_matmul, run_matmul_blend
from pgnn.ops.polynomial import Horner


def can_fuse(medium: Medium, h: Tensor, h_0: Tensor, weight: Tensor) -> bool:
    edges = medium.operator.matrix.values
    return (
        medium.basis is not None
        and h.shape == h_0.shape == (len(medium.lam), len(weight))
        and kernels_serve(h, h_0, weight, medium.lam, edges)
        and not (edges.requires_grad or torch.is_autocast_enabled("cpu"))
    )


def fused_step(
    medium: Medium,
    h: Tensor,
    h_0: Tensor,
    weight: Tensor,
    alpha: float,
    order: int,
    relu: bool,
    dropout: float,
) -> Tensor:
    """`weight` is α W."""
    horner = Horner(medium.operator.merged, series.bessel(order), 1.0, relu, draw_mask(dropout))
    if medium not in _SHARED:
        _SHARED[medium] = _Shared(medium)
    shared = _SHARED[medium]
    return _Step.apply(h, h_0, weight, medium.lam, medium.decay, shared, horner, alpha)


class _Shared:
    """The constants of all steps in one medium."""

    def __init__(self, medium: Medium) -> None:
        assert medium.basis is not None
        self.q, r = medium.basis, 1 / medium.lam.detach()
        self.r_q = r[:, None] * self.q
        self.forward, self.backward = weight_table([-r, 1 + r, 1]), weight_table([-1, 1 + r, 0])


_SHARED: WeakKeyDictionary[Medium, _Shared] = WeakKeyDictionary()


class _Step(torch.autograd.Function):
    """With r = 1 / λ:  V = (1 − α) H + α H₀,  Y = H αW,  U = V + (1 + r) Y − r Q Qᵀ Y."""

    @staticmethod
    def forward(
        ctx: Any,
        h: Tensor,
        h_0: Tensor,
        weight: Tensor,
        lam: Tensor,
        decay: Tensor,
        shared: _Shared,
        horner: Horner,
        alpha: float,
    ) -> Tensor:
        y = run_matmul(h, weight)
        v = run_blend([1 - alpha, alpha], [h, h_0])
        u = run_matmul_blend(shared.q, run_cross(shared.q, y), shared.forward, y, v)
        out, partial = horner.run(u, v, decay, keep=True)
        ctx.constants = shared, horner, alpha
        ctx.save_for_backward(h, weight, lam, decay, y, v, u, out, *partial)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        h, weight, lam, decay, y, v, u, out, *partial = ctx.saved_tensors
        (shared, horner, alpha), grad = ctx.constants, grad.contiguous()
        d_log_decay = row_dots((1, grad, out))
        d_sum = activation_gradient(grad, out, horner.relu, horner.mask, decay)
        d_u, dots = horner.adjoint(d_sum, u, partial)
        through_series = (-1, d_sum, v), *dots, (-1, d_u, u)
        through_b = (-1, d_u, u), (1, d_u, v), (1, d_u, y)  # U − V − Y = B Y goes as 1 / λ.
        d_log_lam = d_log_decay + row_dots(*through_series, *through_b)
        d_y = run_matmul_blend(shared.q, run_cross(shared.r_q, d_u), shared.backward, d_u)
        d_h_0 = run_blend([alpha, alpha], [d_sum, d_u])
        d_h = run_matmul_blend(d_y, weight.T, weight_table([1, 1 / alpha - 1, 0]), d_h_0)
        d_weight = run_cross(h, d_y)
        return d_h, d_h_0, d_weight, d_log_lam / lam, d_log_decay / decay, None, None, None
