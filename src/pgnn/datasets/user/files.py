"""`dataset=files`: tables, or the arrays of an .npz or a .mat file."""

from dataclasses import fields
from pathlib import Path

from pgnn.datasets.dataset import Dataset, Encoding, Source
from pgnn.datasets.mat import read_mat
from pgnn.datasets.npz import read_npz
from pgnn.datasets.user.settings import Settings
from pgnn.errors import InputError

FOR_ARRAYS = "nodes", "directed", "edge_features"


class Files(Settings, Source):
    """A graph in the user's files. `Settings` explains the arguments."""

    def read(self, encoding: Encoding | None) -> Dataset:
        path = Path(str(self.nodes)).expanduser()
        if (suffix := path.suffix.lower()) in (".npz", ".mat"):
            for field in fields(self):
                if field.name not in FOR_ARRAYS and getattr(self, field.name):
                    raise InputError(
                        f"{self.nodes} holds the whole graph, so dataset.{field.name} cannot be "
                        "used with it. Remove that setting."
                    )
            read = read_npz if suffix == ".npz" else read_mat
            return read(path, str(self.nodes), encoding, self.edge_use)

        # Only tables need pyarrow, which is slow to import.
        from pgnn.datasets.user.graph import TableGraph

        return TableGraph(self, encoding).to_dataset()
