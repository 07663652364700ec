"""Lay an aggregated table out as the paper does: a row a method, a column a dataset."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pgnn.analysis.frame import METHOD, TASK, in_order
from pgnn.analysis.grid import Bold, Grid
from pgnn.analysis.names import task_name

Row = Mapping[str, Any]


def score_grid(table: pd.DataFrame, *, intervals: bool = False) -> Grid:
    """The main table. It shows the published figures if `table` has them."""
    methods = table[METHOD].drop_duplicates()
    with_objective = bool((methods["objective"] != "supervised").any())
    header = ["Model", *["Objective"] * with_objective, "Recipe"]
    rows = [_method_cells(method, with_objective) for method in methods.to_dict("records")]
    labels = len(header)
    for task, column in in_order(table, TASK).groupby(TASK, sort=False):
        cells = methods.merge(column, how="left", on=METHOD).to_dict("records")
        has_rivals = (column["n"] > 0).sum() > 1
        has_figures = "published" in column and column["published"].notna().any()
        header.append(task_name(dict(zip(TASK, task, strict=True))))
        if has_figures:
            header.append("Published (gap)")
        for row, cell in zip(rows, cells, strict=True):
            text = score_text(cell, intervals)
            row.append(Bold(text) if text and cell["best"] and has_rivals else text)
            if has_figures:
                row.append(_published(cell))
    return Grid(header, rows, labels, _notes(table, intervals))


def comparison_grid(table: pd.DataFrame) -> Grid:
    """Each row's difference from the baseline, for a table that `compare` has extended."""
    compared = in_order(table[table["baseline"].notna()], TASK + METHOD)
    with_objective = bool((compared["objective"] != "supervised").any())
    header = ["Dataset", "Model", *["Objective"] * with_objective, "Recipe", "Against"]
    rows = [
        [
            task_name(row),
            *_method_cells(row, with_objective),
            row["baseline"],
            _number("{:+.2f}", row["diff"]),
            _number("[{:+.2f}, {:+.2f}]", row["diff_low"], row["diff_high"]),
            "< 0.001" if row["p_holm"] < 0.001 else _number("{:.3f}", row["p_holm"]),
            row["test"],
        ]
        for row in compared.to_dict("records")
    ]
    note = (
        "Differences are in points. Each p is Holm-corrected within its dataset; intervals are "
        "not. Welch's test is over the runs on one split, and the paired t-test over several."
    )
    return Grid([*header, "Difference", "95% interval", "p", "Test"], rows, len(header), [note])


def per_run_grid(runs: pd.DataFrame) -> Grid:
    """The finished runs as they are, without the columns that are empty."""
    cells = runs.astype("str").fillna("")
    cells = cells.loc[:, (cells != "").any()]
    return Grid(list(cells.columns), cells.to_numpy().tolist(), len(cells.columns), [])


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


def _method_cells(method: Row, with_objective: bool) -> list[str]:
    name = f"{method['model']} {method['variant']}".strip()
    return [name, *[method["objective"]] * with_objective, method["recipe"]]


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
    if (table[table["n"] > 0].groupby(TASK).size() > 1).any():
        notes.append("Bold: the best, and those not significantly below it (Holm-corrected, 5%).")
    if "published" in table and table["published"].notna().any():
        notes.append("Published: the authors' figure, not measured here; the gap is ours minus it.")
        if not table["verified"].all():
            notes.append("†: not verified against its source.")
    return notes
