"""Loggers follow a run as it happens. The record in its folder never depends on them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

from pgnn.records.folder import RunFolder, history_csv
from pgnn.records.record import Job, Record


class RunLog:
    """Receives one run's progress. This base class discards it."""

    for_trainer: tuple[Any, ...] = ()
    """Lightning loggers, which the Trainer feeds itself."""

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
        with (folder.path / "metrics.csv").open(
            "w", buffering=1, newline="", encoding="utf-8"
        ) as file:
            yield _CsvLog(file)


class _CsvLog(RunLog):
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._rows: list[Mapping[str, float]] = []
        self._columns: list[str] = []

    def epoch(self, row: Mapping[str, float]) -> None:
        self._rows.append(row)
        if list(row) == self._columns:
            self._file.write(history_csv([row]).partition("\n")[2])
        else:  # The header may no longer fit.
            self._file.seek(0)
            self._file.write(history_csv(self._rows))
            self._columns = list({key: None for each in self._rows for key in each})
