"""The nodes of the graph, and rows of other tables that refer to them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pgnn.datasets.checks import require_room
from pgnn.datasets.user.numbers import NUMBER
from pgnn.datasets.user.table import Column, Table, fold, positions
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


def id_column(table: Table, name: str | None, label: str | None) -> Column:
    """The column that is asked for, or has a usual name, or else comes first."""
    if name is not None:
        return table.named(name, "id")
    others = table if label is None else table.without([fold(label)])
    if not others.columns:
        raise InputError(f"{table.path} needs a column of node ids besides {table.names}.")
    first, *rest = others.columns
    # Under an empty name are row numbers, if a column such as paper_id follows.
    numbered = not first.key and rest and rest[0].key.endswith("id") and _is_unique(rest[0])
    return others.find(ID_NAMES) or (rest[0] if numbered else first)


def is_linqs(table: Table) -> bool:
    return ".content" in table.path.suffixes and len(table.columns) > 1


def with_linqs_names(table: Table, label: str, features: Collection[str]) -> Table:
    """The first column is the id. The last is the label, unless it is among known `features`."""
    first, *words, last = table.columns
    last = last if last.name in features else replace(last, name=label)
    return replace(table, columns=[replace(first, name="id"), *words, last], headed=True)


def with_unique_header(table: Table, usual_names: Collection[str]) -> Table:
    """Name the columns of a node table, which must have a header."""
    table = table.with_header(usual_names)
    seen = set()
    for column in table.columns:
        if column.name and column.name in seen:
            raise InputError(
                f"{table.path}: the header names two columns {quote(column.name)}. Rename one, or "
                "add a header if the first row is not one."
            )
        seen.add(column.name)
    return table


def with_optional_header(
    table: Table, usual_names: Collection[str], ids: pa.Array, ends: int
) -> Table:
    """Take the first row as a header unless it is data, in a table whose rows begin with ids.

    Args:
        usual_names: Folded names, two of which mark a row as a header.
        ids: The nodes that are known from elsewhere.
        ends: How many cells at the start of a row are ids.
    """
    if table.headed:
        return table
    row, headed = table.first_row, table.with_header(usual_names)
    if not row[0] or len({column.key for column in headed.columns} & set(usual_names)) >= 2:
        return headed
    # A cell that differs from an id only in digits or case is an id too, if perhaps an unknown one.
    shapes = {_shape(node) for node in ids[:1000].to_pylist()}
    is_data = (
        any(re.fullmatch(NUMBER, cell) for cell in row)
        or any(_shape(cell) in shapes for cell in row[:ends])
        or (positions(ids, row[:ends]) >= 0).any()
    )
    return table if is_data else headed


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text.casefold())


def _is_unique(column: Column) -> bool:
    return len(pc.unique(column.cells)) == len(column.cells)
