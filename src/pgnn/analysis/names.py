"""How a table's rows and columns are named in text."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pgnn.analysis.frame import METRIC_NAMES


def method_names(table: pd.DataFrame) -> pd.Series:
    """Name each row in the words of the command line, such as `pgnn objective=consistency`.

    The objective and the recipe are named only where a model appears with more than one.
    """
    objectives = table.groupby("model")["objective"].transform("nunique")
    recipes = table.groupby(["model", "objective"])["recipe"].transform("nunique")
    unusual = (objectives > 1) & (table["objective"] != "supervised")
    objective = (" objective=" + table["objective"]).where(unusual, "")
    recipe = (" recipe=" + table["recipe"]).where(recipes > 1, "")
    return (table["model"] + objective + recipe + " " + table["variant"]).str.strip()


def task_name(row: Mapping[str, Any]) -> str:
    """A task and its metric, such as `cora, random split (accuracy)`."""
    split = "" if row["split"] == "public" else f"{row['split']} split"
    place = ", ".join(filter(None, [row["dataset"], split, row["task"]]))
    return f"{place} ({METRIC_NAMES[row['metric']]})"
