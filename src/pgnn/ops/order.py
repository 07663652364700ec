"""An order of the nodes that puts neighbours close together in memory."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pgnn.ops._cpu.order import breadth_first


def local_order(adjacency: csr_array) -> NDArray[np.int64]:
    """Dropout masks follow this order, so it must be the same on every CPU.

    SciPy's Cuthill–McKee order is not: its ties fall to a sort that depends on vector instructions.
    """
    order = np.empty(adjacency.shape[0], np.int64)
    breadth_first(adjacency.indptr, adjacency.indices, order)
    return order
