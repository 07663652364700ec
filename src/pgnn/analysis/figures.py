"""Figures of an aggregated table and its runs, with one panel for each task."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from pgnn.analysis.aggregate import best_first
from pgnn.analysis.frame import METHOD, TASK, in_order, scores_by_config
from pgnn.analysis.panels import (
    COLUMNS,
    LETTER,
    add_legend,
    lay_out,
    literal,
    log_x,
    method_legend,
    showing,
    styles_of,
)
from pgnn.analysis.tally import Tally, tally
from pgnn.records.folder import RunFolder

_BY_DEGREE = 5
_MOST_TICKS = 8
_PALE: dict[str, Any] = {"lw": 3, "alpha": 0.2}


def scores_figure(table: pd.DataFrame, runs: pd.DataFrame) -> Figure:
    """Each run's test score, with the mean, its interval, and the published figure if any."""
    styles = styles_of(table)
    methods = table[table["n"] > 0].drop_duplicates(METHOD).index
    names = [styles[config]["label"] for config in methods]
    figure, panels = lay_out(table, 1.1 + 0.27 * len(names), LETTER * max(map(len, names)))
    scores = scores_by_config(runs)
    for number, (axes, metric, rows) in enumerate(panels):
        for config, row in rows.iterrows():
            place = names.index(styles[config]["label"])
            values = scores[config].to_numpy()
            spread = np.linspace(-0.35, 0.35, len(values) + 2)[1:-1]
            colour = styles[config]["color"]
            axes.plot(values, place + spread, "o", color=colour, ms=4, alpha=0.65, mew=0)
            axes.plot(row["mean"], place, "k|", ms=11, mew=1.6, zorder=3)
            if pd.notna(row["published"]):
                axes.plot(row["published"], place, **_published_mark(row["verified"]))
        axes.set_xlim(axes.get_xlim())  # The interval of two runs would dwarf everything else.
        places = [names.index(styles[config]["label"]) for config in rows.index]
        axes.hlines(places, rows["ci_low"], rows["ci_high"], "k", lw=1.2)
        axes.set_yticks(range(len(names)), names)
        axes.tick_params(labelleft=number % COLUMNS == 0)
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"Test {metric} (%)")
    key = [
        Line2D([], [], ls="", marker="o", color="grey", ms=4, label="one run"),
        Line2D([], [], marker="|", color="k", ms=9, mew=1.6, label="mean and 95% interval"),
    ]
    for verified in table.loc[table["n"] > 0, "verified"].dropna().unique():
        name = "published" if verified else "published, not verified"
        key.append(Line2D([], [], label=name, **_published_mark(verified)))
    add_legend(figure, key, table)
    return figure


def curves_figure(table: pd.DataFrame, runs: pd.DataFrame) -> Figure | None:
    """The validation score by epoch, or None if no run has a history."""
    curves = {
        config: curve
        for config, same in runs[runs["run_dir"] != ""].groupby("config_id")
        if (curve := _mean_curve(same)) is not None
    }
    if not curves:
        return None
    table = showing(table, curves)
    styles = styles_of(table)
    figure, panels = lay_out(table, height=3.8)
    for axes, metric, rows in panels:
        for config in rows.index:
            mean, std = curves[config]["mean"], curves[config]["std"].fillna(0)
            style: Any = styles[config] | {"marker": "o" if len(mean) == 1 else ""}
            axes.plot(mean, lw=1.3, **style)
            axes.fill_between(mean.index, mean - std, mean + std, fc=style["color"], alpha=0.15)
        axes.set(xlabel="Epoch", ylabel=f"Validation {metric} (%)")
        _frame_curves(axes, [curves[config]["mean"] for config in rows.index])
    method_legend(figure, table, marker="")
    return figure


def time_figure(table: pd.DataFrame, runs: pd.DataFrame) -> Figure:
    """The mean test score against the median training time."""
    styles = styles_of(table)
    seconds = runs.groupby("config_id")["fit_seconds"].median().clip(lower=1e-3)
    figure, panels = lay_out(table, height=3.8)
    for axes, metric, rows in panels:
        for config, row in rows.iterrows():
            style: Any = styles[config] | {"ls": "", "ms": 6, "elinewidth": 1}
            axes.errorbar(seconds[config], row["mean"], np.nan_to_num(row["std"]), **style)
        axes.set(xlabel="Training time of a run (s)", ylabel=f"Test {metric} (%)")
        log_x(axes)
        axes.set_xlim(seconds[rows.index].min() / 2, seconds[rows.index].max() * 2)
    method_legend(figure, table, ls="")
    return figure


