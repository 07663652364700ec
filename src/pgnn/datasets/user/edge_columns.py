"""The other columns of the edge table: which are summed up for each node, and as what."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pgnn.datasets.dataset import Encoding
from pgnn.datasets.edge_features import EdgeColumn, Values
from pgnn.datasets.edge_leaks import marks_a_class
from pgnn.datasets.user.dates import date_formats, parse_dates
from pgnn.datasets.user.features import CORRECT, FEW_CATEGORIES, FIX, why_unusable
from pgnn.datasets.user.labels import LABEL_NAMES, Labels
from pgnn.datasets.user.leaks import has_name_of_id, is_numbering
from pgnn.datasets.user.links import EARLIEST_TIME, Linked
from pgnn.datasets.user.numbers import is_numeric, parse_numbers, plain_numbers
from pgnn.datasets.user.table import Column, fold, positions
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError

TIME_NAME = r"(?i)(?:^|[\W_])(?:(?:date|unix)?time(?:stamp|step)?|date|year|day|step|ts|t|at)$"
TICKS = 1000
"""Times are measured in this part of the whole period, so that their own unit plays no part."""
KEEP = "dataset.numeric or dataset.categorical keeps it"


class EdgeColumns:
    """Columns with a value for each link that became an edge."""

    def __init__(self, linked: Linked) -> None:
        self.linked = linked
        self.used: list[EdgeColumn] = []
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def infer(self, kinds: Mapping[str, str], labels: Labels) -> None:
        """Use each column as what it looks like, unless it is an id or would leak the labels.

        Args:
            kinds: By folded name, what the user says columns are.
        """
        for column in self.linked.columns:
            match kinds.get(column.key):
                case "categorical":
                    found: EdgeColumn | str = self._categories(column, sorted(column.distinct()))
                case "numeric":
                    found = self._column(column, parse_numbers(column, CORRECT), kind="amounts")
                case _:
                    found = self._screened(column, labels)
            if isinstance(found, str):
                self._remarks[found].append(quote(column.name))
            else:
                self.used.append(found)

    def repeat(self, recipes: Sequence[Encoding], origin: object) -> None:
        """Use the columns that a model was trained on, as they were read then."""
        others = list(self.linked.columns)
        for recipe in recipes:
            alike = [column for column in others if column.key == fold(recipe["name"])]
            if not alike:
                raise InputError(
                    f"{origin} has no column {quote(recipe['name'])}, which the model was trained "
                    "on. Add it; its cells may be empty."
                )
            others.remove(column := min(alike, key=lambda each: each.name != recipe["name"]))
            if "categories" in recipe:
                self.used.append(self._categories(column, recipe["categories"]))
            elif "dates" in recipe:
                days = parse_dates(column, recipe["dates"], CORRECT)
                self.used.append(self._column(column, days, **recipe))
            else:
                self.used.append(self._column(column, parse_numbers(column, CORRECT), **recipe))
        if others:
            remark = "Edge columns left out, not used in training"
            self._remarks[remark] = [quote(column.name) for column in others]

    def notes(self) -> list[str]:
        return [f"{remark}: {listing(names)}" for remark, names in self._remarks.items()]

    def _screened(self, column: Column, labels: Labels) -> EdgeColumn | str:
        """The column, or why it is left out."""
        if not column.key or column.key == "unnamed:0":
            return "Edge columns left out, with no name"
        if has_name_of_id(column):
            return f"Edge columns left out, as ids ({KEEP})"
        if _is_named_after(column, labels):
            return f"Check: edge columns left out, as they are named after the label ({KEEP})"
        found = self._recognised(column)
        if isinstance(found, str):
            return found
        if np.isnan(found.values).all():
            return "Edge columns left out, with no values"
        if marks_a_class(found.values, self.linked.links, labels.codes):
            return f"Check: edge columns left out, as they give a class away ({KEEP})"
        return found

    def _recognised(self, column: Column) -> EdgeColumn | str:
        values = plain_numbers(column)
        if values is None and is_numeric(column.sample()) and is_numeric(column):
            values = parse_numbers(column, FIX)
        if values is not None:
            if re.search(TIME_NAME, column.name) or _are_epoch_times(values):
                return self._times(column, values)
            if is_numbering(values):
                return f"Edge columns left out, as ids ({KEEP})"
            return self._column(column, values, kind="amounts")
        texts = column.unique()
        if len(formats := date_formats(texts.sample())) == 1:
            return self._times(column, parse_dates(column, formats[0], FIX), dates=formats[0])
        if len(texts.cells) <= FEW_CATEGORIES and not formats:
            return self._categories(column, sorted(texts.distinct()))
        if formats:
            return why_unusable(texts.sample())
        return "Edge columns left out, with too many values (dataset.categorical keeps one)"

    def _times(self, column: Column, times: Values, **recipe: str) -> EdgeColumn:
        present = times[~np.isnan(times)]
        period = float(np.ptp(present)) if len(present) else 0
        return self._column(column, times, kind="times", unit=period / TICKS or 1.0, **recipe)

    def _categories(self, column: Column, categories: list[str]) -> EdgeColumn:
        codes = positions(column.cells, categories)
        values = np.where(codes < 0, np.nan, codes)
        return self._column(column, values, kind="categories", categories=categories)

    def _column(self, column: Column, values: Values, **recipe: object) -> EdgeColumn:
        return EdgeColumn({"name": column.name} | recipe, values[self.linked.rows])


def _is_named_after(column: Column, labels: Labels) -> bool:
    """Whether a column is called as labels are, or as these labels or one of their classes."""
    names = [labels.key, labels.key.removeprefix("is"), *map(fold, labels.classes)]
    words = [name for name in names if len(name) > 2 and name.isalpha()]
    parts = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", column.name)
    called = {column.key, column.key.removeprefix("is"), *map(fold, parts)}
    return column.key in (*LABEL_NAMES, labels.key) or not called.isdisjoint(words)


def _are_epoch_times(values: NDArray[np.float64]) -> bool:
    """Seconds or less since 1970 are large, and close together for their size."""
    present = values[~np.isnan(values)]
    return bool(len(present) and max(EARLIEST_TIME, present.max() / 3) <= present.min())
