"""How a table's rows and columns are named in text."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pgnn.analysis.frame import METRIC_NAMES

SPARE = "tuned+spare"


def method_names(table: pd.DataFrame) -> pd.Series:
    """Name each row in the words of the command line, such as `pgnn objective=consistency`.

    The objective and the recipe are named only where a model appears with more than one, but
    a recipe that had more labels than the others always is.
    """
    objectives = table.groupby("model")["objective"].transform("nunique")
    recipes = table.groupby(["model", "objective"])["recipe"].transform("nunique")
    unusual = (objectives > 1) & (table["objective"] != "supervised")
    objective = (" objective=" + table["objective"]).where(unusual, "")
    recipe = (" recipe=" + table["recipe"]).where((recipes > 1) | (table["recipe"] == SPARE), "")
    return (table["model"] + objective + recipe + " " + table["variant"]).str.strip()


def task_name(row: Mapping[str, Any]) -> str:
    """A task and its metric, such as `cora, random split (accuracy)`."""
    split = "" if row["split"] == "public" else f"{row['split']} split"
    place = ", ".join(filter(None, [row["dataset"], split, row["task"]]))
    return f"{place} ({metric_name(row['metric'])})"


def metric_name(metric: str) -> str:
    """A user's own metric goes by its own name."""
    return METRIC_NAMES.get(metric, metric)


def footnote(table: pd.DataFrame) -> str:
    """What must be said wherever these rows are shown, if anything."""
    if (table["recipe"] != SPARE).all():
        return ""
    return (
        f"{SPARE}: settings chosen on the labels of spare nodes, which are in no part of the "
        "split: more labels than the usual protocol has."
    )
