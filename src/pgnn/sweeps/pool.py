"""Workers that join a sweep once it has proved long enough, and only on cores that are idle.

Each goes through the whole plan, as the command's own process does. The runs' locks keep them
apart, just as they do two sweeps in one folder.
"""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from itertools import cycle, islice
from typing import Any, Self

import joblib
import psutil
from joblib.externals.loky import ProcessPoolExecutor

from pgnn.datasets.checks import free_memory
from pgnn.runs.planned import PlannedRun
from pgnn.runs.ranks import outside_rank, processes_of
from pgnn.signals import follow_parent, raise_if_interrupted
from pgnn.sweeps.forecast import Forecast

IMPORTS_BYTES = 700e6
IMPORTS_SECONDS = 8.0
PAUSE = 2.0


def threads_of(runs: Sequence[PlannedRun]) -> int:
    configs = (run.settings.config for run in runs)
    return max(config["threads"] * max(1, processes_of(config)) for config in configs)


def room_for(runs: Sequence[PlannedRun]) -> int:
    """How many processes the cores and the free memory can hold."""
    cores = joblib.cpu_count() // threads_of(runs)
    memory = free_memory() // (IMPORTS_BYTES + max(run.memory for run in runs))
    is_alone = outside_rank(runs[0].settings.config) is not None
    return 1 if is_alone else max(1, int(min(cores, memory, len(runs))))


class Pool:
    """While it is open, it starts workers on `task`. Closing it waits for them, or kills them.

    Args:
        most: The most processes, this one included.
        threads: The idle cores that a worker needs. With 0 it starts on a busy machine too.
        gpus: Those that the processes take in turn, this one first.
    """

    def __init__(
        self,
        task: Callable[[], None],
        forecast: Forecast,
        most: int,
        threads: int,
        gpus: Sequence[str] = (),
    ) -> None:
        self._gpus = islice(cycle(gpus), 1, None)
        self._task, self._forecast, self._most, self._threads = task, forecast, most, threads
        self._executors: list[ProcessPoolExecutor] = []
        self._workers: list[Future[None]] = []
        self._closing = threading.Event()
        self._grower = threading.Thread(target=self._grow, daemon=True)

    @property
    def lost_a_worker(self) -> bool:
        return any(isinstance(error, BrokenExecutor) for error in self._errors())

    def wanted(self, seconds: float, idle_cores: float) -> int:
        """How many more workers would pay, so many seconds into the sweep."""
        runs_left = self._forecast.runs_left
        # As far as the forecast leaves it open, each run is as long as a wait that is no warm-up.
        work = seconds * (runs_left - 1) if seconds > IMPORTS_SECONDS else 0
        if known := self._forecast.work:
            work = min(max(work, known.least), known.most)
        count = min(self._most, runs_left) - 1 - len(self._workers)
        if self._threads:
            count = min(count, round(idle_cores) // self._threads)
        return max(0, count) if work > 2 * IMPORTS_SECONDS else 0

    def __enter__(self) -> Self:
        self._grower.start()
        return self

    def __exit__(self, kind: Any, *_: Any) -> None:
        self._closing.set()
        try:
            self._grower.join()
            while kind is None and wait(self._workers, timeout=0.2).not_done:
                raise_if_interrupted()
        finally:
            is_cut_short = not all(worker.done() for worker in self._workers)
            for executor in self._executors:
                executor.shutdown(kill_workers=is_cut_short)
        for error in self._errors() if kind is None else ():
            if not isinstance(error, BrokenExecutor):
                raise error

    def _errors(self) -> list[BaseException]:
        return [error for each in self._workers if each.done() and (error := each.exception())]

    def _grow(self) -> None:
        began = time.monotonic()
        psutil.cpu_percent()  # Each later call tells of the time since the one before.
        with suppress(OSError):  # The system allows no more processes.
            while not self._closing.wait(PAUSE) and not self._errors():
                idle = (os.cpu_count() or 1) * (1 - psutil.cpu_percent() / 100)
                for _ in range(self.wanted(time.monotonic() - began, idle)):
                    self._add_worker()

    def _add_worker(self) -> None:
        apart = {"WANDB_SERVICE": ""}  # A killed worker's runs must not stay open in ours.
        if gpu := next(self._gpus, None):
            apart["CUDA_VISIBLE_DEVICES"] = gpu
        executor = ProcessPoolExecutor(
            1, initializer=follow_parent, initargs=(os.getpid(),), env=apart
        )
        self._executors.append(executor)
        self._workers.append(executor.submit(self._task))
