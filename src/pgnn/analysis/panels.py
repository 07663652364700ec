"""What the figures share: a panel for each task, a look for each method, and a legend."""

import math
import textwrap
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from pgnn.analysis.frame import METHOD, by_task
from pgnn.analysis.names import footnote, method_names, metric_name, task_names

COLUMNS = 3
_NARROWEST, _PANEL, LETTER = 5, 3.9, 0.08  # Widths in inches.
# Colours, dashes and markers repeat at different rates, so no two methods look the same.
_COLOURS = colormaps["tab10"](range(10))
_DASHES = ["-", "--", ":", "-."]
_MARKERS = "osD^vPX"


def showing(table: pd.DataFrame, configs: Collection[str]) -> pd.DataFrame:
    """The table with only these rows to draw. They keep the names and looks that they had."""
    return table.assign(n=table["n"].where(table.index.isin(configs), 0))


def lay_out(
    table: pd.DataFrame, height: float, margin: float = 0
) -> tuple[Figure, list[tuple[Axes, str, pd.DataFrame]]]:
    """A panel for each task that has finished runs, with its metric's name and its rows."""
    tasks, titles = by_task(table[table["n"] > 0]), task_names(table)
    columns = min(len(tasks), COLUMNS)
    lines = math.ceil(len(tasks) / columns)
    width = max(_NARROWEST, columns * _PANEL + margin)
    figure = Figure((width, lines * height), layout="constrained")
    panels = []
    for place, rows in enumerate(tasks, start=1):
        axes = figure.add_subplot(lines, columns, place)
        axes.set_title(literal(titles[rows.index[0]]), fontsize="medium", loc="left", wrap=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
        panels.append((axes, literal(metric_name(rows["metric"].iloc[0])), rows))
    return figure, panels


def styles_of(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """A name and a look for each configuration, which a method keeps in every panel."""
    places = table.groupby(METHOD, sort=False).ngroup()
    return {
        config: {
            "label": literal(name),
            "color": _COLOURS[places[config] % len(_COLOURS)],
            "ls": _DASHES[places[config] // len(_COLOURS) % len(_DASHES)],
            "marker": _MARKERS[places[config] % len(_MARKERS)],
        }
        for config, name in method_names(table).items()
    }


def log_x(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.dataLim.intervalx
    axes.xaxis.set_major_locator(LogLocator(subs=[1] if high > 30 * low else [1, 2, 5]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def method_legend(
    figure: Figure, table: pd.DataFrame, more: Sequence[Line2D] = (), **hidden: Any
) -> None:
    styles = styles_of(table)
    shown = table[table["n"] > 0].drop_duplicates(METHOD).index
    methods = [Line2D([], [], **(styles[config] | hidden)) for config in shown]
    add_legend(figure, [*methods, *more], table)


def add_legend(figure: Figure, handles: list[Line2D], table: pd.DataFrame) -> None:
    """Put a legend and any footnote below the panels, and enlarge the figure to hold them."""
    names = [str(handle.get_label()) for handle in handles]
    scale = 0.75 if len(names) > len(_COLOURS) else 1
    widest = scale * (0.7 + LETTER * max(map(len, names)))
    figure.set_figwidth(max(figure.get_figwidth(), widest))
    columns = int(figure.get_figwidth() / widest)
    note = textwrap.wrap(footnote(table[table["n"] > 0]), int(figure.get_figwidth() / LETTER))
    lines = scale * math.ceil(len(names) / columns) + len(note)
    figure.set_figheight(figure.get_figheight() + 0.15 + 0.22 * lines)
    legend = figure.legend(
        handles,
        names,
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize=10 * scale,
    )
    legend.set_title("\n".join(note))


def literal(text: str) -> str:
    return text.replace("$", r"\$")  # Matplotlib reads text between dollar signs as mathematics.
