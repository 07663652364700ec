"""Sparse products of several heads, which share a pattern and have values of their own.

Row i · heads + h of a dense matrix is node i's in head h. Like all kernels, these check nothing.
"""

import numpy as np
from numba import prange

from pgnn.ops._cpu.kernels import Array, Token
from pgnn.ops._cpu.lanes import GROUP, fill, load, store, total
from pgnn.ops.backend import Kernel


@Kernel
def multiply(
    lanes: Token, starts: Array, columns: Array, order: Array, values: Array, x: Array, out: Array
) -> None:
    """Each head's out = A x. Entry e has `values[h, order[e]]`, or with no order `values[h, e]`."""
    heads = len(values)
    for i in prange(len(starts) - 1):
        for h in range(heads):
            for c in range(0, x.shape[1], GROUP * len(lanes)):
                row = fill(lanes, 0)
                for e in range(starts[i], starts[i + 1]):
                    value = values[h, order[e] if len(order) else e]
                    row += value * load(lanes, x, columns[e] * heads + h, c)
                store(out, np.int64(i) * heads + h, c, row)


@Kernel
def entry_dots(lanes: Token, starts: Array, columns: Array, x: Array, y: Array, out: Array) -> None:
    """out[h, e] = ⟨x[i], y[j]⟩ in head h, for each entry e = (i, j): the values' gradient."""
    heads = len(out)
    for i in prange(len(starts) - 1):
        for h in range(heads):
            own = np.int64(i) * heads + h
            for e in range(starts[i], starts[i + 1]):
                row, other = fill(lanes, 0), columns[e] * heads + h
                for c in range(0, x.shape[1], GROUP * len(lanes)):
                    row += load(lanes, x, own, c) * load(lanes, y, other, c)
                out[h, e] = total(row)
