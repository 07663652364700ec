"""The sentences that explain a table of scores."""

from collections.abc import Iterator

import pandas as pd

from pgnn.analysis.frame import TASK
from pgnn.analysis.mixed_recipes import on_mixed_recipes
from pgnn.analysis.names import footnote, listing, method_names, task_names
from pgnn.analysis.shared import Shared
from pgnn.analysis.statistics import ROUNDING

LOW = "‡"
_MOST_NAMED = 6


def caption(
    table: pd.DataFrame, shared: Shared, low_runs: pd.DataFrame, ranked: int, intervals: bool
) -> list[str]:
    """`ranked` is the number of rows that have a mean rank."""
    interval = ", with the 95% interval of the mean" if intervals else ""
    sentences = [
        f"Test {shared.scores()} in percent: mean ± std over {shared.counts()}{interval}.",
        shared.methods(),
        *on_mixed_recipes(table),
        "n=a/b: a runs finished of b planned." if (table["n"] < table["planned"]).any() else "",
        *_on_bold(table),
        _on_rank(ranked),
        *_on_published(table),
        _on_low_runs(table, low_runs),
        footnote(table),
    ]
    return list(filter(None, sentences))


def has_bold(column: pd.DataFrame) -> bool:
    """Bold reports on tests, which take two rows and some spread."""
    return bool((column["n"] > 0).sum() > 1 and (column["std"] > ROUNDING).any())


def _on_bold(table: pd.DataFrame) -> Iterator[str]:
    columns = [rows for _, rows in table[table["n"] > 0].groupby(TASK) if len(rows) > 1]
    if any(map(has_bold, columns)):
        yield "Bold: the best, and those not significantly below it (Holm-corrected, 5%)."
    if any(has_bold(rows) and rows["ci_low"][rows["best"]].isna().any() for rows in columns):
        yield "A row that cannot be tested against the best is bold too."
    if not all(map(has_bold, columns)):
        yield "A column in which no row's runs differ allows no test, and has no bold."


def _on_rank(ranked: int) -> str:
    if not ranked:
        return ""
    return f"Rank: the mean place among the {ranked} rows that have every score; 1 is best."


def _on_published(table: pd.DataFrame) -> Iterator[str]:
    if "published" in table and table["published"].notna().any():
        yield "Published: the authors' figure, not measured here; the gap is ours minus it."
        if not table["verified"].all():
            yield "†: not verified against its source."


def _on_low_runs(table: pd.DataFrame, low_runs: pd.DataFrame) -> str:
    if low_runs.empty:
        return ""
    names = method_names(table) + " on " + task_names(table, without=["metric"])
    cells = []
    for config, runs in low_runs.groupby("config_id", sort=False):
        run = "seed {seed}" + (" of split {split_index}" if table.loc[config, "splits"] > 1 else "")
        scored = [f"{run} at {{score:.1f}}".format(**each) for each in runs.to_dict("records")]
        cells.append(f"{names[config]} has {listing(scored)}")
    more = [f"and {len(cells) - _MOST_NAMED} more cells"] * (len(cells) > _MOST_NAMED)
    named = "; ".join(cells[:_MOST_NAMED] + more)
    return f"{LOW}: runs far below the others, which are still counted: {named}."
