"""What all of a table's rows, columns or cells have in common, which its caption says once."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from pgnn.analysis.cells import count_text
from pgnn.analysis.labels import words_of
from pgnn.analysis.names import MODEL_NAMES, SPARE, metric_name, proper, split_name, task_names


@dataclass(frozen=True)
class Shared:
    """The parts of an aggregated table that its labels and cells may leave out.

    Attributes:
        values: The objective, recipe, split and metric, of which those that never vary.
        settings: The words that every row's variant has.
        count: That of most cells, such as `n=50`, if there is such a count.
        is_only_count: Whether no cell has another.
    """

    values: dict[str, str]
    settings: list[str]
    count: str
    is_only_count: bool

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        keys = [
            key for key in ("objective", "recipe", "split", "metric") if table[key].nunique() == 1
        ]
        values = table[keys].iloc[0].to_dict()
        if values.get("recipe") == SPARE:
            del values["recipe"]  # A row must carry this wherever it is copied to.
        first, *others = map(words_of, table["variant"])
        settings = [word for word in first if all(word in other for other in others)]
        whole = table[table["n"] == table["planned"]].to_dict("records")
        counts = pd.Series(map(count_text, whole)).value_counts()
        count = counts.index[0] if counts.max() > len(table) / 2 else ""
        return cls(values, settings, count, counts.max() == len(table))

    def method_labels(self, table: pd.DataFrame) -> pd.DataFrame:
        """The cells that name each row's method, under their headings."""
        variants = [
            " ".join(word for word in words_of(variant) if word not in self.settings)
            for variant in table["variant"]
        ]
        models = (proper(table["model"], MODEL_NAMES) + " " + variants).str.strip()
        others = {
            key.title(): table[key] for key in ("objective", "recipe") if key not in self.values
        }
        return pd.DataFrame({"Model": models} | others)

    def task_labels(self, table: pd.DataFrame) -> pd.Series:
        return task_names(table, without=list(self.values))

    def scores(self) -> str:
        """Such as `accuracy on the random split`."""
        split = split_name(self.values.get("split", "public"))
        return metric_name(self.values.get("metric", "scores")) + (split and f" on the {split}")

    def counts(self) -> str:
        exceptions = "" if self.is_only_count else ", unless a cell says otherwise"
        return f"the runs ({self.count}{exceptions})" if self.count else "n runs"

    def methods(self) -> str:
        words = [
            f"{key}={self.values[key]}" for key in ("objective", "recipe") if key in self.values
        ]
        text = " ".join(words + self.settings)
        return text and f"Every row has {text}."
