"""The user's tables, read, with their headers settled and their ids found."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa

from pgnn.datasets.dataset import Encoding
from pgnn.datasets.user.labels import LABEL_NAMES
from pgnn.datasets.user.links import EDGE_NAMES
from pgnn.datasets.user.long_form import LONG_FORM_NAMES
from pgnn.datasets.user.nodes import ID_NAMES
from pgnn.datasets.user.numbers import NUMBER
from pgnn.datasets.user.reading import read_table
from pgnn.datasets.user.settings import Settings
from pgnn.datasets.user.table import Column, Table, fold, positions
from pgnn.datasets.wording import quote
from pgnn.errors import InputError

MAX_TITLE_ROWS = 3


class Inputs:
    """One table for each file that is given, and the id column of those with one row a node."""

    nodes: Table | None = None
    node_ids: Column | None = None
    labels: Table | None = None
    label_ids: Column | None = None
    features: Table | None = None

    def __init__(self, files: Settings, encoding: Encoding | None) -> None:
        if files.edges is None:
            raise InputError(
                "dataset=files needs dataset.edges=FILE, with dataset.nodes or dataset.labels; or "
                "a whole graph in dataset.nodes=FILE.npz."
            )
        names = (*ID_NAMES, *LABEL_NAMES, *(fold(name) for name in (files.id, files.label) if name))
        if files.nodes is not None:
            nodes = _with_linqs_names(read_table(files.nodes), files.label, encoding)
            self.nodes = _with_unique_header(nodes, names)
            self.node_ids = _id_column(self.nodes, files.id, files.label)

        edges = read_table(files.edges)
        ends = [column.cells[1:] for column in edges.columns[:2]]
        known = self.node_ids.cells if self.node_ids else pa.concat_arrays(ends)
        if files.labels is not None:
            labels = self.labels = _with_optional_header(read_table(files.labels), names, known)
            if ids := self.node_ids:
                self.label_ids = labels.find([ids.key]) or _id_column(labels, None, files.label)
            else:
                self.label_ids = _id_column(labels, files.id, files.label)
                known = pa.concat_arrays([known, self.label_ids.cells])
        if files.features is not None:
            features = read_table(files.features)
            self.features = _with_optional_header(features, LONG_FORM_NAMES, known)
        self.edges = _with_optional_header(edges, EDGE_NAMES, known, ends=2)
        self.tables = list(filter(None, (self.nodes, self.edges, self.labels, self.features)))


def _id_column(table: Table, name: str | None, label: str | None) -> Column:
    """The column that is asked for, or has a usual name, or else comes first."""
    if name is not None:
        return table.named(name, "id")
    others = table if label is None else table.without([fold(label)])
    if not others.columns:
        raise InputError(f"{table.path} needs a column of node ids besides {table.names}.")
    first, *rest = others.columns
    # Under an empty name are row numbers, if a column such as paper_id follows.
    numbered = not first.key and rest and rest[0].key.endswith("id")
    numbered = numbered and len(rest[0].cells.unique()) == len(first.cells)
    return others.find(ID_NAMES) or (rest[0] if numbered else first)


def _with_linqs_names(table: Table, label: str | None, encoding: Encoding | None) -> Table:
    """A .content file begins with the id. Its last column is the label, unless it is a feature."""
    if ".content" not in table.path.suffixes or len(table.columns) < 2:
        return table
    first, *words, last = table.columns
    if not (encoding and any(recipe["name"] == last.name for recipe in encoding["columns"])):
        last = replace(last, name=str(label or "label"))
    return replace(table, columns=[replace(first, name="id"), *words, last], headed=True)


def _with_header(table: Table, usual_names: Collection[str]) -> Table:
    """Take the names from an early row with two usual ones, or else from the first row."""
    if table.headed:
        return table
    rows = table.columns[0].rows[: MAX_TITLE_ROWS + 1]
    keys = ({fold(column[row]) for column in table.columns} for row in range(len(rows)))
    row = next((row for row, found in enumerate(keys) if len(found & set(usual_names)) > 1), 0)
    titles = [f"skipped a title in row {number}" for number in rows[:row]]
    body = slice(row + 1, None)
    columns = [
        replace(column, name=column[row], cells=column.cells[body], rows=column.rows[body])
        for column in table.columns
    ]
    return replace(table, columns=columns, headed=True, remarks=table.remarks + titles)


def _with_unique_header(table: Table, usual_names: Collection[str]) -> Table:
    """Name the columns of a node table, which must have a header."""
    table = _with_header(table, usual_names)
    for name, count in Counter(column.name for column in table.columns).items():
        if name and count > 1:
            raise InputError(
                f"{table.path}: the header names two columns {quote(name)}. Rename one, or add a "
                "header if the first row is not one."
            )
    return table


def _with_optional_header(
    table: Table, usual_names: Collection[str], ids: pa.Array, ends: int = 1
) -> Table:
    """Take the first row as a header unless it is data, in a table whose rows begin with ids.

    Args:
        usual_names: Folded names, two of which mark a row as a header.
        ids: The nodes that are known from elsewhere.
        ends: How many cells at the start of a row are ids.
    """
    if table.headed:
        return table
    row, headed = [column[0] for column in table.columns], _with_header(table, usual_names)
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
