"""`dataset=files`: tables, or an .npz file."""

from dataclasses import fields
from pathlib import Path

from pgnn.datasets.dataset import Dataset, Encoding, Source
from pgnn.datasets.npz import read_npz
from pgnn.datasets.user.settings import Settings
from pgnn.errors import InputError


class Files(Settings, Source):
    """A graph in the user's files. `Settings` explains the arguments."""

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
        from pgnn.datasets.user.graph import TableGraph

        return TableGraph(self, encoding).to_dataset()
