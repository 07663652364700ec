"""Graphs in which neighbours tend to differ, from the files of Platonov et al. (2023)."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

from pgnn.datasets.dataset import Dataset, Encoding
from pgnn.datasets.download import GITHUB, fetch
from pgnn.datasets.npz import read_npz
from pgnn.datasets.source import Source
from pgnn.errors import InputError

GRAPHS = ("minesweeper", "squirrel_filtered")
ORIGINS = (
    f"{GITHUB}/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data",
)


@dataclass(frozen=True)
class Heterophilous(Source):
    """One of `GRAPHS`, with its ten splits."""

    graph: str
    data_dir: str | Path

    def __post_init__(self) -> None:
        if self.graph not in GRAPHS:
            raise InputError(f"dataset.graph is {self.graph!r}; choose one of {', '.join(GRAPHS)}.")

    def read(self, encoding: Encoding | None) -> Dataset:
        [content] = fetch(self.data_dir, f"{self.graph}/raw", [f"{self.graph}.npz"], ORIGINS)
        return replace(read_npz(io.BytesIO(content), self.graph, encoding), notes=())
