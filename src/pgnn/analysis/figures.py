"""Figures of an aggregated table and its runs, with one panel for each task."""

import math
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from pgnn.analysis.frame import METHOD, TASK, in_order, scores_by_config
from pgnn.analysis.names import footnote, method_names, metric_name, task_names
from pgnn.records.folder import RunFolder

_COLUMNS = 3
_PANEL, _LETTER = 3.9, 0.08  # Widths in inches.
# Colours, dashes and markers repeat at different rates, so no two methods look the same.
_COLOURS = colormaps["tab10"](range(10))
_DASHES = ["-", "--", ":", "-."]
_MARKERS = "osD^vPX"


def scores_figure(table: pd.DataFrame, runs: pd.DataFrame) -> Figure:
    """Each run's test score, with the mean, its interval, and the published figure if any."""
    styles = _styles(table)
    methods = table[table["n"] > 0].drop_duplicates(METHOD).index
    names = [styles[config]["label"] for config in methods]
    figure, panels = _panels(table, 1.1 + 0.27 * len(names), _LETTER * max(map(len, names)))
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
        axes.tick_params(labelleft=number % _COLUMNS == 0)
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"Test {metric} (%)")
    key = [
        Line2D([], [], ls="", marker="o", color="grey", ms=4, label="one run"),
        Line2D([], [], marker="|", color="k", ms=9, mew=1.6, label="mean and 95% interval"),
    ]
    for verified in table.loc[table["n"] > 0, "verified"].dropna().unique():
        name = "published" if verified else "published, not verified"
        key.append(Line2D([], [], label=name, **_published_mark(verified)))
    _legend(figure, key, table)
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
    table = table.assign(n=table["n"].where(table.index.isin(curves), 0))
    styles = _styles(table)
    figure, panels = _panels(table, height=3.8)
    for axes, metric, rows in panels:
        for config in rows.index:
            mean, std = curves[config]["mean"], curves[config]["std"].fillna(0)
            style: Any = styles[config] | {"marker": "o" if len(mean) == 1 else ""}
            axes.plot(mean, lw=1.3, **style)
            axes.fill_between(mean.index, mean - std, mean + std, fc=style["color"], alpha=0.15)
        axes.set(xlabel="Epoch", ylabel=f"Validation {metric} (%)")
        _frame_curves(axes, [curves[config]["mean"] for config in rows.index])
    _method_legend(figure, table, marker="")
    return figure


def time_figure(table: pd.DataFrame, runs: pd.DataFrame) -> Figure:
    """The mean test score against the median training time."""
    styles = _styles(table)
    seconds = runs.groupby("config_id")["fit_seconds"].median().clip(lower=1e-3)
    figure, panels = _panels(table, height=3.8)
    for axes, metric, rows in panels:
        for config, row in rows.iterrows():
            style: Any = styles[config] | {"ls": "", "ms": 6, "elinewidth": 1}
            axes.errorbar(seconds[config], row["mean"], np.nan_to_num(row["std"]), **style)
        axes.set(xlabel="Training time of a run (s)", ylabel=f"Test {metric} (%)")
        _log_x(axes)
        axes.set_xlim(seconds[rows.index].min() / 2, seconds[rows.index].max() * 2)
    _method_legend(figure, table, ls="")
    return figure


def _frame_curves(axes: Axes, means: list[pd.Series]) -> None:
    """Leave out the first epochs, near chance, which would squeeze the part that matters."""
    floor = max(axes.get_ylim()[0], min(mean.max() for mean in means) - 20)
    axes.set_ylim(bottom=floor)
    if max(map(len, means)) > 4 * min(map(len, means)):
        _log_x(axes)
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


def _panels(
    table: pd.DataFrame, height: float, margin: float = 0
) -> tuple[Figure, list[tuple[Axes, str, pd.DataFrame]]]:
    done = in_order(table[table["n"] > 0].reset_index(), TASK + METHOD).set_index("config_id")
    titles = task_names(done)
    tasks = [rows for _, rows in done.groupby(TASK, sort=False)]
    columns = min(len(tasks), _COLUMNS)
    lines = math.ceil(len(tasks) / columns)
    width = max(6.5, columns * _PANEL + margin)
    figure = Figure((width, lines * height), layout="constrained")
    panels = []
    for place, rows in enumerate(tasks, start=1):
        axes = figure.add_subplot(lines, columns, place)
        axes.set_title(_literal(titles[rows.index[0]]), fontsize="medium", loc="left", wrap=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
        panels.append((axes, _literal(metric_name(rows["metric"].iloc[0])), rows))
    return figure, panels


def _styles(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """A name and a look for each configuration, which a method keeps in every figure."""
    places = table.groupby(METHOD, sort=False).ngroup()
    return {
        config: {
            "label": _literal(name),
            "color": _COLOURS[places[config] % len(_COLOURS)],
            "ls": _DASHES[places[config] // len(_COLOURS) % len(_DASHES)],
            "marker": _MARKERS[places[config] % len(_MARKERS)],
        }
        for config, name in method_names(table).items()
    }


def _published_mark(verified: bool) -> dict[str, Any]:
    return {"ls": "", "marker": "D", "ms": 6, "mec": "k", "mfc": "gold" if verified else "white"}


def _log_x(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.dataLim.intervalx
    axes.xaxis.set_major_locator(LogLocator(subs=[1] if high > 30 * low else [1, 2, 5]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _method_legend(figure: Figure, table: pd.DataFrame, **hidden: Any) -> None:
    styles = _styles(table)
    shown = table[table["n"] > 0].drop_duplicates(METHOD).index
    _legend(figure, [Line2D([], [], **(styles[config] | hidden)) for config in shown], table)


def _legend(figure: Figure, handles: list[Line2D], table: pd.DataFrame) -> None:
    """Put a legend and any footnote below the panels, and make the figure taller to hold them."""
    names = [str(handle.get_label()) for handle in handles]
    columns = max(1, int(figure.get_figwidth() / (0.7 + _LETTER * max(map(len, names)))))
    note = textwrap.wrap(footnote(table[table["n"] > 0]), int(figure.get_figwidth() / _LETTER))
    lines = math.ceil(len(names) / columns) + len(note)
    figure.set_figheight(figure.get_figheight() + 0.15 + 0.22 * lines)
    legend = figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)
    legend.set_title("\n".join(note))


def _literal(text: str) -> str:
    return text.replace("$", r"\$")  # Matplotlib reads text between dollar signs as mathematics.
