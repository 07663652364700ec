"""Lay an aggregated table out as the paper does: a row a method, a column a dataset."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pgnn.analysis.frame import METHOD, TASK, in_order
from pgnn.analysis.grid import Bold, Grid
from pgnn.analysis.names import footnote, task_name
from pgnn.analysis.statistics import ROUNDING

Row = Mapping[str, Any]


def score_grid(table: pd.DataFrame, *, intervals: bool = False) -> Grid:
    """The main table. It shows the published figures if `table` has them."""
    methods = table[METHOD].drop_duplicates()
    labels = _method_labels(methods)
    header, rows = list(labels), labels.to_numpy().tolist()
    for task, column in in_order(table, TASK).groupby(TASK, sort=False):
        cells = methods.merge(column, how="left", on=METHOD).to_dict("records")
        has_bold = _has_bold(column)
        has_figures = "published" in column and column["published"].notna().any()
        header.append(task_name(dict(zip(TASK, task, strict=True))))
        if has_figures:
            header.append("Published (gap)")
        for row, cell in zip(rows, cells, strict=True):
            text = score_text(cell, intervals)
            row.append(Bold(text) if text and cell["best"] and has_bold else text)
            if has_figures:
                row.append(_published(cell))
    return Grid(header, rows, labels.shape[1], _notes(table, intervals), footnote(table))


def comparison_grid(table: pd.DataFrame) -> Grid:
    """Each row's difference from the baseline, for a table that `compare` has extended."""
    compared = in_order(table[table["baseline"].notna()], TASK + METHOD)
    labels = _method_labels(compared)
    header = ["Dataset", *labels, "Against"]
    rows = [
        [
            task_name(row),
            *method,
            row["baseline"],
            _number("{:+.2f}", row["diff"]),
            _number("[{:+.2f}, {:+.2f}]", row["diff_low"], row["diff_high"]),
            "< 0.001" if row["p_holm"] < 0.001 else _number("{:.3f}", row["p_holm"]),
            row["test"],
        ]
        for row, method in zip(compared.to_dict("records"), labels.to_numpy(), strict=True)
    ]
    notes = [
        "Differences are in points. Each p is Holm-corrected within its dataset; intervals are "
        "not. Welch's test is over the runs on one split, and the paired t-test over several."
    ]
    alone = table[table["baseline"].isna() & (table["test"] == "none")].drop_duplicates(TASK)
    if names := [task_name(row) for row in in_order(alone, TASK).to_dict("records")]:
        notes.append(f"Not compared, as the baseline has no run there: {'; '.join(names)}.")
    numbers = ["Difference", "95% interval", "p", "Test"]
    return Grid(header + numbers, rows, len(header), notes, footnote(compared))


def per_run_grid(runs: pd.DataFrame) -> Grid:
    """The finished runs as they are, without the columns that are empty."""
    cells = runs.astype("str").fillna("")
    cells = cells.loc[:, (cells != "").any()]
    return Grid(list(cells), cells.to_numpy().tolist(), cells.shape[1], [], footnote(runs))


def score_text(cell: Row, intervals: bool = False) -> str:
    """One row of an aggregated table, as `mean ± std (n=...)`."""
    if pd.isna(cell["n"]):
        return ""
    count = f"{cell['n']:.0f}"
    if cell["n"] < cell["planned"]:
        count += f"/{cell['planned']:.0f}"
    if cell["splits"] > 1:
        count += f", {cell['splits']:.0f} splits"
    parts = [
        _number("{:.1f}", cell["mean"]) or "–",
        _number("± {:.1f}", cell["std"]),
        _number("[{:.1f}, {:.1f}]", cell["ci_low"], cell["ci_high"]) if intervals else "",
        f"(n={count})",
    ]
    return " ".join(filter(None, parts))


def _method_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The cells that name each row's method, under their headings."""
    labels = {"Model": (table["model"] + " " + table["variant"]).str.strip()}
    if (table["objective"] != "supervised").any():
        labels["Objective"] = table["objective"]
    return pd.DataFrame(labels | {"Recipe": table["recipe"]})


def _has_bold(column: pd.DataFrame) -> bool:
    """Bold reports on tests, which take two rows and some spread."""
    return bool((column["n"] > 0).sum() > 1 and (column["std"] > ROUNDING).any())


def _published(cell: Row) -> str:
    if pd.isna(cell["published"]):
        return ""
    figure = f"{cell['published']}{'' if cell['verified'] else '†'}"
    std, gap = _number(" ± {:.1f}", cell["published_std"]), _number(" ({:+z.1f})", cell["gap"])
    return figure + std + gap


def _number(template: str, *values: float) -> str:
    return "" if pd.isna(values[0]) else template.format(*values)


def _notes(table: pd.DataFrame, intervals: bool) -> list[str]:
    interval = ", with the 95% interval of the mean" if intervals else ""
    notes = [f"Test scores in percent: mean ± std over n runs{interval}."]
    if (table["n"] < table["planned"]).any():
        notes.append("n=a/b: a runs finished of b planned.")
    columns = [rows for _, rows in table[table["n"] > 0].groupby(TASK) if len(rows) > 1]
    if any(map(_has_bold, columns)):
        notes.append("Bold: the best, and those not significantly below it (Holm-corrected, 5%).")
    if any(_has_bold(rows) and rows["ci_low"][rows["best"]].isna().any() for rows in columns):
        notes.append("A row that cannot be tested against the best is bold too.")
    if not all(map(_has_bold, columns)):
        notes.append("A column in which no row's runs differ allows no test, and has no bold.")
    if "published" in table and table["published"].notna().any():
        notes.append("Published: the authors' figure, not measured here; the gap is ours minus it.")
        if not table["verified"].all():
            notes.append("†: not verified against its source.")
    return notes
