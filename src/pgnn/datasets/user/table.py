"""A user's table as columns of text that remember where each cell came from."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError

TEXT = pa.large_string()
PART_ROWS = 2**40
SAMPLE_CELLS = 2000


def fold(name: object) -> str:
    """What is left of a column's name without its case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+|^#", "", unicodedata.normalize("NFKC", str(name)).casefold())


def flags(mask: pa.Array) -> NDArray[np.bool_]:
    """Arrow booleans as NumPy ones."""
    return mask.to_numpy(zero_copy_only=False)


def positions(cells: pa.Array, values: pa.Array | list[str]) -> NDArray[np.int64]:
    """The position of each cell among `values`, or -1."""
    found = pc.index_in(cells, value_set=pa.array(values, TEXT))
    return found.fill_null(-1).to_numpy().astype(np.int64)


def first_occurrences(codes: NDArray[Any]) -> NDArray[np.int64]:
    """For each code, the position at which it first occurs."""
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return firsts[inverse]


@dataclass(frozen=True, eq=False)
class Column:
    """Trimmed cells, none of them null.

    Attributes:
        rows: The row of the file that each cell is in, counted from 1 as a spreadsheet does.
        decimal_commas: Whether the file has semicolons between cells and commas within numbers.
        parts: The files of a table that is in several. Each adds `PART_ROWS` to its `rows`.
    """

    name: str
    cells: pa.Array
    path: Path
    rows: NDArray[np.int64]
    decimal_commas: bool = False
    parts: Sequence[Path] = ()

    @cached_property
    def key(self) -> str:
        return fold(self.name)

    def __getitem__(self, cell: int | np.integer[Any]) -> str:
        return self.cells[int(cell)].as_py()

    def matches(self, pattern: str) -> NDArray[np.bool_]:
        """Which cells match a regular expression in full, whatever their case."""
        return flags(pc.match_substring_regex(self.cells, f"^(?:{pattern})$", ignore_case=True))

    def select(self, kept: NDArray[np.bool_]) -> Self:
        return replace(self, cells=self.cells.filter(kept), rows=self.rows[kept])

    def take(self, cells: NDArray[np.int64]) -> Self:
        """The cells at the given positions, and an empty one for each -1."""
        taken = self.cells.take(pa.array(cells, mask=cells < 0)).fill_null("")
        return replace(self, cells=taken, rows=np.append(self.rows, 0)[cells])

    def unique(self) -> Self:
        """Each value once, and in no row. This is quicker to look through than all the cells."""
        cells = self.cells.unique()
        return replace(self, cells=cells, rows=np.zeros(len(cells), np.int64))

    def sample(self) -> Self:
        """Enough cells, evenly spaced, to tell what a column holds."""
        step = 1 + len(self.cells) // SAMPLE_CELLS
        return replace(self, cells=self.cells[::step], rows=self.rows[::step])

    def distinct(self) -> set[str]:
        """The values of the cells that are not empty."""
        return set(self.cells.unique().to_pylist()) - {""}

    def place(self, cell: int | np.integer[Any]) -> str:
        part, row = divmod(self.rows[cell], PART_ROWS)
        return f"row {row} of {self.parts[part].name}" if self.parts else f"row {row}"

    def refuse(self, bad: NDArray[np.bool_], problem: str) -> None:
        """If any cell is bad, name the first, in a sentence that `problem` completes."""
        if count := np.count_nonzero(bad):
            first = bad.argmax()
            value = quote(self[first]) if self[first] else "the empty cell"
            others = f" ({count:,} such rows)" if count > 1 else ""
            raise InputError(
                f"{self.path}, {self.place(first)}{others}: {value} in column "
                f"{quote(self.name)} {problem}"
            )

    def refuse_clashes(
        self, clashes: NDArray[np.bool_], earlier: NDArray[np.int64], problem: str
    ) -> None:
        """Refuse a cell that clashes with an earlier one, whose place `problem` calls `{row}`."""
        if clashes.any():
            self.refuse(clashes, problem.format(row=self.place(earlier[clashes.argmax()])))


@dataclass(frozen=True)
class Table:
    """Columns, and remarks on what was skipped to get them.

    A table is `headed` once its first row has become the names. Till then they are 1, 2, 3...

    Attributes:
        index: Numbers that the file keeps beside its columns, and that may be the ids.
        last_node: In one cell, the number of the last row of a matrix.
        undirected: Whether the file says that the order of an edge's ends means nothing.
    """

    path: Path
    columns: list[Column]
    headed: bool = False
    remarks: list[str] = field(default_factory=list)
    index: Column | None = None
    last_node: Column | None = None
    undirected: bool = False

    def find(self, keys: Iterable[str]) -> Column | None:
        """The column with the earliest of some folded names."""
        found = (column for key in keys for column in self.columns if column.key == key)
        return next(found, None)

    def named(self, name: object, setting: str) -> Column:
        """The column that a setting asks for."""
        exact = [column for column in self.columns if column.name == str(name)]
        if column := exact[0] if exact else self.find([fold(name)]):
            return column
        raise InputError(
            f"{self.path} has no column {quote(str(name))} for dataset.{setting}. Its columns "
            f"are {self.names}."
        )

    def without(self, keys: Collection[str]) -> Self:
        return replace(self, columns=[column for column in self.columns if column.key not in keys])

    @property
    def names(self) -> str:
        """The columns, for a message, with whatever might explain why one is missing."""
        names = listing([quote(column.name) for column in self.columns], most=20)
        return f"{names} ({'; '.join(self.remarks)})" if self.remarks else names


def join(parts: Sequence[Table], pattern: object) -> Table:
    """One table of the rows of several files, which `pattern` matches."""
    first, *others = parts
    if not others:
        return first
    order = {column.name: position for position, column in enumerate(first.columns)}
    for part in others:
        if sorted(column.name for column in part.columns) != sorted(
            column.name for column in first.columns
        ):
            raise InputError(
                f"{part.path} has the columns {part.names}, but {first.path.name} has "
                f"{first.names}. Give every part of a table the same header."
            )
    path, paths = Path(str(pattern)), [part.path for part in parts]
    rows = np.concatenate([part.columns[0].rows + n * PART_ROWS for n, part in enumerate(parts)])

    def stacked(columns: Sequence[Column]) -> Column:
        cells = pa.concat_arrays([column.cells for column in columns])
        commas = any(column.decimal_commas for column in columns)
        return Column(columns[0].name, cells, path, rows, commas, paths)

    ordered = (sorted(part.columns, key=lambda column: order[column.name]) for part in parts)
    indexes = [part.index for part in parts if part.index]
    remarks = dict.fromkeys(remark for part in parts for remark in part.remarks)
    return replace(
        first,
        path=path,
        columns=[stacked(columns) for columns in zip(*ordered, strict=True)],
        remarks=[f"{len(parts):,} files", *remarks],
        index=stacked(indexes) if len(indexes) == len(parts) else None,
    )
