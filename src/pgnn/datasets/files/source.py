"""The settings of `dataset=files`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from pgnn.datasets.dataset import Dataset, Encoding
from pgnn.datasets.npz import read_npz
from pgnn.datasets.source import Source
from pgnn.errors import InputError


@dataclass(frozen=True)
class Files(Source):
    """A graph in the user's files. Column names match whatever their case and spacing.

    Attributes:
        nodes: A table with one row a node, or an .npz file that holds the whole graph.
        edges: A table with one row an edge.
        labels: A table of ids and labels, if the labels are not in `nodes`.
        features: A table of node, feature and value.
        label: The column of labels.
        id: The column of node ids.
        split: The column that says train, val or test.
        weight: The column of edge weights.
        ignore: Columns that are not to be used.
        categorical: Columns whose values are categories, whatever they look like.
        skip_unknown: Whether rows that name an unknown node are left out, rather than refused.
    """

    nodes: str | Path | None = None
    edges: str | Path | None = None
    labels: str | Path | None = None
    features: str | Path | None = None
    label: str | None = None
    id: str | None = None
    split: str | None = None
    weight: str | None = None
    ignore: Sequence[str] | str = ()
    categorical: Sequence[str] | str = ()
    skip_unknown: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.skip_unknown, bool):
            raise InputError(f"dataset.skip_unknown is {self.skip_unknown!r}; give true or false.")

    def read(self, encoding: Encoding | None) -> Dataset:
        if str(self.nodes).lower().endswith(".npz"):
            for field in fields(self):
                if field.name != "nodes" and getattr(self, field.name):
                    raise InputError(
                        f"{self.nodes} holds the whole graph, so dataset.{field.name} cannot be "
                        "used with it. Remove that setting."
                    )
            return read_npz(Path(str(self.nodes)).expanduser(), str(self.nodes), encoding)

        # Only tables need pyarrow, which is slow to import.
        from pgnn.datasets.files.graph import TableGraph

        return TableGraph(self, encoding).to_dataset()
