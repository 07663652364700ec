"""Hand tasks to one of Hydra's launchers, and go on when a worker dies."""

import json
import os
import sys
import uuid
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import joblib
import psutil
from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import JobStatus
from hydra.types import HydraContext
from omegaconf import DictConfig

from pgnn.atomic import write_text
from pgnn.errors import InputError
from pgnn.experiment.composer import Composer
from pgnn.experiment.signals import follow_parent, raise_if_interrupted
from pgnn.experiment.task import Task

WORKER_DEATHS = "TerminatedWorkerError", "UncompletedJobError"  # joblib's and submitit's.
IMPORTS_BYTES = 700e6


@dataclass(frozen=True)
class Worker:
    """What a launcher calls for each task. Deleting the plan file calls off those yet to start."""

    plan: Path
    wait: bool
    parent: int | None

    def __call__(self, config: DictConfig) -> None:
        if self.parent is not None:
            follow_parent(self.parent)
        self.run(config.task)

    def run(self, number: int) -> None:
        from pgnn.experiment.job import run_task

        if not self.plan.exists():
            return
        task = _read_plan(self.plan)[number]
        try:
            run_task(task, self.wait)
        except OSError:  # Not even a failure could be written down.
            self.plan.unlink(missing_ok=True)
            raise
        if task.spec.config["fail_fast"] and task.failure is not None:
            self.plan.unlink(missing_ok=True)


@lru_cache(maxsize=1)
def _read_plan(path: Path) -> list[Task]:
    return [Task.from_dict(stored) for stored in json.loads(path.read_bytes())]


class Launcher:
    """The launcher that the `hydra...` arguments of a command line choose."""

    def __init__(self, composer: Composer, arguments: Sequence[str], output_dir: Path) -> None:
        for argument in arguments:
            if argument.lstrip("+~").startswith(("hydra.run", "hydra.sweep", "hydra/sweeper")):
                raise InputError(
                    f"{argument} is not used here: output_dir says where runs go, experiment= "
                    "names a stored sweep, and `pgnn tune` searches"
                )
            if argument.endswith("slurm") and not _has_submitit(composer):
                raise InputError(
                    'Slurm needs an extra: run `pip install ".[slurm]"` in the project'
                )
        name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{uuid.uuid4().hex[:6]}"
        self._folder = output_dir / "sweeps" / name
        self._plan = self._folder / "plan.json"
        self._composer = composer
        self._config = composer.launch_config(arguments) if arguments else None
        target = self._config.hydra.launcher._target_ if self._config else "BasicLauncher"
        self._kind = target.rpartition(".")[2]

    @property
    def runs_here(self) -> bool:
        return self._kind in ("BasicLauncher", "JoblibLauncher", "LocalLauncher")

    def run(self, tasks: Sequence[Task]) -> None:
        """First do what no other sweep is doing, then wait for the rest."""
        if self._kind == "JoblibLauncher":
            self._size_pool(tasks)
        write_text(self._plan, json.dumps([asdict(task) for task in tasks]))
        try:
            for wait in (False, True):
                while not self._launch(tasks, range(len(tasks)), wait):
                    self._find_culprits(tasks)
        finally:
            self._plan.unlink(missing_ok=True)
            with suppress(OSError):  # A cluster's logs stay.
                self._folder.rmdir()
                self._folder.parent.rmdir()

    def _find_culprits(self, tasks: Sequence[Task]) -> None:
        """A dead worker takes others with it, so try each job that had started on its own."""
        unsettled = [number for number, task in enumerate(tasks) if not task.settled]
        for number in [n for n in unsettled if tasks[n].folder.log.exists()] or unsettled[:1]:
            if not self._launch(tasks, [number], wait=True):
                cause = "Its process died: out of memory or time, or killed.\n"
                write_text(tasks[number].folder.failure, cause)
                if tasks[number].spec.config["fail_fast"]:
                    self._plan.unlink(missing_ok=True)

    def _launch(self, tasks: Sequence[Task], numbers: Sequence[int], wait: bool) -> bool:
        """Whether all workers survived."""
        numbers = [n for n in numbers if self._plan.exists() and not tasks[n].settled]
        worker = Worker(self._plan, wait, os.getpid() if self._kind == "JoblibLauncher" else None)
        if self._config is None or self._kind == "BasicLauncher" or not numbers:
            for number in numbers:
                raise_if_interrupted()
                worker.run(number)
            return True
        self._config.hydra.overrides.hydra.append(
            f"hydra.sweep.dir={json.dumps(str(self._folder), ensure_ascii=False)}"
        )
        self._config.hydra.sweep.dir = str(self._folder)
        context = HydraContext(self._composer.loader, Callbacks(self._config))
        launcher = Plugins.instance().instantiate_launcher(context, worker, self._config)
        try:
            with redirect_stdout(sys.stderr):  # submitit would warn on top of the table.
                results = launcher.launch([[f"task={number}"] for number in numbers], 0)
        except Exception as error:
            raise_if_interrupted()
            if type(error).__name__ in WORKER_DEATHS:
                return False
            raise InputError(f"the launcher failed: {error}") from error
        for result in results:
            if result.status is JobStatus.FAILED:
                raise result._return_value
        return True

    def _size_pool(self, tasks: Sequence[Task]) -> None:
        """Unless told otherwise, start as many workers as the cores and the memory allow."""
        assert self._config is not None
        settings = self._config.hydra.launcher
        settings.batch_size = "1"
        if settings.n_jobs == -1:
            cores = joblib.cpu_count() // max(task.spec.config["threads"] for task in tasks)
            largest = max(task.memory for task in tasks)
            memory = psutil.virtual_memory().available // (IMPORTS_BYTES + largest)
            on_gpu = any(task.job.config["trainer"]["accelerator"] != "cpu" for task in tasks)
            settings.n_jobs = 1 if on_gpu else max(1, int(min(cores, memory, len(tasks))))


def _has_submitit(composer: Composer) -> bool:
    return "submitit_slurm" in composer.loader.get_group_options("hydra/launcher")
