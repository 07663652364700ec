"""Hand runs to one of Hydra's launchers, and go on when a worker dies."""

import copy
import json
import os
import sys
import uuid
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import asdict
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import joblib
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from pgnn.atomic import write_text
from pgnn.errors import InputError
from pgnn.runs.planned import PlannedRun
from pgnn.signals import raise_if_interrupted
from pgnn.sweeps.forecast import Forecast
from pgnn.sweeps.gpus import gpu_turns, on_gpu
from pgnn.sweeps.pool import Pool, room_for, threads_of
from pgnn.sweeps.worker import HydraCallbacks, Worker, raise_if_error

WORKER_DEATHS = "TerminatedWorkerError", "UncompletedJobError"  # joblib's and submitit's.
SLURM_ARRAY = 1000  # What Slurm's MaxArraySize allows by default.


class Launcher:
    """The launcher that a config's `hydra` section chooses."""

    def __init__(self, config: DictConfig, output_dir: Path) -> None:
        if not config.hydra.sweeper._target_.endswith(".BasicSweeper"):
            raise InputError("sweeper plugins are not used here; `pgnn tune` searches with Optuna")
        name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{uuid.uuid4().hex[:6]}"
        self._folder = output_dir / "sweeps" / name
        self._plan = self._folder / "plan.json"
        self._config = copy.deepcopy(config)
        self._config.hydra.sweep.dir = str(self._folder)
        self._callbacks = HydraCallbacks(config)
        self._n_jobs = config.hydra.launcher.get("n_jobs", 1)
        self._is_auto = config.hydra.runtime.choices.get("hydra/launcher") == "auto"
        if self._is_auto and self._has_extras:  # They may count on there being one process.
            basic = ConfigStore.instance().load("hydra/launcher/basic.yaml").node
            self._config.hydra.launcher, self._is_auto = basic, False
        self._kind = self._config.hydra.launcher._target_.rpartition(".")[2]

    @property
    def runs_here(self) -> bool:
        return self._kind in ("BasicLauncher", "JoblibLauncher", "LocalLauncher")

    def processes(self, runs: Sequence[PlannedRun]) -> int | None:
        """The most that may work on these runs at once, if that is decided here."""
        if self._kind != "JoblibLauncher":
            return 1 if self._kind == "BasicLauncher" else None
        # A class from a notebook's cell exists in no other process.
        if self._is_auto and any("'__main__." in str(run.settings.config) for run in runs):
            return 1
        if self._n_jobs != -1:
            return joblib.effective_n_jobs(self._n_jobs)
        if on_gpu(runs):  # Only a `Pool` can give each worker a GPU.
            return min(room_for(runs), len(gpu_turns(runs)) * self._is_auto or 1)
        return room_for(runs)

    def run(self, runs: Sequence[PlannedRun], event: str, forecast: Forecast) -> None:
        """First do what no other sweep is doing, then wait for the rest.

        Hydra's callbacks are told of the `event`: a run or a multirun.
        """
        self._ask_for_resources(runs)
        write_text(self._plan, json.dumps([asdict(run) for run in runs]))
        self._callbacks.notify(f"on_{event}_start", config=self._config)
        try:
            for wait in (False, True):
                while not self._pass(runs, wait, forecast):
                    self._find_culprits(runs)
        finally:
            self._plan.unlink(missing_ok=True)
            with suppress(OSError):  # A cluster's logs stay.
                self._folder.rmdir()
                self._folder.parent.rmdir()
        self._callbacks.notify(f"on_{event}_end", config=self._config)

    def _pass(self, runs: Sequence[PlannedRun], wait: bool, forecast: Forecast) -> bool:
        """Whether all workers survived."""
        if self._is_auto and not wait:
            return self._share(runs, forecast)
        if self._is_auto or (self._kind == "BasicLauncher" and not self._has_extras):
            Worker(self._plan, wait, 0).run_all(self._config)
            return True
        return self._launch(runs, wait)

    def _find_culprits(self, runs: Sequence[PlannedRun]) -> None:
        """A dead worker takes others with it, so try each run that had started on its own."""
        unsettled = [run for run in runs if not run.settled]
        for run in [run for run in unsettled if run.folder.log.exists()] or unsettled[:1]:
            if not self._launch([run], wait=True):
                cause = "Its process died: out of memory or time, or killed.\n"
                write_text(run.folder.failure, cause)
                if run.settings.config["fail_fast"]:
                    self._plan.unlink(missing_ok=True)

    def _launch(self, runs: Sequence[PlannedRun], wait: bool) -> bool:
        worker: Any = Worker(self._plan, wait, os.getpid() if self._kind == "JoblibLauncher" else 0)
        context = HydraContext(worker, self._callbacks)  # type: ignore[arg-type]
        todo = (run for run in runs if self._plan.exists() and not run.settled)
        size = {"BasicLauncher": 1, "SlurmLauncher": SLURM_ARRAY}.get(self._kind)
        launcher, done = Plugins.instance().instantiate_launcher(context, worker, self._config), 0
        while batch := [run.settings.overrides for run in islice(todo, size)]:
            try:
                with redirect_stdout(sys.stderr):  # Nothing may come before the table.
                    results = launcher.launch(batch, done)
            except Exception as error:
                raise_if_interrupted()
                if "CANCELLED" in str(error):
                    raise OSError("the jobs were cancelled; run the command again") from error
                if type(error).__name__ in WORKER_DEATHS:
                    return False
                raise InputError(f"the launcher failed: {error}") from error
            done += len(batch)
            for result in results:
                raise_if_error(result.return_value)
        return True

    def _share(self, runs: Sequence[PlannedRun], forecast: Forecast) -> bool:
        """Work in this process, beside a pool. Once a worker has died, joblib does the rest."""
        worker = Worker(self._plan, False, 0)
        task = partial(worker.run_all, copy.deepcopy(self._config))
        threads = 0 if self._n_jobs > 0 else threads_of(runs)
        most = self._config.hydra.launcher.n_jobs
        with Pool(task, forecast, most, threads, gpu_turns(runs)) as pool:
            worker.run_all(self._config, lambda: not pool.lost_a_worker)
        self._is_auto = not pool.lost_a_worker
        self._ask_for_resources(runs)
        return self._is_auto

    @property
    def _has_extras(self) -> bool:
        """Whether Hydra's basic launcher, which takes longer than a small run, has any use."""
        hydra = self._config.hydra
        return any((hydra.callbacks, hydra.job.env_set, hydra.job.chdir, hydra.output_subdir))

    def _ask_for_resources(self, runs: Sequence[PlannedRun]) -> None:
        """Unless told otherwise: as many workers as cores and memory allow, or a GPU on Slurm."""
        launcher = self._config.hydra.launcher
        if self._kind == "SlurmLauncher" and on_gpu(runs):
            if not any(launcher.get(key) for key in ("gpus_per_node", "gpus_per_task", "gres")):
                launcher.gpus_per_node = 1
        elif self._kind == "JoblibLauncher":
            launcher.batch_size, launcher.n_jobs = "1", self.processes(runs)
