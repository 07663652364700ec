"""While a run trains, a small file in its folder tells the progress line how far it has come."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pgnn.records.folder import RunFolder

PAUSE = 1.0

Report = Callable[[Mapping[str, float]], None]


class Pulse(NamedTuple):
    """A run's latest row of history, and the seconds since its first, which was a warm-up."""

    seconds: float
    row: dict[str, float]

    @property
    def epoch(self) -> int:
        return int(self.row["epoch"])


def pulse_file(folder: RunFolder) -> Path:
    return folder.path / ".pulse"


def read_pulse(folder: RunFolder) -> Pulse | None:
    try:
        return Pulse(*json.loads(pulse_file(folder).read_bytes()))
    except (OSError, ValueError):  # It may be half written.
        return None


@contextmanager
def pulsing(folder: RunFolder, report: Report) -> Iterator[Report]:
    """Gives a `report` that also keeps the pulse up to date."""
    start = written = 0.0

    def both(row: Mapping[str, float]) -> None:
        nonlocal start, written
        report(row)
        now = time.monotonic()
        if row["epoch"] == 1:
            start = written = now
        elif now >= written + PAUSE:
            written = now
            with suppress(OSError):
                pulse_file(folder).write_text(json.dumps(Pulse(now - start, dict(row))))

    try:
        yield both
    finally:
        pulse_file(folder).unlink(missing_ok=True)
