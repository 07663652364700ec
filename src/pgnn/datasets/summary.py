"""Words for the lines that tell users how their graph was read."""

from collections.abc import Sequence

import numpy as np

from pgnn.datasets.dataset import UNLABELLED, Dataset


def summarise(dataset: Dataset) -> str:
    """Sizes, the labelled share, and the share of edges between labelled nodes of one class."""
    ends = dataset.labels[dataset.edges]
    known = (ends != UNLABELLED).all(axis=0)
    homophily = f"{np.mean((ends[0] == ends[1])[known]):.2f}" if known.any() else "unknown"
    labelled = np.count_nonzero(dataset.labels != UNLABELLED)
    return (
        f"Graph: {dataset.num_nodes:,} nodes, {dataset.edges.shape[1] // 2:,} edges, "
        f"{dataset.features.shape[1]:,} features, {len(dataset.classes):,} classes, "
        f"{labelled:,} labelled ({labelled / dataset.num_nodes:.0%}), homophily {homophily}"
    )


def listing(names: Sequence[str], most: int = 8) -> str:
    """The first few names, and the number of the others."""
    others = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + others


def quote(text: str, most: int = 40) -> str:
    """The start of a user's text, fit for a message of one line."""
    return repr(text if len(text) <= most else f"{text[:most]}...")
