"""The text of a table's cells, each from one row of an aggregated table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

Row = Mapping[str, Any]


def score_text(cell: Row, intervals: bool = False, usual_count: str = "", mark: str = "") -> str:
    """`mean ± std (n=...)`, without the count if it is the usual one."""
    parts = [
        number("{:.1f}", cell["mean"]) or "–",
        number("± {:.1f}", cell["std"]) + mark,
        number("[{:.1f}, {:.1f}]", cell["ci_low"], cell["ci_high"]) if intervals else "",
        "" if count_text(cell) == usual_count else f"({count_text(cell)})",
    ]
    return " ".join(filter(None, parts))


def count_text(cell: Row) -> str:
    planned = f"/{cell['planned']}" if cell["n"] < cell["planned"] else ""
    splits = f", {cell['splits']} splits" if cell["splits"] > 1 else ""
    return f"n={cell['n']}{planned}{splits}"


def published_text(cell: Row) -> str:
    if pd.isna(cell.get("published")):
        return ""
    figure = f"{cell['published']}{'' if cell['verified'] else '†'}"
    return figure + number(" ± {:.1f}", cell["published_std"]) + number(" ({:+z.1f})", cell["gap"])


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else number("{:.3f}", p)


def number(template: str, *values: float) -> str:
    return "" if pd.isna(values[0]) else template.format(*values)
