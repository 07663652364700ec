"""The report: one HTML file that loads nothing from anywhere."""

import base64
import io
import shlex
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import jinja2
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from pgnn import __version__
from pgnn.analysis.aggregate import aggregate
from pgnn.analysis.figures import curves_figure, scores_figure, time_figure
from pgnn.analysis.grid import Bold, Grid
from pgnn.analysis.layout import score_grid
from pgnn.analysis.names import method_names, task_names
from pgnn.analysis.published import with_published
from pgnn.atomic import atomic_file
from pgnn.records.record import Record
from pgnn.records.store import Runs


class Report:
    """The table and figures of the runs in `frame`, which are some or all of `runs`."""

    def __init__(self, runs: Runs, frame: pd.DataFrame) -> None:
        self._damaged = runs.damaged
        self._runs = runs.only(frame["run_id"])
        self._frame = frame
        self._table = with_published(aggregate(frame))
        self._figures: dict[str, Figure] = {}
        if self._runs.finished:
            drawn = {
                "scores": scores_figure(self._table, frame),
                "curves": curves_figure(self._table, frame),
                "time": time_figure(self._table, frame),
            }
            self._figures = {name: figure for name, figure in drawn.items() if figure}

    def html(self, title: str) -> str:
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.tests["bold"] = lambda cell: isinstance(cell, Bold)
        records = [run.record for run in self._runs.finished]
        return templates.get_template("report.html.j2").render(
            title=title,
            version=__version__,
            runs=self._runs,
            damaged=self._damaged,
            scores=score_grid(self._table, self._frame),
            figures={name: _embedded(figure) for name, figure in self._figures.items()},
            failures=self._failures(),
            commands=Counter(record.command for record in records),
            versions=Counter(map(_versions, records)),
            sources=self._sources(),
        )

    def save_figures(self, folder: Path) -> None:
        """Write each figure as PDF, SVG and PNG."""
        for name, figure in self._figures.items():
            for kind in ("pdf", "svg", "png"):
                with atomic_file(folder / f"{name}.{kind}") as file:
                    file.write(_drawn(figure, kind))

    def _failures(self) -> Mapping[tuple[str, str], list[str]]:
        """The commands that repeat the failed runs, by configuration and cause."""
        failures: dict[tuple[str, str], list[str]] = {}
        methods, tasks = method_names(self._table), task_names(self._table)
        for failure in self._runs.failed:
            config = failure.job.config_id
            name = f"{methods[config]} on {tasks[config]}"
            command = shlex.join(["pgnn", "run", *map(str, failure.job.overrides)])
            failures.setdefault((name, failure.cause), []).append(command)
        return failures

    def _sources(self) -> Grid:
        cited = self._table.dropna(subset="source").groupby("source", sort=False)["model"].unique()
        rows = [[", ".join(models), source] for source, models in cited.items()]
        return Grid(["Models", "Source of the published figure"], rows, 2, [])


def _versions(record: Record) -> str:
    return ", ".join([*(f"{name} {v}" for name, v in record.versions.items()), record.device])


def _embedded(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(_drawn(figure, "svg")).decode()


def _drawn(figure: Figure, kind: str) -> bytes:
    """Publishers ask for TrueType fonts. With no date or random id, equal runs give equal files."""
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
    image = io.BytesIO()
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "pgnn"}):
        figure.savefig(image, format=kind, dpi=200, metadata=undated.get(kind))
    return image.getvalue()
