"""Edge columns that give the nodes' labels away, as a transfer's flag of fraud does."""

import numpy as np
from numpy.typing import NDArray

from pgnn.datasets.dataset import UNLABELLED

FEW_VALUES = 20
SAMPLE = 2000
PURITY = 0.9
COVERAGE = 0.25
CHANCE = 1e-4


def marks_a_class(
    values: NDArray[np.float64], links: NDArray[np.int64], labels: NDArray[np.int64]
) -> bool:
    """Whether the links of some value nearly all start, end or touch at nodes of one class.

    Most other links must not, and the value must find a good part of the class. So a kind of
    transfer that only honest accounts make, or only a few dishonest ones, is no leak.
    """
    if (groups := _groups(values)) is None:
        return False
    sizes = np.bincount(labels[labels != UNLABELLED])
    for ends in (links[:1], links[1:], links):
        classes = labels[ends]
        known = (classes != UNLABELLED).all(axis=0)
        hits = _hits(groups[known], classes[:, known], len(sizes))
        usual = hits.sum(axis=0) / max(1, np.count_nonzero(known))
        pure = hits >= PURITY * np.maximum(1, np.bincount(groups[known]))[:, None]
        for group, label in zip(*np.nonzero(pure & (usual <= 0.5)), strict=True):
            found = len(np.unique(ends[(groups == group) & (classes == label)]))
            if found >= COVERAGE * sizes[label] and usual[label] ** found < CHANCE:
                return True
    return False


def _groups(values: NDArray[np.float64]) -> NDArray[np.int64] | None:
    """A number for each value if there are few, or else for the usual value and for the rest."""
    values = np.where(np.isnan(values), np.inf, values)
    sample = values[:: 1 + len(values) // SAMPLE]
    seen, counts = np.unique(sample, return_counts=True)
    if len(seen) > FEW_VALUES:
        seen = seen[2 * counts > len(sample)]
    if not len(seen):
        return None
    places = np.searchsorted(seen, values).clip(max=len(seen) - 1)
    return np.where(seen[places] == values, places, len(seen))


def _hits(
    groups: NDArray[np.int64], classes: NDArray[np.int64], num_classes: int
) -> NDArray[np.int64]:
    """How many links of each group have each class at one of the given ends, or at both."""
    cells = groups * num_classes + classes
    once = np.concatenate([cells[0], cells[-1, cells[-1] != cells[0]]])
    size = (groups.max(initial=-1) + 1) * num_classes
    return np.bincount(once, minlength=size).reshape(-1, num_classes)
