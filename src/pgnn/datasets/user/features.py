"""Features from the columns of the node table: which are used, as what, and their values."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, hstack

from pgnn.datasets.dataset import Encoding
from pgnn.datasets.user.dates import date_formats, parse_dates
from pgnn.datasets.user.labels import Labels
from pgnn.datasets.user.leaks import LabelCopies, kind_of_id
from pgnn.datasets.user.lists import (
    bag_of_words,
    common_words,
    holds_prose,
    holds_tags,
    parse_vectors,
    vector_lengths,
)
from pgnn.datasets.user.nodes import Nodes
from pgnn.datasets.user.numbers import is_numeric, parse_numbers, plain_numbers
from pgnn.datasets.user.table import Column, Table, fold, positions
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError

MAX_CATEGORIES = 1000
FEW_CATEGORIES = 20
"""Text with more values than this is categorical only if they occur twice on average."""
FIX = "Correct or empty the cell, or name the column in dataset.categorical or dataset.ignore."
CORRECT = "Correct or empty the cell."
LABEL_COPY = "Left out, a copy of the label"


class ColumnFeatures:
    """A feature matrix that grows by one table column at a time.

    Attributes:
        recipes: For each column used, its name and what is needed to encode it again.
    """

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self.recipes: list[Encoding] = []
        self._blocks = [csc_array((len(nodes), 0))]
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def infer(self, columns: Sequence[Column], kinds: Mapping[str, str], labels: Labels) -> None:
        """Add each column as what it looks like, unless it would leak the id or the label.

        Args:
            kinds: By folded name, what the user says columns are: categorical, numeric or text.
        """
        copies = LabelCopies(labels)
        for column in columns:
            match kinds.get(column.key):
                case "categorical":
                    self._add_categorical(column, sorted(column.distinct()))
                case "numeric":
                    self._add_numeric(column, parse_numbers(column, CORRECT))
                case "text":
                    self._add_words(column, common_words(column))
                case _:
                    if remark := self._infer_one(column, copies):
                        self._remarks[remark].append(quote(column.name))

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
            mean = recipe.get("mean")
            if "categories" in recipe:
                self._add_categorical(column, recipe["categories"])
            elif "words" in recipe:
                self._add_words(column, recipe["words"])
            elif "dates" in recipe:
                self._add_dates(column, recipe["dates"], mean)
            elif isinstance(mean, list):
                self._add_vectors(column, len(mean), mean)
            else:
                self._add_numeric(column, parse_numbers(column, CORRECT), mean)
        if others := [quote(column.name) for column in unused if column not in used]:
            self._remarks["Left out, not used in training"] = others

    def matrix(self) -> csr_array:
        return hstack(self._blocks, format="csc").tocsr()

    def notes(self) -> list[str]:
        return [f"{remark}: {listing(names)}" for remark, names in self._remarks.items()]

    def _infer_one(self, column: Column, copies: LabelCopies) -> str | None:
        """Add a column, or not, and return what the user should know about that."""
        if not column.key or column.key == "unnamed:0":
            return "Left out, with no name"
        if column.cells.equals(self.nodes.ids):
            return "Left out, a copy of the id"
        values = plain_numbers(column)
        if values is None and is_numeric(column):
            values = parse_numbers(column, FIX)
        if values is None:
            return self._infer_text(column, copies)
        if np.isnan(values).all():
            return "Left out, with no values"
        if kind := kind_of_id(column, values):
            return f"Left out, {kind} (dataset.numeric keeps it)"
        if copies.is_copy(column, values):
            return LABEL_COPY
        self._add_numeric(column, values)
        return copies.doubt(values)

    def _infer_text(self, column: Column, copies: LabelCopies) -> str | None:
        texts, filled = column.unique(), np.count_nonzero(~column.matches(""))
        most = min(MAX_CATEGORIES, max(FEW_CATEGORIES, filled / 2), len(self.nodes) - 1)
        sample, is_varied = texts.sample(), len(texts.cells) > min(most, FEW_CATEGORIES)
        if is_varied and len(lengths := vector_lengths(sample)) == 1:
            self._add_vectors(column, int(lengths[0]))
        elif is_varied and len(formats := date_formats(sample)) == 1:
            self._add_dates(column, formats[0])
        elif len(texts.cells) <= most:
            categories = sorted(texts.distinct())
            codes = positions(column.cells, categories)
            if copies.is_copy(column, values := np.where(codes < 0, np.nan, codes)):
                return LABEL_COPY
            self._add_categorical(column, categories)
            return copies.doubt(values)
        elif holds_tags(sample) and (words := common_words(column)):
            self._add_words(column, words)
        else:
            return why_unusable(sample)
        return None

    def _add_numeric(self, column: Column, values: NDArray[np.float64], mean: Any = None) -> None:
        self._remarks["Numeric features"].append(quote(column.name))
        self.recipes.append({"name": column.name, "mean": self._add_values(column, values, mean)})

    def _add_dates(self, column: Column, form: str, mean: Any = None) -> None:
        self._remarks["Dates, as days since 1970"].append(quote(column.name))
        days = parse_dates(column, form, FIX if mean is None else CORRECT)
        mean = self._add_values(column, days, mean)
        self.recipes.append({"name": column.name, "mean": mean, "dates": form})

    def _add_vectors(self, column: Column, length: int, mean: Any = None) -> None:
        self._remarks["Lists of numbers"].append(f"{quote(column.name)} ({length:,})")
        mean = self._add_values(column, parse_vectors(column, length), mean)
        self.recipes.append({"name": column.name, "mean": mean})

    def _add_values(self, column: Column, values: NDArray[np.float64], mean: Any) -> Any:
        """Add a number or a vector for each node. Return the mean, which fills the gaps."""
        missing = np.isnan(values)
        if mean is None:
            mean = (np.nansum(values, axis=0) / np.maximum(1, (~missing).sum(axis=0))).tolist()
        if gaps := np.count_nonzero(missing):
            remark = "Missing numbers, replaced by the column's mean"
            self._remarks[remark].append(f"{gaps:,} in {quote(column.name)}")
            values = np.where(missing, mean, values)
        self._blocks.append(csc_array(values.reshape(len(values), -1)))
        return mean

    def _add_words(self, column: Column, words: list[str]) -> None:
        self._remarks["Words as features"].append(f"{quote(column.name)} ({len(words):,})")
        self._blocks.append(bag_of_words(column, words))
        self.recipes.append({"name": column.name, "words": words})

    def _add_categorical(self, column: Column, categories: list[str]) -> None:
        self._remarks["Categorical features"].append(f"{quote(column.name)} ({len(categories):,})")
        plain = {unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in categories}
        if len(plain) < len(categories):
            remark = "Check: some categories differ only in case or the like, and are kept apart"
            self._remarks[remark].append(quote(column.name))
        codes = positions(column.cells, categories)
        if gaps := np.count_nonzero(codes < 0):
            remark = "Empty or unseen categories, encoded as all zeros"
            self._remarks[remark].append(f"{gaps:,} in {quote(column.name)}")
        rows = np.flatnonzero(codes >= 0).astype(np.int32)
        ones = (np.ones(len(rows)), (rows, codes[rows].astype(np.int32)))
        self._blocks.append(csc_array(ones, (len(codes), len(categories))))
        self.recipes.append({"name": column.name, "categories": categories})


def why_unusable(column: Column) -> str:
    """The remark on a column of text that has too many values to be categories."""
    if len(vector_lengths(column)):
        return "Check: left out, as its lists of numbers differ in length"
    if date_formats(column):
        return "Check: left out, as the day or the month may come first (write dates as 2024-01-31)"
    if holds_prose(column):
        return "Check: left out, free text (dataset.text makes features of its words)"
    return "Left out, text with too many values to be categories"
