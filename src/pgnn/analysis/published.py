"""The scores that the methods' authors published. None of them is a measurement of ours."""

from pathlib import Path

import pandas as pd

_KEY = ["model", "dataset", "split", "objective", "metric"]


def with_published(table: pd.DataFrame) -> pd.DataFrame:
    """Add the published figure, and our gap to it, to each row that it applies to.

    A figure belongs to one split, objective and metric, and not to an ablation or to altered data.
    """
    figures = pd.read_csv(
        Path(__file__).with_name("published.csv"), index_col=_KEY, dtype={"verified": "boolean"}
    )
    same_settings = table["variant"].str.fullmatch(r"(code=\w+)?")
    plain = table[same_settings & (table["task"] == "")]
    table = table.join(plain[_KEY].join(figures, on=_KEY)[figures.columns])
    return table.assign(gap=table["mean"] - table["published"])
