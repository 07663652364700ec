"""Columns that would give away a node's identity or its label, instead of describing it."""

import re

import numpy as np
from numpy.typing import NDArray

from pgnn.datasets.dataset import UNLABELLED
from pgnn.datasets.user.labels import Labels
from pgnn.datasets.user.numbers import ENOUGH_ROWS, is_running
from pgnn.datasets.user.table import Column, fold, positions

ID_NAME = r"(?i:^(?:index|row|rownum|level_0)$|(?:^|[\W_])(?:u?id|idx|key|no|nr|number)[\W\d_]*$)"
CAMEL_CASE_ID = r"[a-z](?:Id|ID|Key|No|Number)\d*$"
Values = NDArray[np.float64]
"""One number for each node, or NaN for an empty cell."""


def kind_of_id(column: Column, values: Values) -> str | None:
    """What a column of numbers is, if it only tells the nodes apart."""
    if is_running(values):
        return "a running number"
    if has_name_of_id(column) and _are_serials(values):
        return "a second id"
    return None


def has_name_of_id(column: Column) -> bool:
    return bool(re.search(f"{ID_NAME}|{CAMEL_CASE_ID}", column.name))


def is_numbering(values: Values) -> bool:
    """Whether values are a running number that may have been shuffled, or have lost some rows."""
    return bool(len(values) and np.ptp(values) < 2 * len(values)) and _are_serials(values)


class LabelCopies:
    """Compares columns with the labels, on the nodes that have one."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.labelled = np.flatnonzero(labels.codes != UNLABELLED)
        self.codes = labels.codes[self.labelled]

    def is_copy(self, column: Column, values: Values) -> bool:
        """Whether a column matches the labels, and its name or its spelling says that it should."""
        key = self.labels.key
        is_namesake = len(key) > 1 and key in column.key
        if self._is_one_to_one(values):
            cells = column.take(self.labelled)
            spelt = positions(cells.cells, self.labels.classes) == self.codes
            if is_namesake or (spelt | np.isnan(values[self.labelled])).all():
                return True
        if (name := self._marked_class(values)) is None:
            return False
        return is_namesake or column.key in (f"{start}{fold(name)}" for start in ("", "is", key))

    def doubt(self, values: Values) -> str | None:
        """A remark on how a column gives the labels away, if it does."""
        remark = "Check: used, but {} (dataset.ignore leaves it out)"
        if self._is_one_to_one(values):
            return remark.format("matching the labels one to one")
        if self._marked_class(values) is not None:
            return remark.format("marking exactly the nodes of one class")
        if _are_serials(values := values[self.labelled]):
            changes = np.count_nonzero(np.diff(self.codes[values.argsort()]))
            if changes < len(self.labels.classes) <= len(values) / 3:
                return remark.format("like an id that was given out class by class")
        return None

    def _is_one_to_one(self, values: Values) -> bool:
        """One value a class, and each its own. Empty cells are gaps, or the value of one class."""
        values = values[self.labelled]
        filled = ~np.isnan(values)
        return _is_pairing(self.codes, np.where(filled, values, np.inf)) or _is_pairing(
            self.codes[filled], values[filled]
        )

    def _marked_class(self, values: Values) -> str | None:
        """The class for which a column holds 1, if it holds 0 for all others."""
        values = values[self.labelled]
        filled = ~np.isnan(values)
        values, codes = values[filled], self.codes[filled]
        if len(values) < ENOUGH_ROWS or values.min() == values.max():
            return None
        code = codes[values.argmax()]
        return self.labels.classes[code] if (values == (codes == code)).all() else None


def _is_pairing(codes: NDArray[np.int64], values: Values) -> bool:
    if len(codes) < ENOUGH_ROWS:
        return False
    value_of_class = np.full(codes.max() + 1, np.nan)
    value_of_class[codes] = values
    taken = value_of_class[~np.isnan(value_of_class)]
    return bool((value_of_class[codes] == values).all()) and len(set(taken)) == len(taken) > 1


def _are_serials(values: Values) -> bool:
    """Whether values are whole numbers, none of which occurs twice."""
    values = values[~np.isnan(values)]
    is_whole = len(values) >= ENOUGH_ROWS and (values == values.round()).all()
    return bool(is_whole and np.diff(np.sort(values)).all())
