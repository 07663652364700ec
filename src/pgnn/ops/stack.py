"""GCNII's layers as one autograd node. With many small ones, Python costs as much as they do."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from pgnn.ops._cpu import dense, kernels
from pgnn.ops._cpu.kernels import Mask
from pgnn.ops._cpu.lanes import lanes_for
from pgnn.ops.backend import array, empty, kernels_serve
from pgnn.ops.dropout import activation_gradient, draw_mask
from pgnn.ops.matmul import matmul_beats_blas, panels_of, run_cross, run_matmul, summing_lanes
from pgnn.ops.polynomial import polynomial
from pgnn.ops.product import product, run_product
from pgnn.ops.sparse import SparseMatrix


def restarting_stack(
    matrix: SparseMatrix, h: Tensor, h_0: Tensor, weights: Tensor, alpha: float, dropout: float
) -> Tensor:
    """For each W of `weights`: H ← dropout(relu(((1 − α) matrix H + α H₀) W))."""
    nodes, width = h.shape
    fits = (matrix.shape, h_0.shape, weights.shape[1:]) == ((nodes, nodes), h.shape, (width, width))
    is_plain = not (matrix.values.requires_grad or torch.is_autocast_enabled("cpu"))
    if fits and is_plain and kernels_serve(matrix.values, h, h_0, weights):
        masks = [draw_mask(dropout) for _ in range(len(weights))]
        return _Stack.apply(h, h_0, weights, matrix, alpha, masks, torch.is_grad_enabled())
    for weight in weights:
        h = polynomial(matrix, [0, 1 - alpha], h, (alpha, h_0))
        h = product(h, weight, relu=True, dropout=dropout)
    return h


def _run_layer(
    matrix: SparseMatrix, h: Tensor, h_0: Tensor, w: Tensor, alpha: float, mask: Mask, keep: bool
) -> tuple[Tensor, Tensor]:
    """What multiplies W, which may be empty unless it is to be kept, and the layer's result."""
    nodes, width = h.shape
    if not matmul_beats_blas(nodes, width, width):
        mixed = run_product(matrix, h, (1 - alpha, 0.0, alpha), z=h_0)
        return mixed, run_matmul(mixed, w, relu=True, mask=mask)
    mixed, out, lanes = empty(nodes * keep, width), empty(nodes, width), summing_lanes(width)
    terms = matrix.arrays, alpha, array(h), array(h_0), panels_of(w, lanes)
    dense.restart(lanes, lanes_for(width), *terms, mask, mixed.numpy(), out.numpy())
    return mixed, out


class _Stack(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        h: Tensor,
        h_0: Tensor,
        weights: Tensor,
        matrix: SparseMatrix,
        alpha: float,
        masks: list[Mask],
        keep: bool,
    ) -> Tensor:
        kept: list[Tensor] = []
        for weight, mask in zip(weights, masks, strict=True):
            mixed, h = _run_layer(matrix, h, h_0, weight, alpha, mask, keep)
            kept += [mixed, h] * keep
        ctx.constants = matrix, alpha, masks
        ctx.save_for_backward(weights, *kept)
        return h

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (weights, *kept), (matrix, alpha, masks) = ctx.saved_tensors, ctx.constants
        total, d_weights = empty(*grad.shape).zero_(), []
        lanes, back = lanes_for(grad.shape[1]), (matrix.T.arrays, (1 - alpha) * masks[0][2])
        grad = activation_gradient(grad, kept.pop(), True, masks[0])
        for weight in reversed(weights.mT.contiguous().unbind()):
            d_weights.append(run_cross(kept.pop(), grad))
            d_mixed = run_matmul(grad, weight)
            if kept:  # On through the ReLU and the dropout of the layer before.
                kernels.multiply_back(lanes, *back, *map(array, (d_mixed, kept.pop(), total, grad)))
        d_h = run_product(matrix.T, d_mixed, (1 - alpha, 0.0, 0.0))
        d_h_0 = total.add_(d_mixed).mul_(alpha)
        return d_h, d_h_0, torch.stack(d_weights[::-1]), None, None, None, None
