"""How a table's rows and columns are named in text."""

from collections.abc import Mapping
from typing import Any

from pgnn.analysis.frame import METRIC_NAMES


def method_name(row: Mapping[str, Any], *, with_recipe: bool = False) -> str:
    """A method in the words of the command line, such as `pgnn objective=consistency`."""
    objective = "" if row["objective"] == "supervised" else f"objective={row['objective']}"
    recipe = f"recipe={row['recipe']}" if with_recipe else ""
    return " ".join(filter(None, [row["model"], objective, recipe, row["variant"]]))


def method_words(row: Mapping[str, Any]) -> set[str]:
    """Every word by which a user may pick a method out."""
    return {*method_name(row, with_recipe=True).split(), f"objective={row['objective']}"}


def task_name(row: Mapping[str, Any]) -> str:
    """A task and its metric, such as `cora, random split (accuracy)`."""
    split = "" if row["split"] == "public" else f"{row['split']} split"
    place = ", ".join(filter(None, [row["dataset"], split, row["task"]]))
    return f"{place} ({METRIC_NAMES[row['metric']]})"
