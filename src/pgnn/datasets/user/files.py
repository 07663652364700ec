"""`dataset=files`: tables, or the arrays of an .npz or a .mat file."""

from dataclasses import fields, replace
from pathlib import Path

from pgnn.datasets.dataset import Dataset, Encoding, Source
from pgnn.datasets.mapped import Mapped
from pgnn.datasets.mat import read_mat
from pgnn.datasets.npz import read_npz
from pgnn.datasets.user.settings import Settings
from pgnn.errors import InputError

FOR_ARRAYS = "nodes", "directed", "edge_features"


class Files(Settings, Source):
    """A graph in the user's files. `Settings` explains the arguments."""

    def read(self, encoding: Encoding | None) -> Dataset:
        array = Path(str(self.features)).expanduser()
        if array.suffix.lower() != ".npy":
            if encoding and encoding.get("mapped"):
                raise InputError(
                    "The model was trained on a .npy file of features. Give it in dataset.features."
                )
            return self._read(encoding, None)
        mapped = Mapped.open(array)
        dataset = replace(self, features=None)._read(encoding, mapped)
        note = f"Features: {mapped.shape[1]:,} from {array.name}, whose rows are the nodes in order"
        saved = dataset.encoding | {"mapped": True}
        return replace(dataset, encoding=saved, notes=[*dataset.notes, note])

    def _read(self, encoding: Encoding | None, mapped: Mapped | None) -> Dataset:
        path = Path(str(self.nodes)).expanduser()
        if (suffix := path.suffix.lower()) not in (".npz", ".mat"):
            # Only tables need pyarrow, which is slow to import.
            from pgnn.datasets.user.graph import TableGraph

            return TableGraph(self, encoding, mapped).to_dataset()
        given = [field.name for field in fields(self) if getattr(self, field.name)]
        for name in given + ["features"] * bool(mapped and suffix == ".mat"):
            if name not in FOR_ARRAYS:
                raise InputError(
                    f"{self.nodes} holds the whole graph, so dataset.{name} cannot be used with "
                    "it. Remove that setting."
                )
        if suffix == ".mat":
            return read_mat(path, str(self.nodes), encoding, self.edge_use)
        return read_npz(path, str(self.nodes), encoding, self.edge_use, mapped)
