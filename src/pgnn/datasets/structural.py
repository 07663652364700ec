"""Features for a graph that has none, made from its edges in linear time."""

from collections.abc import Collection
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pgnn.datasets.checks import require_room

POSITION_BITS = 32
SMOOTHING_STEPS = 6


def structural_features(
    edges: NDArray[np.int64], ids: Collection[object], notes: list[str]
) -> NDArray[np.float64]:
    """Each node's log degree, the mean of that around it, and its position in the graph.

    The position is random noise smoothed along the edges, so that it is alike within a community.
    A node's noise is seeded by a hash of its id. It says nothing about the id, and stays the same
    when rows are reordered or nodes added.
    """
    notes.append("Features: none given, so structural ones are used (degrees and position)")
    num_nodes = len(ids)
    require_room("structural features", values=num_nodes * POSITION_BITS)
    sources, targets = edges
    adjacency = csr_array((np.ones(len(sources)), (targets, sources)), (num_nodes, num_nodes))
    sizes = 1 + np.bincount(targets, minlength=num_nodes)[:, None]

    def smooth(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return (adjacency @ values + values) / sizes

    digests = b"".join(
        blake2b(str(node).encode(), digest_size=POSITION_BITS // 8).digest() for node in ids
    )
    bits = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(num_nodes, POSITION_BITS)
    position = 2.0 * bits - 1
    for _ in range(SMOOTHING_STEPS):
        position = smooth(position)
    return np.hstack([np.log(sizes), smooth(np.log(sizes)), position])
