"""A graph with labelled nodes, in NumPy and SciPy arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

UNLABELLED = -1


@dataclass(frozen=True)
class Split:
    """Sorted, disjoint, non-empty indices of labelled nodes.

    `kind` is what tables show: public, random, full or geom-gcn. `index` tells apart the splits of
    one kind: the number of a stored split, or the seed of a random one.
    """

    train: NDArray[np.int64]
    val: NDArray[np.int64]
    test: NDArray[np.int64]
    kind: str = "public"
    index: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """One graph, ready for training.

    Attributes:
        features: Finite float32 values, `[nodes, features]`, already scaled.
        edges: Sources and targets, `[2, edges]`, with no duplicates and no self-loops.
        labels: A position in `classes` for each node, or `UNLABELLED`.
        classes: The name of each class.
        weights: A positive float32 weight for each edge, if the edges have any.
        node_ids: The user's own id for each node, if it is not the node's position.
        splits: The splits that come with the data, if any do.
        encoding: Plain types that let a new version of the graph be encoded in the same way.
        notes: Lines that tell the user how their input was read.
    """

    features: NDArray[np.float32] | csr_array
    edges: NDArray[np.int64]
    labels: NDArray[np.int64]
    classes: Sequence[str]
    weights: NDArray[np.float32] | None = None
    node_ids: Sequence[str] | None = None
    splits: Sequence[Split] = ()
    encoding: dict[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def num_nodes(self) -> int:
        return len(self.labels)
