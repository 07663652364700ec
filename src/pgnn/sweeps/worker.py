"""What a Hydra launcher sends to the process that does a job."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partialmethod
from pathlib import Path
from typing import Any
from unittest.mock import patch

from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import setup_globals
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from pgnn.runs.planned import PlannedRun
from pgnn.signals import follow_parent, raise_if_interrupted
from pgnn.startup import slow_imports


@dataclass(frozen=True)
class Worker:
    """Both the task function and the config loader: it reads each job from the sweep's plan.

    Deleting the plan file calls off the jobs that are yet to start.
    """

    plan: Path
    wait: bool
    parent: int

    def load_sweep_config(self, sweep: DictConfig, overrides: list[str]) -> DictConfig:
        config = OmegaConf.create({"hydra": sweep.hydra})
        config.hydra.overrides.task = list(overrides)
        if self.plan.exists():
            run = _read_plan(self.plan)[tuple(overrides)]
            config.merge_with(run.settings.config)
            config.hydra.sweep.subdir = str(run.folder.path)
        return config

    def __call__(self, config: DictConfig) -> Any:
        if self.parent:
            follow_parent(self.parent)
        overrides: Any = OmegaConf.to_container(HydraConfig.get().overrides.task)
        return self.run(overrides)

    def run_all(self, config: DictConfig, carry_on: Callable[[], bool] = lambda: True) -> None:
        """Without a launcher: do each run of the plan that is still open, while `carry_on`."""
        setup_globals()
        for run in _read_plan(self.plan).values() if self.plan.exists() else ():
            if not (self.plan.exists() and carry_on()):
                return
            if not run.settled:
                config.hydra.runtime.output_dir = str(run.folder.path)
                with patch.object(HydraConfig.instance(), "cfg", config):
                    raise_if_error(self.run(run.settings.overrides))

    def run(self, overrides: list[str]) -> dict[str, float] | OSError | None:
        """Returns the run's scores, or the error that ends the sweep."""
        with slow_imports():
            from pgnn.runs.ranks import outside_rank
            from pgnn.runs.run import attempt, run_as_rank

        raise_if_interrupted()
        if not self.plan.exists():
            return None
        run = _read_plan(self.plan)[tuple(overrides)]
        if rank := outside_rank(run.settings.config):  # One of several tasks of a Slurm job.
            run_as_rank(run, rank)
            return None
        try:
            attempt(run, self.wait)
        except OSError as error:  # Not even a failure could be written down.
            self.plan.unlink(missing_ok=True)
            return error
        config = run.settings.config  # Ranks that torchrun started cannot skip a job together.
        if (config["fail_fast"] or outside_rank(config) is not None) and run.failure is not None:
            self.plan.unlink(missing_ok=True)
        return json.loads(run.folder.result.read_bytes())["metrics"] if run.finished else None


def raise_if_error(returned: object) -> None:
    if isinstance(returned, OSError):
        raise returned


@lru_cache(maxsize=1)
def _read_plan(path: Path) -> dict[tuple[str, ...], PlannedRun]:
    runs = map(PlannedRun.from_dict, json.loads(path.read_bytes()))
    return {tuple(run.settings.overrides): run for run in runs}


class HydraCallbacks:
    """Those in `hydra.callbacks`. Launchers ask for this, and Hydra's own is not public."""

    def __init__(self, config: DictConfig) -> None:
        self._all = [instantiate(each) for each in config.hydra.callbacks.values()]

    def notify(self, event: str, **details: Any) -> None:
        for callback in self._all[:: -1 if event.endswith("_end") else 1]:
            getattr(callback, event)(**details)

    on_job_start = partialmethod(notify, "on_job_start")
    on_job_end = partialmethod(notify, "on_job_end")
