"""Features from the columns of the node table: which are used, as what, and their values."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, hstack

from pgnn.datasets.dataset import Encoding
from pgnn.datasets.user.labels import Labels
from pgnn.datasets.user.nodes import Nodes
from pgnn.datasets.user.numbers import is_numeric, parse_numbers, plain_numbers
from pgnn.datasets.user.table import Column, Table, fold, positions
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError

MAX_CATEGORIES = 1000
FEW_CATEGORIES = 20
"""Text with more values than this is categorical only if they occur twice on average."""
FIX = "Correct or empty the cell, or name the column in dataset.categorical or dataset.ignore."


class ColumnFeatures:
    """A feature matrix that grows by one table column at a time.

    Attributes:
        recipes: For each column used, its name and either its mean or its categories.
    """

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self.recipes: list[Encoding] = []
        self._blocks = [csc_array((len(nodes), 0))]
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def infer(
        self, columns: Sequence[Column], categorical: Collection[str], labels: Labels
    ) -> None:
        """Add each column as what it looks like, unless it would leak the id or the label.

        Args:
            categorical: The folded names of columns that the user says are categories.
        """
        for column in columns:
            if column.key in categorical:
                self._add_categorical(column, sorted(column.distinct()))
            elif reason := self._infer_one(column, labels):
                self._remarks[f"Left out, {reason}"].append(quote(column.name))

    def repeat(self, table: Table, recipes: Sequence[Encoding], unused: Sequence[Column]) -> None:
        """Add the columns that a model was trained on, as they were encoded then."""
        exact = {column.name: column for column in table.columns}
        used = set()
        for recipe in recipes:
            column = exact.get(recipe["name"]) or table.find([fold(recipe["name"])])
            if column is None:
                raise InputError(
                    f"{table.path} has no column {quote(recipe['name'])}, which the model was "
                    "trained on. Add it; its cells may be empty."
                )
            used.add(column)
            if "mean" in recipe:
                values = parse_numbers(column, "Correct or empty the cell.")
                self._add_numeric(column, values, recipe["mean"])
            else:
                self._add_categorical(column, recipe["categories"])
        if others := [quote(column.name) for column in unused if column not in used]:
            self._remarks["Left out, not used in training"] = others

    def matrix(self) -> csr_array:
        return hstack(self._blocks, format="csc").tocsr()

    def notes(self) -> list[str]:
        return [f"{remark}: {listing(names)}" for remark, names in self._remarks.items()]

    def _infer_one(self, column: Column, labels: Labels) -> str | None:
        """Add a column, or return the reason not to."""
        if not column.key or column.key == "unnamed:0":
            return "with no name"
        if column.cells.equals(self.nodes.ids):
            return "a copy of the id"
        values = plain_numbers(column)
        if values is None and is_numeric(column):
            values = parse_numbers(column, FIX)
        if values is not None:
            if np.isnan(values).all():
                return "with no values"
            if self._leaks(column, values, labels):
                return "a copy of the label"
            self._add_numeric(column, values, float(np.nanmean(values)))
            return None
        distinct, filled = len(column.cells.unique()), np.count_nonzero(~column.matches(""))
        most = min(MAX_CATEGORIES, max(FEW_CATEGORIES, filled / 2), len(self.nodes) - 1)
        if distinct > most:
            return "text with too many values to be categories"
        categories = sorted(column.distinct())
        if self._leaks(column, positions(column.cells, categories), labels):
            return "a copy of the label"
        self._add_categorical(column, categories)
        return None

    def _leaks(self, column: Column, values: NDArray[Any], labels: Labels) -> bool:
        """Whether a column is surely a copy of the labels. If it only may be, the user is told."""
        if not labels.determine(values):
            return False
        if labels.resemble(column):
            return True
        remark = "Check: used, but matching the labels one to one (dataset.ignore leaves it out)"
        self._remarks[remark].append(quote(column.name))
        return False

    def _add_numeric(self, column: Column, values: NDArray[np.float64], mean: float) -> None:
        self._remarks["Numeric features"].append(quote(column.name))
        if gaps := np.count_nonzero(missing := np.isnan(values)):
            remark = "Missing numbers, replaced by the column's mean"
            self._remarks[remark].append(f"{gaps:,} in {quote(column.name)}")
            values = np.where(missing, mean, values)
        self._blocks.append(csc_array(values[:, None]))
        self.recipes.append({"name": column.name, "mean": mean})

    def _add_categorical(self, column: Column, categories: list[str]) -> None:
        self._remarks["Categorical features"].append(f"{quote(column.name)} ({len(categories):,})")
        codes = positions(column.cells, categories)
        if gaps := np.count_nonzero(codes < 0):
            remark = "Empty or unseen categories, encoded as all zeros"
            self._remarks[remark].append(f"{gaps:,} in {quote(column.name)}")
        rows = np.flatnonzero(codes >= 0).astype(np.int32)
        ones = (np.ones(len(rows)), (rows, codes[rows].astype(np.int32)))
        self._blocks.append(csc_array(ones, (len(codes), len(categories))))
        self.recipes.append({"name": column.name, "categories": categories})
