"""Lay an aggregated table out as the paper does: a row a method, a column a dataset."""

import pandas as pd

from pgnn.analysis.aggregate import low_runs, mean_ranks
from pgnn.analysis.caption import LOW, caption, has_bold
from pgnn.analysis.cells import number, p_text, published_text, score_text
from pgnn.analysis.frame import METHOD, TASK, by_task, in_order
from pgnn.analysis.grid import Bold, Grid, Remark
from pgnn.analysis.mixed_recipes import join_recipes
from pgnn.analysis.names import (
    DATASET_NAMES,
    MODEL_NAMES,
    footnote,
    method_keys,
    method_names,
    proper,
    task_names,
)
from pgnn.analysis.shared import Shared

_FULL = 0.8
_PUBLISHED = "Published (gap)"
# A heading, each method's score, and each method's published figure.
_Column = tuple[str, list[str], list[str]]


def score_grid(
    table: pd.DataFrame, runs: pd.DataFrame, *, intervals: bool = False, narrow: bool = False
) -> Grid:
    """The main table. It shows the published figures if `table` has them.

    To fit a page, a `narrow` one gives those figures and the objectives rows instead of columns.
    """
    joined = join_recipes(table)
    shared, ranks = Shared.of(table), mean_ranks(joined)
    low = low_runs(runs[runs["config_id"].isin(table.index)])
    labels = shared.method_labels(joined).set_axis(pd.MultiIndex.from_frame(joined[METHOD]))
    labels = labels[~labels.index.duplicated()]

    header, scores, published = [], [], []
    marks = dict.fromkeys(low["config_id"], LOW)
    for column in by_task(joined.assign(name=shared.task_labels(joined))):
        cells, bold = column.reset_index().set_index(METHOD).to_dict("index"), has_bold(column)
        texts = {}
        for method, cell in cells.items():
            text = score_text(cell, intervals, shared.count, marks.get(cell["config_id"], ""))
            texts[method] = Bold(text) if bold and cell["best"] else text
        header.append(column["name"].iloc[0])
        scores.append([texts.get(method, "") for method in labels.index])
        published.append([published_text(cells.get(method, {})) for method in labels.index])
    if len(ranks):
        header.append("Rank")
        scores.append([number("{:.1f}", ranks.get(method)) for method in labels.index])
        published.append([""] * len(labels))

    arrange = _stacked if narrow else _side_by_side
    sentences = caption(table, shared, low, len(ranks), intervals)
    return arrange(labels, list(zip(header, scores, published, strict=True)), sentences)


def blocks(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Part a table by its tasks, so that the grid of each part has few empty cells."""
    parts: list[pd.Index] = []
    for column in by_task(table):
        joined = (part.union(column.index) for part in parts)
        for place, configs in enumerate(joined):
            rows = join_recipes(table.loc[configs])
            if len(rows) >= _FULL * rows.groupby(METHOD).ngroups * rows.groupby(TASK).ngroups:
                parts[place] = configs
                break
        else:
            parts.append(column.index)
    return [table[table.index.isin(part)] for part in parts]


def comparison_grid(table: pd.DataFrame) -> Grid:
    """Each row's difference from the baseline, for a table that `compare` has extended."""
    done = table[table["n"] > 0]
    shared, baselines = (
        Shared.of(done),
        dict(zip(method_keys(done), method_names(done), strict=True)),
    )
    done = in_order(done.assign(name=task_names(done)), TASK + METHOD)
    labels = shared.method_labels(done).assign(Against=done["baseline"].map(baselines))
    labels.insert(0, "Dataset", shared.task_labels(done))
    compared = done[done["baseline"].notna()]
    labels, against = labels.loc[compared.index], "the baseline"
    if labels["Against"].nunique() == 1:
        against = labels.pop("Against").iloc[0]
    rows = [
        [
            *names,
            number("{:+.2f}", row["diff"]),
            number("[{:+.2f}, {:+.2f}]", row["diff_low"], row["diff_high"]),
            p_text(row["p_holm"]),
            row["test"],
        ]
        for row, names in zip(compared.to_dict("records"), labels.to_numpy(), strict=True)
    ]
    sentences = [
        f"Each row minus {against}, in points.",
        "Each p is Holm-corrected within its dataset; intervals are not. Welch's test is over the "
        "runs on one split, and the paired t-test over several.",
    ]
    if alone := list(done["name"][done["baseline"].isna() & (done["test"] == "none")].unique()):
        sentences.append(f"Not compared, as the baseline has no run there: {'; '.join(alone)}.")
    header = [*labels, "Difference", "95% interval", "p", "Test"]
    return Grid(header, rows, labels.shape[1], [*sentences, footnote(done)])


def per_run_grid(runs: pd.DataFrame) -> Grid:
    """The finished runs as they are, without the columns that are empty."""
    models, datasets = proper(runs["model"], MODEL_NAMES), proper(runs["dataset"], DATASET_NAMES)
    cells = runs.assign(model=models, dataset=datasets).astype("str").fillna("")
    cells = cells.loc[:, (cells != "").any()]
    return Grid(list(cells), cells.to_numpy().tolist(), cells.shape[1], [footnote(runs)])


def _side_by_side(labels: pd.DataFrame, columns: list[_Column], sentences: list[str]) -> Grid:
    shown = list(labels.items())
    for name, scores, published in columns:
        shown += [(name, scores), (_PUBLISHED, published)] if any(published) else [(name, scores)]
    header, cells = zip(*shown, strict=True)
    return Grid(list(header), list(map(list, zip(*cells, strict=True))), labels.shape[1], sentences)


def _stacked(labels: pd.DataFrame, columns: list[_Column], sentences: list[str]) -> Grid:
    header, scores, published = zip(*columns, strict=True)
    objectives = labels.index.get_level_values("objective")
    labels = labels.drop(columns="Objective", errors="ignore")
    rows: list[list[str]] = []
    for objective in in_order(objectives.unique().to_frame(index=False), ["objective"])[
        "objective"
    ]:
        if objectives.nunique() > 1:
            rows.append([f"Objective: {objective}"])
        for place in (objectives == objective).nonzero()[0]:
            rows.append([*labels.iloc[place], *(column[place] for column in scores)])
            if any(figures := [column[place] for column in published]):
                rows.append(Remark([_PUBLISHED, *figures]))
    return Grid([*labels, *header], rows, labels.shape[1], sentences)
