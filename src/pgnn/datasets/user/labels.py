"""The label column and the split column, each with one cell a node."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pgnn.datasets.classes import number_classes
from pgnn.datasets.dataset import UNLABELLED, Encoding, Split
from pgnn.datasets.splits import split_from_masks
from pgnn.datasets.user.numbers import MISSING
from pgnn.datasets.user.table import Column, positions
from pgnn.datasets.wording import listing, quote

LABEL_NAMES = ("label", "labels", "class", "target")
ENOUGH_LABELS = 10
"""With fewer, a column may well match the labels by chance."""
PART_SPELLINGS = ("train|training", "val|valid|validation|dev", "test|testing")


@dataclass(frozen=True)
class Labels:
    """`Dataset.labels` and `Dataset.classes`, with the name and the place of their column."""

    codes: NDArray[np.int64]
    classes: list[str]
    key: str = ""
    origin: Callable[[int], str] | None = None

    def determine(self, values: NDArray[Any]) -> bool:
        """Whether values are the labels under other names: one value a class, and each its own."""
        labelled = self.codes != UNLABELLED
        values, codes = values[labelled], self.codes[labelled]
        value_of_class = np.zeros(len(self.classes))
        value_of_class[codes] = values
        return bool(
            len(codes) >= ENOUGH_LABELS
            and (value_of_class[codes] == values).all()
            and len(np.unique(value_of_class)) == len(self.classes)
        )

    def resemble(self, column: Column) -> bool:
        """Whether a column of the node table is named after the labels, or spells them out."""
        labelled = self.codes != UNLABELLED
        spelt = positions(column.cells, self.classes)[labelled] == self.codes[labelled]
        return (len(self.key) > 1 and self.key in column.key) or bool(spelt.all())


def read_labels(found: Column, encoding: Encoding | None, notes: list[str]) -> Labels:
    """An empty cell means unlabelled. So does NA or the like, but only among numbers."""
    column = _as_whole_numbers(found)
    names = sorted(column.distinct(), key=_class_order)
    shown = listing([quote(name) for name in names])
    notes.append(f"Labels: column {quote(column.name)}, with {shown or 'no values'}")
    if not column.cells.equals(found.cells):
        notes.append("Labels are whole numbers: 1.0 is read as 1, and NA or the like as unlabelled")
    if (doubtful := column.matches(f"{MISSING}|-1|unknown") & ~column.matches("")).any():
        notes.append(
            f"Check: {quote(column[doubtful.argmax()])} is taken as a class. Empty those cells "
            "if it means unlabelled"
        )
    if len({name.casefold() for name in names}) < len(names):
        notes.append("Check: some labels differ only in case, and are taken as different classes")

    codes = positions(column.cells, names)
    where = f"Column {quote(column.name)} of {column.path}"
    origin = partial(_place, column.path, column.rows)  # This does not keep the table in memory.
    return Labels(*number_classes(names, codes, encoding, where, notes), column.key, origin)


def read_split(column: Column, labels: NDArray[np.int64]) -> Split:
    """The labelled nodes that the column puts in each part. An empty cell means in none."""
    masks = np.stack([column.matches(spellings) for spellings in PART_SPELLINGS])
    column.refuse(
        (labels != UNLABELLED) & ~masks.any(axis=0) & ~column.matches(""),
        "is not train, val, test or empty. Correct it, or name the column in dataset.ignore.",
    )
    return split_from_masks(masks, labels, 0, f"{column.path}, column {quote(column.name)}")


def _place(path: Path, rows: NDArray[np.int64], node: int) -> str:
    return f"{path}, row {rows[node]}"


def _as_whole_numbers(column: Column) -> Column:
    """Undo what pandas and R do to a column of integers that has gaps."""
    whole, missing = column.matches(r"-?\d+(?:[.,]0+)?"), column.matches(MISSING)
    if not whole.any() or not (whole | missing).all():
        return column
    cells = pc.replace_substring_regex(column.cells, r"[.,]0+$", "")
    return replace(column, cells=pc.if_else(missing, "", cells))


def _class_order(name: str) -> tuple[float, str]:
    """Whole numbers by size, then names by spelling."""
    return float(name) if name.removeprefix("-").isdecimal() else np.inf, name
