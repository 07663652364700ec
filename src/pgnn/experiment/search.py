"""Search for settings with Optuna, on validation data alone. No test node is ever scored here."""

import json
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, wait
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import optuna
from filelock import FileLock, Timeout
from joblib.externals.loky import ProcessPoolExecutor
from optuna.distributions import CategoricalDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState

from pgnn.errors import InputError
from pgnn.experiment import build
from pgnn.experiment.composer import Composer
from pgnn.experiment.identity import digest, identify
from pgnn.experiment.recipes import file_name, write_recipe
from pgnn.experiment.signals import follow_parent, raise_if_interrupted
from pgnn.experiment.space import Space, extremes
from pgnn.experiment.spec import Spec
from pgnn.experiment.trial import Trial
from pgnn.training.classifier import Diverged
from pgnn.training.runtime import reuse_freed_memory

FIRST_SEED = 2_000_000_000
"""Far from any seed that a table reports."""

COUNTED = TrialState.COMPLETE, TrialState.PRUNED


@dataclass(frozen=True)
class Budget:
    """`trials` counts those of earlier calls too. No trial starts after `minutes` of this call."""

    trials: int
    seeds: int
    workers: int
    minutes: float | None


def validation_score(spec: Spec, parent: int) -> float | None:
    """Runs in a worker. None means that training diverged."""
    follow_parent(parent)
    reuse_freed_memory()
    build.allow_imports(spec.import_paths)
    try:
        with Trial.open(spec, build.load_dataset(spec.config["dataset"])) as trial:
            return trial.fit().metrics[f"val_{spec.metric}"]
    except Diverged:
        return None


class Search:
    """One study, stored beside the recipe that it writes. Its first trial changes no setting."""

    def __init__(self, composer: Composer, start: Spec, space: Space, budget: Budget) -> None:
        self._composer, self._start, self._space, self._budget = composer, start, space, budget
        self._composing = threading.Lock()
        # Not `enqueue_trial`: on SQLite, two workers can both take a queued trial.
        self._start_taken = threading.Lock()
        build.allow_imports(start.import_paths)
        dataset = build.load_dataset(start.config["dataset"])
        for key, distribution in space.items():
            for value in extremes(distribution):
                self._spec({key: value})
        with Trial.open(start, dataset):
            pass
        self._job = identify(start, dataset, build.choose_split(start, dataset), "")
        name = file_name(start.dataset, start.objective)
        self.recipe = start.output_dir / "tuned" / start.model / name
        study = digest(self._job.config_id, self._job.split_index, repr(space), budget.seeds)
        self._store = self.recipe.with_name(f"{self.recipe.stem}-{study}.db")

    def run(self, on_progress: Callable[[int, float | None], None]) -> dict[str, Any]:
        """Do the trials that are missing, write the recipe, and return its `search` section."""
        optuna.logging.set_verbosity(optuna.logging.CRITICAL)
        self._store.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._store.with_suffix(".lock"), timeout=0):
                study = self._resume()
                self._optimise(study, on_progress)
                return self._write_recipe(study)
        except Timeout as error:
            raise InputError("this search is already running; use workers=N to share it") from error

    def _resume(self) -> optuna.Study:
        study = optuna.create_study(
            storage=f"sqlite:///{self._store}",
            study_name="pgnn",
            direction="maximize",
            pruner=optuna.pruners.MedianPruner(n_startup_trials=3),
            load_if_exists=True,
        )
        for trial in study.get_trials(states=[TrialState.RUNNING]):
            study.tell(trial.number, state=TrialState.FAIL)
        if any("start" in trial.user_attrs for trial in study.get_trials(states=COUNTED)):
            self._start_taken.acquire()
        study.sampler = optuna.samplers.TPESampler(seed=len(study.trials))
        return study

    def _optimise(
        self, study: optuna.Study, on_progress: Callable[[int, float | None], None]
    ) -> None:
        def tell(*_: Any) -> None:
            done = study.get_trials(deepcopy=False, states=COUNTED)
            on_progress(len(done), getattr(_best(done), "value", None))

        budget, pool = self._budget, ProcessPoolExecutor(self._budget.workers)
        tell()
        try:
            study.optimize(
                lambda trial: self._evaluate(trial, pool),
                n_trials=max(0, budget.trials - len(study.get_trials(states=COUNTED))),
                timeout=budget.minutes and 60 * budget.minutes,
                n_jobs=budget.workers,  # These threads only wait for the pool.
                callbacks=[tell],
            )
        finally:
            pool.shutdown(kill_workers=True)

    def _evaluate(self, trial: optuna.Trial, pool: Executor) -> float:
        """The mean over the seeds. After each seed, a trial that trails the median is pruned."""
        space = self._space
        if self._start_taken.acquire(blocking=False):
            trial.set_user_attr("start", True)
            space = {}
        spec = self._spec({key: _suggest(trial, key, each) for key, each in space.items()})
        scores: list[float] = []
        began = time.monotonic()
        for step in range(self._budget.seeds):
            seeded = replace(spec, config=spec.config | {"seed": FIRST_SEED + step})
            future = pool.submit(validation_score, seeded, os.getpid())
            while not wait([future], timeout=0.2).done:
                raise_if_interrupted()
            trial.set_user_attr("seconds", time.monotonic() - began)
            if (score := future.result()) is None:
                raise optuna.TrialPruned
            scores.append(score)
            trial.report(fmean(scores), step)
            if len(scores) < self._budget.seeds and trial.should_prune():
                raise optuna.TrialPruned
        return fmean(scores)

    def _spec(self, settings: dict[str, Any]) -> Spec:
        arguments = [f"{key}={json.dumps(_tidy(value))}" for key, value in settings.items()]
        with self._composing:
            return self._composer.compose([*self._start.overrides, *arguments])

    def _write_recipe(self, study: optuna.Study) -> dict[str, Any]:
        trials = study.get_trials(states=COUNTED)
        best = _best(trials)
        if best is None or best.value is None:
            raise InputError("every trial diverged; search lower values of optimizer.lr")
        (start,) = (trial for trial in trials if "start" in trial.user_attrs)
        summary = {
            "metric": f"val_{self._start.metric}",
            "score": round(100 * best.value, 2),
            "start_score": round(100 * start.value, 2) if _best([start]) and start.value else None,
            "trials": len(trials),
            "pruned": sum(trial.state is TrialState.PRUNED for trial in trials),
            "seeds": [FIRST_SEED + step for step in range(self._budget.seeds)],
            "minutes": round(sum(trial.user_attrs.get("seconds", 0) for trial in trials) / 60, 1),
            "split": f"{self._job.split} {self._job.split_index}",
            "keys": list(self._space),
        }
        source = f"pgnn tune {self._start}"
        write_recipe(self.recipe, self._spec(best.params).config, source, summary)
        return summary


def _best(trials: Sequence[FrozenTrial]) -> FrozenTrial | None:
    complete = [trial for trial in trials if trial.state is TrialState.COMPLETE]
    return max(complete, key=lambda trial: trial.value or 0, default=None)


def _suggest(trial: optuna.Trial, key: str, among: Any) -> Any:
    if isinstance(among, CategoricalDistribution):
        return trial.suggest_categorical(key, among.choices)
    suggest: Any = trial.suggest_int if isinstance(among, IntDistribution) else trial.suggest_float
    return suggest(key, among.low, among.high, step=among.step, log=among.log)


def _tidy(value: Any) -> Any:
    """Four digits are plenty, and they are what is tried as well as what is written."""
    return float(f"{value:.4g}") if isinstance(value, float) else value
