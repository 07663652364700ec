"""Loggers follow a run as it happens. The record in its folder never depends on them."""

import csv
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TextIO

from pgnn.records.folder import RunFolder
from pgnn.records.record import Job, Record


class RunLog:
    """Receives one run's progress. This base class discards it."""

    def epoch(self, row: Mapping[str, float]) -> None:
        """Take one row of the run's history."""

    def result(self, record: Record) -> None:
        """Take the record, which is already safe on disk."""


class Logger:
    """Opens a log for each run. This base class is `logger=none`."""

    @contextmanager
    def open(self, job: Job, folder: RunFolder) -> Iterator[RunLog]:
        """Follow a run. An exception that leaves the block means that the run failed."""
        yield RunLog()


class CsvLogger(Logger):
    """Appends each epoch to `metrics.csv` in the run's folder at once, for `tail -f`."""

    @contextmanager
    def open(self, job: Job, folder: RunFolder) -> Iterator[RunLog]:
        with (folder.path / "metrics.csv").open("w", buffering=1, newline="") as file:
            yield _CsvLog(file)


class _CsvLog(RunLog):
    def __init__(self, file: TextIO) -> None:
        self._writer = csv.writer(file, lineterminator="\n")

    def epoch(self, row: Mapping[str, float]) -> None:
        if row["epoch"] == 1:
            self._writer.writerow(row)
        self._writer.writerow(row.values())
