"""Products of a tall dense matrix, fused with bias, ReLU and dropout where a kernel beats BLAS."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from pgnn.ops._cpu import kernels, skipping
from pgnn.ops._cpu.kernels import ABSENT, Mask, Token
from pgnn.ops._cpu.lanes import GROUP, WIDE, lanes_for
from pgnn.ops.backend import array, empty
from pgnn.ops.blend import weight_table
from pgnn.ops.dropout import KEEP_ALL, activation_gradient, run_activate

HAS_WIDE_REGISTERS = torch.backends.cpu.get_cpu_capability() == "AVX512"
ONES = weight_table([1, 1, 1])
PIECE = 4096  # The most rows that one thread sums.
SKIP_LANES: Token = 2 * WIDE if HAS_WIDE_REGISTERS else WIDE  # Eight registers, either way.
SKIP_BELOW = 0.33  # With a smaller share of non-zeros, skipping the zeros is quicker.


def _beats_blas(inner: int, width: int) -> bool:
    """BLAS is several times slower on narrow results, and somewhat slower on small squares."""
    return inner > 0 and (width <= 16 or (HAS_WIDE_REGISTERS and max(inner, width) <= 64))


def _is_wide_layer(inner: int, width: int) -> bool:
    """Here the kernel wins as long as a panel of b fits in the second-level cache."""
    return HAS_WIDE_REGISTERS and 64 < inner <= 512 and width > 64


def _is_worth_skipping(a: Tensor, width: int) -> bool:
    """Whether `a` has enough zeros, for a product of this width. Some 32 rows stand for all."""
    if min(a.shape[1], width) < 128:
        return False
    sample = a.numpy(force=True)[:: len(a) // 32 + 1]
    return int(np.count_nonzero(sample != 0)) < SKIP_BELOW * sample.size


def _panels(b: Tensor, lanes: Token) -> NDArray[np.float32]:
    step = GROUP * len(lanes)
    if b.shape[1] <= step:
        return array(b)[None]
    return array(pad(b, (0, -b.shape[1] % step)).unflatten(1, (-1, step)).transpose(0, 1))


def run_matmul(
    a: Tensor, b: Tensor, bias: Tensor | None = None, relu: bool = False, mask: Mask = KEEP_ALL
) -> Tensor:
    """dropout(relu(a @ b + bias)) on checked tensors, without autograd."""
    width = b.shape[1]
    if _is_worth_skipping(a, width):
        out = empty(len(a), width)
        row = array(b.new_zeros(width) if bias is None else bias)[None]
        skipping.matmul(SKIP_LANES, array(a), _panels(b, SKIP_LANES), row, out.numpy())
    elif _beats_blas(*b.shape) or _is_wide_layer(*b.shape):
        out, lanes = empty(len(a), width), lanes_for(width)
        terms = ONES, ABSENT if bias is None else array(bias)[None], ABSENT
        kernels.matmul(lanes, array(a), _panels(b, lanes), *terms, relu, mask, out.numpy())
        return out
    else:
        out = a @ b if bias is None else torch.addmm(bias, a, b)
    return run_activate(out, relu, mask, out=out) if relu or mask is not KEEP_ALL else out


def run_matmul_blend(
    a: Tensor, b: Tensor, table: NDArray[np.float32], x: Tensor, y: Tensor | None = None
) -> Tensor:
    """The blend of a @ b, x and y by a `weight_table`, on checked tensors, without autograd."""
    out, lanes = empty(*x.shape), lanes_for(b.shape[1])
    if _beats_blas(*b.shape):
        terms = table, array(x), ABSENT if y is None else array(y)
        kernels.matmul(lanes, array(a), _panels(b, lanes), *terms, False, KEEP_ALL, out.numpy())
    else:
        present = tuple(array(term) for term in (a @ b, x, y) if term is not None)
        kernels.blend(lanes, table, present, out.numpy())
    return out


def run_cross(a: Tensor, b: Tensor) -> Tensor:
    """aᵀ @ b on checked tensors, without autograd."""
    width, shared_out = b.shape[1], min(torch.get_num_threads(), 4 * len(a) // PIECE)
    skips = _is_worth_skipping(a, width)
    if not (skips or _beats_blas(a.shape[1], width)):
        return run_cross(b, a).T if _is_worth_skipping(b, a.shape[1]) else a.T @ b
    pieces = max(len(a) // PIECE + 1, shared_out)
    parts = torch.zeros(pieces * a.shape[1], width, dtype=a.dtype)
    if skips:
        tiles = empty(pieces, skipping.TILE, GROUP * len(SKIP_LANES)).numpy()
        skipping.cross(SKIP_LANES, array(a), array(b), tiles, parts.numpy())
    else:
        kernels.cross(lanes_for(width), array(a), array(b), parts.numpy())
    return parts if pieces == 1 else parts.unflatten(0, (pieces, -1)).sum(0)


class DenseProduct(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, a: Tensor, b: Tensor, bias: Tensor | None, relu: bool, mask: Mask
    ) -> Tensor:
        out = run_matmul(a, b, bias, relu, mask)
        ctx.relu, ctx.mask = relu, mask
        ctx.save_for_backward(a, b, out if relu else None)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        a, b, out = ctx.saved_tensors
        needs_a, needs_b, needs_bias, _, _ = ctx.needs_input_grad
        grad = activation_gradient(grad.contiguous(), out, ctx.relu, ctx.mask)
        d_a = run_matmul(grad, b.T) if needs_a else None
        d_b = run_cross(a, grad) if needs_b else None
        return d_a, d_b, grad.sum(0) if needs_bias else None, None, None
