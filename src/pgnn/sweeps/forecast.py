"""How long a sweep still has to go. Each configuration counts at its own pace."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from pgnn.records.record import Record, UnreadableRecord
from pgnn.runs.planned import PlannedRun
from pgnn.runs.pulse import Pulse, read_pulse
from pgnn.sweeps.cost import AROUND_A_FIT, Cell, Span, cells_of, pace_of, time_of_a_run

TRIVIAL_EPOCH_BYTES = 3e6
"""An epoch's time goes roughly by its memory, and Lightning's own share is worth this much."""

DOUBT = 2.0
"""How far off a pace may be that was guessed from other models, by their memory."""


class Forecast:
    """Follows the runs' folders.

    Attributes:
        waiting: The runs that have neither finished nor failed, by their configuration.
        pulses: Those of the runs that are training, by their id.
        work: The seconds that one process would still need. None until there is a pace to go by.
        time: The same on the clock, at the rate at which the work has lately been done.
    """

    def __init__(self, runs: Sequence[PlannedRun]) -> None:
        self.waiting = {cell: [r for r in cell.runs if not r.finished] for cell in cells_of(runs)}
        self.pulses: dict[str, Pulse] = {}
        self.work: Span | None = None
        self.time: Span | None = None
        self._fresh: dict[Cell, list[Record]] = defaultdict(list)
        self._progress = [(time.monotonic(), 0.0)]

    @property
    def runs_left(self) -> int:
        return sum(map(len, self.waiting.values()))

    def look(self) -> list[PlannedRun]:
        """Bring all up to date, and return the runs that have settled since the last look."""
        settled = []
        for cell, runs in self.waiting.items():
            unsettled = []
            for run in runs:
                if run.settled:
                    settled.append(run)
                    self._learn(cell, run)
                else:
                    unsettled.append(run)
                    if pulse := read_pulse(run.folder):
                        self.pulses[run.job.run_id] = pulse
            self.waiting[cell] = unsettled
        if times := self._times():
            self.work = sum(times, Span())
            self.time = Span.longest([self.work * (1 / self._rate()), *times])
        return settled

    def _learn(self, cell: Cell, run: PlannedRun) -> None:
        self.pulses.pop(run.job.run_id, None)
        with suppress(OSError, UnreadableRecord):
            if run.finished:
                self._fresh[cell].append(record := Record.from_json(run.folder.result.read_bytes()))
                cell.lengths.append(record.epochs)

    def _rate(self) -> float:
        """Seconds of work done each second, over the latter half of the sweep so far."""
        records = (record for records in self._fresh.values() for record in records)
        done = sum(record.fit_seconds + AROUND_A_FIT for record in records)
        done += sum(pulse.seconds for pulse in self.pulses.values())
        now, (then, before) = time.monotonic(), self._progress[len(self._progress) // 2]
        if done > self._progress[-1][1]:
            self._progress.append((now, done))
        return (done - before) / (now - then) if done > before and now > then + 5 else 1.0

    def _pace(self, cell: Cell) -> float | None:
        if self._fresh[cell]:
            return pace_of(self._fresh[cell])
        if pulses := [p for run in self.waiting[cell] if (p := self.pulses.get(run.job.run_id))]:
            return sum(each.seconds for each in pulses) / sum(each.epoch - 1 for each in pulses)
        return pace_of(cell.earlier) if cell.earlier else None

    def _times(self) -> list[Span]:
        """One for each waiting run. A cell without a pace goes by its kin, or else by all."""
        sized = (cell for cell in self.waiting if cell.memory)  # Not those with nothing missing.
        paces = {cell: pace for cell in sized if (pace := self._pace(cell)) is not None}
        kin: dict[tuple[str, str] | None, list[Cell]] = defaultdict(list)
        for cell in paces:
            kin[_family(cell)].append(cell)
            if cell.epochs.most > 1:  # A fit in one go says nothing of an epoch.
                kin[None].append(cell)
        per_byte = {k: sum(map(paces.__getitem__, v)) / sum(map(_size, v)) for k, v in kin.items()}
        lengths = {k: [n for cell in v for n in cell.lengths] for k, v in kin.items()}
        usual = {family: fmean(known) for family, known in lengths.items() if known}

        times = []
        for cell, runs in ((cell, runs) for cell, runs in self.waiting.items() if runs):
            epochs, bounds, family = cell.epochs, cell.bounds, _family(cell)
            if family in usual and not cell.lengths:
                epochs = Span.exactly(min(max(usual[family], bounds.least), bounds.most))
            if family in kin:
                pace = paces.get(cell, per_byte[family] * _size(cell))
            elif None in kin:
                pace = per_byte[None] * _size(cell)
                epochs = Span(epochs.least / DOUBT, epochs.most * DOUBT)
            else:
                return []
            for run in runs:
                pulse = self.pulses.get(run.job.run_id)
                left = _beyond(pulse.epoch, epochs, bounds.most) if pulse else epochs
                times.append(time_of_a_run(left, pace))
        return times


def _family(cell: Cell) -> tuple[str, str]:
    return cell.runs[0].job.model, cell.runs[0].job.dataset


def _size(cell: Cell) -> float:
    return cell.memory + TRIVIAL_EPOCH_BYTES


def _beyond(epoch: int, expected: Span, cap: float) -> Span:
    """The epochs that a run has left. One that outlasts its fellows may go as far again."""
    most = expected.most if epoch < expected.most else min(2 * epoch, cap)
    return Span(max(0, expected.least - epoch), max(0, most - epoch))