def degree_figure(table: pd.DataFrame, runs: pd.DataFrame) -> Figure | None:
    """The best few rows' accuracy by a node's degree, or None if no run has a breakdown."""
    counted: dict[str, Tally] = {}
    for _, rivals in table[table["n"] > 0].groupby(TASK):
        tallies = ((config, tally(runs, config)) for config in best_first(rivals).index)
        counted |= islice(((config, found) for config, found in tallies if found), _BY_DEGREE)
    if not counted:
        return None
    table = table[table.index.isin(counted)]
    styles = styles_of(table)
    figure, panels = lay_out(table, height=3.8)
    for axes, _, rows in panels:
        best = counted[rows["mean"].idxmax()]
        for config in rows.index:
            accuracy = counted[config].by_degree(best.last_bucket)["accuracy"]
            axes.plot(accuracy, lw=1.3, ms=4, **styles[config])
        buckets = best.by_degree(best.last_bucket)
        ticks = buckets["degrees"] + buckets["nodes"].map(" ({:,.0f})".format)
        axes.set_xticks(buckets.index, ticks, rotation=40, ha="right", rotation_mode="anchor")
        axes.set(xlabel="Neighbours (test nodes with that many)", ylabel="Test accuracy (%)")
    method_legend(figure, table)
    return figure


def setting_figure(table: pd.DataFrame, runs: pd.DataFrame) -> Figure:
    """The scores against one setting, for a table that `swept_settings` gave."""
    numbers = pd.to_numeric(table["value"], errors="coerce")
    is_numeric = bool(np.isfinite(numbers).all())
    names = list(in_order(table, ["value"])["value"].unique())
    table = table.assign(x=numbers if is_numeric else table["value"].map(names.index))
    styles = styles_of(table)
    figure, panels = lay_out(table, height=3.8)
    for axes, metric, rows in panels:
        for _, line in rows.sort_values("x").groupby(METHOD):
            style = styles[line.index[0]]
            axes.errorbar(line["x"], line["mean"], line["std"].fillna(0), ms=4, lw=1.3, **style)
            axes.plot(line["x"], line["val_mean"], color=style["color"], **_PALE)
        if is_numeric and 0 < 16 * rows["x"].min() <= rows["x"].max():
            log_x(axes)
        ticks = rows.drop_duplicates("x")
        if not is_numeric or len(ticks) <= _MOST_TICKS:
            axes.set_xticks(ticks["x"], ticks["value"].map(literal))
        setting = literal(rows["setting"].iloc[0])
        axes.set(xlabel=setting, ylabel=f"Test {metric} (%)")
    method_legend(figure, table, [Line2D([], [], color="k", label="validation", **_PALE)])
    return figure


def _frame_curves(axes: Axes, means: list[pd.Series]) -> None:
    """Leave out the first epochs, near chance, which would squeeze the part that matters."""
    floor = max(axes.get_ylim()[0], min(mean.max() for mean in means) - 20)
    axes.set_ylim(bottom=floor)
    if max(map(len, means)) > 4 * min(map(len, means)):
        log_x(axes)
        axes.set_xlim(left=0.8 * min((mean >= floor).idxmax() for mean in means))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))


def _mean_curve(runs: pd.DataFrame) -> pd.DataFrame | None:
    """The mean and std by epoch, for as long as at least half of the runs were still training."""
    column = f"val_{runs['metric'].iloc[0]}"
    histories = []
    for folder in runs["run_dir"]:
        # A run may have logged no validation score, and a lost history costs no result.
        with suppress(OSError, ValueError):
            path = RunFolder(Path(folder)).history
            rows = pd.read_csv(path, usecols=["epoch", column], dtype=float).dropna()
            if len(rows):
                histories.append(rows.groupby("epoch")[column].last())
    if not histories:
        return None
    curve = (100 * pd.concat(histories)).groupby(level=0).agg(["mean", "std", "count"])
    curve = curve[curve["count"] >= len(histories) / 2]
    return None if curve.empty else curve


def _published_mark(verified: bool) -> dict[str, Any]:
    return {"ls": "", "marker": "D", "ms": 6, "mec": "k", "mfc": "gold" if verified else "white"}
