"""A method has one row even if its kind of recipe differs from one dataset to the next."""

import pandas as pd

from pgnn.analysis.frame import TASK, in_order
from pgnn.analysis.names import listing, method_names, task_names

_ROW = ["model", "objective", "variant"]


def join_recipes(table: pd.DataFrame) -> pd.DataFrame:
    """Give a method's cells one recipe, such as `published, none`, unless a task has two."""
    joined = table["recipe"].copy()
    for cells in _mixed(table):
        joined[cells.index] = ", ".join(cells["recipe"].unique())
    return table.assign(recipe=joined)


def on_mixed_recipes(table: pd.DataFrame) -> list[str]:
    """For each joined row, a sentence that says which recipe each of its cells had."""
    names, places = method_names(table.assign(recipe="")), task_names(table, without=["metric"])
    sentences = []
    for cells in _mixed(table):
        kinds = places[cells.index].groupby(cells["recipe"], sort=False).agg(list)
        parts = [f"{kind} on {listing(where, len(where))}" for kind, where in kinds.items()]
        sentences.append(f"The recipe of {names[cells.index[0]]}: {'; '.join(parts)}.")
    return sentences


def _mixed(table: pd.DataFrame) -> list[pd.DataFrame]:
    ordered = in_order(table.reset_index(), _ROW + TASK).set_index("config_id")
    rows = (cells for _, cells in ordered.groupby(_ROW, sort=False))
    return [c for c in rows if c["recipe"].nunique() > 1 and not c.duplicated(TASK).any()]
