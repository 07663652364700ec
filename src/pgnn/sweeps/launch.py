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
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import joblib
import psutil
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from pgnn.atomic import write_text
from pgnn.errors import InputError
from pgnn.runs.planned import PlannedRun
from pgnn.signals import raise_if_interrupted
from pgnn.sweeps.worker import HydraCallbacks, Worker

WORKER_DEATHS = "TerminatedWorkerError", "UncompletedJobError"  # joblib's and submitit's.
IMPORTS_BYTES = 700e6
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
        self._kind = config.hydra.launcher._target_.rpartition(".")[2]

    @property
    def runs_here(self) -> bool:
        return self._kind in ("BasicLauncher", "JoblibLauncher", "LocalLauncher")

    def run(self, runs: Sequence[PlannedRun], event: str) -> None:
        """First do what no other sweep is doing, then wait for the rest.

        Hydra's callbacks are told of the `event`: a run or a multirun.
        """
        self._ask_for_resources(runs)
        write_text(self._plan, json.dumps([asdict(run) for run in runs]))
        self._callbacks.notify(f"on_{event}_start", config=self._config)
        try:
            for wait in (False, True):
                while not self._launch(runs, wait):
                    self._find_culprits(runs)
        finally:
            self._plan.unlink(missing_ok=True)
            with suppress(OSError):  # A cluster's logs stay.
                self._folder.rmdir()
                self._folder.parent.rmdir()
        self._callbacks.notify(f"on_{event}_end", config=self._config)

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
        """Whether all workers survived."""
        worker: Any = Worker(self._plan, wait, os.getpid() if self._kind == "JoblibLauncher" else 0)
        context = HydraContext(worker, self._callbacks)  # type: ignore[arg-type]
        todo = (run for run in runs if self._plan.exists() and not run.settled)
        if self._is_plain:
            for run in todo:
                self._config.hydra.runtime.output_dir = str(run.folder.path)
                with patch.object(HydraConfig.instance(), "cfg", self._config):
                    _raise_if_error(worker.run(run.settings.overrides))
            return True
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
                _raise_if_error(result.return_value)
        return True

    @property
    def _is_plain(self) -> bool:
        """Whether Hydra's launcher, which takes longer than a small run, would add nothing."""
        hydra = self._config.hydra
        extras = hydra.callbacks, hydra.job.env_set, hydra.job.chdir, hydra.output_subdir
        return self._kind == "BasicLauncher" and not any(extras)

    def _ask_for_resources(self, runs: Sequence[PlannedRun]) -> None:
        """Unless told otherwise: as many workers as cores and memory allow, or a GPU on Slurm."""
        launcher = self._config.hydra.launcher
        on_gpu = any(run.job.config["trainer"]["accelerator"] != "cpu" for run in runs)
        if self._kind == "SlurmLauncher" and on_gpu:
            if not any(launcher.get(key) for key in ("gpus_per_node", "gpus_per_task", "gres")):
                launcher.gpus_per_node = 1
        elif self._kind == "JoblibLauncher":
            launcher.batch_size = "1"
            if launcher.n_jobs == -1:
                cores = joblib.cpu_count() // max(run.settings.config["threads"] for run in runs)
                largest = max(run.memory for run in runs)
                memory = psutil.virtual_memory().available // (IMPORTS_BYTES + largest)
                launcher.n_jobs = 1 if on_gpu else max(1, int(min(cores, memory, len(runs))))


def _raise_if_error(returned: object) -> None:
    if isinstance(returned, OSError):
        raise returned
