"""From a source to a dataset that is ready for training."""

from dataclasses import asdict, replace

from pgnn.datasets.dataset import Dataset, Encoding
from pgnn.datasets.pyg import PyGSource
from pgnn.datasets.scaling import SCALES, Scaling
from pgnn.datasets.source import Source
from pgnn.datasets.summary import summarise
from pgnn.errors import InputError


def load(source: object, scale: str = "auto", encoding: Encoding | None = None) -> Dataset:
    """Read a graph and scale its features.

    Args:
        source: A `Source`, or a PyG dataset or `Data` object.
        scale: auto, rows, columns or none.
        encoding: The `encoding` of a dataset loaded before. Its columns, scaling and class order
            are then applied to this graph, which may have other nodes and need have no labels.
    """
    if not isinstance(scale, str) or scale not in SCALES:
        raise InputError(f"dataset.scale is {scale!r}; choose one of {', '.join(SCALES)}.")
    dataset = (source if isinstance(source, Source) else PyGSource(source)).read(encoding)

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
    # Built-in datasets have no notes, and need no summary either.
    notes = dataset.notes and [
        summarise(dataset),
        *dataset.notes,
        f"Scaling: {SCALES[scaling.kind]}",
    ]
    return replace(
        dataset,
        features=scaling.apply(dataset.features),
        encoding=dataset.encoding | shared,
        notes=notes,
    )
