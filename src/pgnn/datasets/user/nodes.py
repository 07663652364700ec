"""The nodes of the graph, and rows of other tables that refer to them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pgnn.datasets.checks import require_room
from pgnn.datasets.user.table import Column, positions
from pgnn.datasets.wording import quote
from pgnn.errors import InputError

ID_NAMES = ("id", "nodeid", "node")
NO_ID = "should be a node's id. Fill it in or remove the row."


@dataclass(frozen=True)
class Nodes:
    """Every id, in the order of the dataset. `origin` says where they were found."""

    ids: pa.Array
    origin: str
    skip_unknown: bool = False

    def __len__(self) -> int:
        return len(self.ids)

    def look_up(self, columns: Sequence[Column], notes: list[str]) -> NDArray[np.int64]:
        """The node in each cell, `[columns, rows]`. If it is unknown and may be skipped, -1."""
        cells = pa.concat_arrays([column.cells for column in columns])
        found = positions(cells, self.ids).reshape(len(columns), -1)
        if (unknown := found.min(axis=0) < 0).any():
            first = unknown.argmax()
            column = columns[int(found[:, first].argmin())]
            if not self.skip_unknown:
                column.refuse(
                    unknown,
                    f"is an unknown node: it is not in {self.origin}. Add the node, set "
                    "dataset.id if that is the wrong column, or leave such rows out with "
                    "dataset.skip_unknown=true.",
                )
            notes.append(
                f"{column.path.name}: rows with an unknown node, left out: {unknown.sum():,}, the "
                f"first being row {column.rows[first]}"
            )
        return found


def listed_nodes(column: Column, skip_unknown: bool) -> Nodes:
    """The nodes of a table that has one row for each."""
    if not len(column.cells):
        raise InputError(f"{column.path} has a header but no nodes.")
    require_room(column.path, nodes=len(column.cells))
    require_unique(column)
    return Nodes(column.cells, f"column {quote(column.name)} of {column.path}", skip_unknown)


def mentioned_nodes(columns: Sequence[Column]) -> Nodes:
    """The nodes of a graph that has no node table, in the order in which they are first named."""
    for column in columns:
        column.refuse(column.matches(""), NO_ID)
    ids = pc.unique(pa.concat_arrays([column.cells for column in columns]))
    if not len(ids):
        raise InputError(f"{columns[0].path} has a header but no rows.")
    require_room(columns[0].path, nodes=len(ids))
    return Nodes(ids, "any file")


def require_unique(column: Column) -> None:
    column.refuse(column.matches(""), NO_ID)
    column.refuse_repeats(
        pc.dictionary_encode(column.cells).indices.to_numpy(),
        "is a duplicate id: row {row} has it too. Keep one row a node, or set dataset.id if this "
        "is the wrong column.",
    )
