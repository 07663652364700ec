"""From a source to a dataset that is ready for training."""

from dataclasses import asdict, replace

import numpy as np

from pgnn.datasets.classes import rare_class_notes
from pgnn.datasets.dataset import UNLABELLED, Dataset, Encoding, Source
from pgnn.datasets.edges import UNDIRECTED, EdgeUse
from pgnn.datasets.mapped import by_rows
from pgnn.datasets.pyg import read_pyg
from pgnn.datasets.scaling import SCALES, Scaling
from pgnn.datasets.splits import small_class_notes
from pgnn.errors import InputError


def load(
    source: object, scale: str = "auto", encoding: Encoding | None = None, use: EdgeUse = UNDIRECTED
) -> Dataset:
    """Read a graph and scale its features.

    Args:
        source: A `Source`, or a PyG dataset or `Data` object.
        scale: auto, rows, columns or none.
        encoding: The `saved_encoding` of a dataset loaded before. Its columns, scaling and class
            order are then applied to this graph, which may have other nodes, and no labels.
        use: What to keep of a PyG graph's edges. A `Source` has settings of its own for that.
    """
    if not isinstance(scale, str) or scale not in SCALES:
        raise InputError(f"dataset.scale is {scale!r}; choose one of {', '.join(SCALES)}.")
    dataset = (
        source.read(encoding) if isinstance(source, Source) else read_pyg(source, encoding, use)
    )

    if encoding is None:
        _require_labelled_edge(dataset)

    if encoding and (directed := encoding.get("directed", False)) != (dataset.forward is not None):
        raise InputError(
            f"The model was trained with dataset.directed={str(directed).lower()}. Leave that "
            "setting as it was."
        )
    width = dataset.features.shape[1]
    if encoding and encoding["width"] != width:
        raise InputError(
            f"The model was trained on {encoding['width']:,} features, but this graph has "
            f"{width:,}. Give it the features that it was trained on."
        )
    if encoding and encoding["classes"] != list(dataset.classes):
        raise InputError("The model was trained on other classes than this dataset has.")
    scaling = Scaling(**encoding["scaling"]) if encoding else Scaling.fit(dataset.features, scale)
    shared = {"width": width, "classes": list(dataset.classes), "scaling": asdict(scaling)}
    notes = list(dataset.notes)
    if encoding and encoding.get("weighted") and dataset.weights is None:
        notes.append("Check: the model was trained with edge weights, and this graph has none")
    if notes:  # Built-in datasets have none, and need no summary either.
        notes += [] if encoding else rare_class_notes(dataset) + small_class_notes(dataset)
        notes = [summarise(dataset), *notes, f"Scaling: {SCALES[scaling.kind]}"]
    return replace(
        dataset,
        features=by_rows(scaling.apply, dataset.features),
        encoding=dataset.encoding | shared,
        notes=notes,
    )


def _require_labelled_edge(dataset: Dataset) -> None:
    """Edges that miss every label almost always mean that two files spell their ids differently."""
    labelled = dataset.labels != UNLABELLED
    if dataset.edges.size and labelled.any() and not labelled[dataset.edges[0]].any():
        ids = dataset.node_ids or range(dataset.num_nodes)
        raise InputError(
            "No labelled node has an edge, so the graph cannot help. The labels are of nodes such "
            f"as {ids[labelled.argmax()]!r}, and the edges of nodes such as "
            f"{ids[dataset.edges[0, 0]]!r}. Spell the ids alike, or label linked nodes."
        )


def summarise(dataset: Dataset) -> str:
    """Sizes, the labelled share, and the share of edges between labelled nodes of one class."""
    ends = dataset.labels[dataset.edges]
    known = (ends != UNLABELLED).all(axis=0)
    homophily = f"{np.mean((ends[0] == ends[1])[known]):.2f}" if known.any() else "unknown"
    labelled = np.count_nonzero(dataset.labels != UNLABELLED)
    edges = (
        f"{dataset.edges.shape[1] // 2:,} edges"
        if dataset.forward is None
        else f"{np.count_nonzero(dataset.forward):,} directed edges"
    )
    return (
        f"Graph: {dataset.num_nodes:,} nodes, {edges}, "
        f"{dataset.features.shape[1]:,} features, {len(dataset.classes):,} classes, "
        f"{labelled:,} labelled ({labelled / dataset.num_nodes:.0%}), homophily {homophily}"
    )
