"""What the runs of one configuration take: so many epochs, at so many seconds each."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, median_low
from typing import Any

from pgnn.config.search_path import CONF
from pgnn.records.record import Record
from pgnn.records.store import scan
from pgnn.runs.planned import PlannedRun

AROUND_A_FIT = 0.15
"""The seconds that a run spends on building, logging and saving."""


@dataclass(frozen=True)
class Span:
    """A figure that is only known to lie between two others."""

    least: float = 0.0
    most: float = 0.0

    @classmethod
    def exactly(cls, value: float) -> "Span":
        return cls(value, value)

    @classmethod
    def longest(cls, spans: Sequence["Span"]) -> "Span":
        return cls(max(span.least for span in spans), max(span.most for span in spans))

    def __add__(self, other: "Span") -> "Span":
        return Span(self.least + other.least, self.most + other.most)

    def __mul__(self, factor: float) -> "Span":
        return Span(self.least * factor, self.most * factor) if factor else Span()

    def as_time(self) -> str:
        if self.most == math.inf:
            return f"over {duration(self.least)}"
        if self.most <= max(2 * self.least, self.least + 2):
            return f"about {duration((self.least + self.most) / 2)}"
        return f"{duration(self.least)} to {duration(self.most)}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, seconds):.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.{int(seconds < 36_000)}f} h"


@dataclass(eq=False)
class Cell:
    """A sweep's runs of one configuration.

    Attributes:
        earlier: All its records in the output folder, whichever sweep they are of.
        lengths: The epochs of each of its finished runs that is known.
    """

    runs: list[PlannedRun]
    earlier: list[Record]
    lengths: list[int]

    @property
    def memory(self) -> int:
        return max(run.memory for run in self.runs)

    @property
    def bounds(self) -> Span:
        """The fewest and the most epochs that the settings allow."""
        config: dict[str, Any] = self.runs[0].job.config
        trainer, selection = config["trainer"], config["selection"]
        cap = trainer.get("max_epochs", 1000)
        most = cap if cap > 0 else math.inf
        least = most if selection["stop"] == "never" else selection["patience"] + 1
        other_limits = {"callbacks", "max_steps", "max_time", "fast_dev_run"}
        if other_limits & {*config, *trainer} or least == math.inf:
            least = 1
        return Span(min(max(least, trainer.get("min_epochs", 0)), most), most)

    @property
    def epochs(self) -> Span:
        return Span.exactly(fmean(self.lengths)) if self.lengths else self.bounds


def cells_of(runs: Sequence[PlannedRun]) -> list[Cell]:
    grouped, earlier = defaultdict(list), defaultdict(list)
    for run in runs:
        grouped[run.job.config_id].append(run)
    for folder in {run.folder.path.parent for run in runs}:
        for found in scan(folder).finished if folder.is_dir() else ():
            earlier[found.record.config_id].append(found.record)
    return [
        Cell(own, earlier[key], [each.epochs for each in earlier[key]] or [*_lengths()[key]])
        for key, own in grouped.items()
    ]


def pace_of(records: Iterable[Record]) -> float:
    """Seconds an epoch. The first run of a process is slower than the rest."""
    return median_low(each.fit_seconds / max(1, each.epochs) for each in records)


def time_of_a_run(epochs: Span, pace: float) -> Span:
    return epochs * pace + Span.exactly(AROUND_A_FIT)


@cache
def _lengths() -> dict[str, list[int]]:
    """Of the runs behind our own results. Unlike their times, these hold on any machine."""
    lengths, path = defaultdict(list), CONF.parent / "docs" / "results.csv"
    for row in csv.DictReader(path.read_text("utf-8").splitlines() if path.exists() else ()):
        lengths[row["config_id"]].append(int(row["epochs"]))
    return lengths
