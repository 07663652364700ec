"""Search for settings with Optuna, and write the best as a recipe."""

import json
import os
import sqlite3
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from itertools import product
from statistics import fmean
from typing import Any, Literal

import optuna
from filelock import FileLock, Timeout
from joblib.externals.loky import ProcessPoolExecutor
from optuna.trial import FrozenTrial, TrialState

from pgnn.bounds import Count, Positive, Whole, checked
from pgnn.config.composer import Composer
from pgnn.config.recipes import TUNED_ON_SPARE, file_name, write_recipe
from pgnn.config.settings import Settings
from pgnn.errors import InputError
from pgnn.records.record import digest
from pgnn.runs.assembly import notices, require_device
from pgnn.runs.data import forget_datasets, load_data
from pgnn.runs.identity import Code, identify, split_hash
from pgnn.signals import follow_parent, raise_if_interrupted
from pgnn.tuning import pruning
from pgnn.tuning.scoring import Score, score_seed, spare_nodes
from pgnn.tuning.space import Space, extremes, suggest

FIRST_SEED = 2_000_000_000
"""Far from any seed that a table reports."""

COUNTED = TrialState.COMPLETE, TrialState.PRUNED

Progress = Callable[[int, float | None], None]
TrialLog = Callable[[int, dict[str, Any]], None]


@checked
@dataclass(frozen=True)
class Budget:
    """The settings of a search, which `pgnn tune --help` explains."""

    trials: Count = 50
    seeds: Count | None = None
    splits: Count = 1
    workers: Count = 1
    minutes: Positive | None = None
    score: Literal["val", "spare"] = "val"
    finalists: Whole | None = None

    @property
    def seeds_a_split(self) -> int:
        return self.seeds or (3 if self.splits == 1 else 1)


class Search:
    """One study, stored beside the recipe that it writes. Its first trial changes no setting."""

    def __init__(self, composer: Composer, start: Settings, space: Space, budget: Budget) -> None:
        self._composer, self._start, self._space, self._budget = composer, start, space, budget
        self._composing = threading.Lock()
        # Not `enqueue_trial`: on SQLite, two workers can both take a queued trial.
        self._start_taken = threading.Lock()
        self.notices: dict[str, None] = {}
        forget_datasets()
        dataset, split = load_data(start)
        require_device(start)
        self._splits = _split_choices(start, split.index, budget.splits)
        load_data(self._settings({}, 0, self._splits[-1]))
        if budget.score == "spare":
            spare_nodes(dataset, split)
        for values in [{}, *({key: x} for key, each in space.items() for x in extremes(each))]:
            for note in notices(self._settings(values), dataset, split):
                self.notices[note] = None

        self._split, code = split, Code(start.config)
        self.recipe = start.output_dir / "tuned" / start.model
        self.recipe /= file_name(start.dataset, start.objective)
        rest = (
            split.index,
            repr(space),
            budget.seeds_a_split,
            *["spare"] * (budget.score == "spare"),
        )
        rest += tuple(self._splits[1:])
        stores = [
            self.recipe.with_name(f"{self.recipe.stem}-{digest(job.config_id, *rest)}.db")
            for job in (
                identify(start, dataset, split, h) for h in (code.hash, *code.earlier_hashes)
            )
        ]
        self._store = next((path for path in stores if path.exists()), stores[0])

    def run(self, on_progress: Progress, on_trial: TrialLog) -> dict[str, Any]:
        """Do the trials that are missing, write the recipe, and return its `search` section."""
        optuna.logging.set_verbosity(optuna.logging.CRITICAL)
        self._store.parent.mkdir(parents=True, exist_ok=True)
        self._pool = ProcessPoolExecutor(
            self._budget.workers, initializer=follow_parent, initargs=(os.getpid(),)
        )
        try:
            with FileLock(self._store.with_suffix(".lock"), timeout=0):
                study = self._resume()
                self._optimise(study, on_progress, on_trial)
                return self._conclude(study)
        except Timeout as error:
            raise InputError("this search is already running; use workers=N to share it") from error
        except BrokenExecutor as error:
            raise OSError(
                "a worker died, out of memory or killed; run it again to go on"
            ) from error
        except Exception as error:
            if not (cause := _database_error(error)):
                raise
            raise OSError(
                f"cannot use {self._store} ({cause}); free some space if the disk is full, or "
                "delete that file if it is damaged"
            ) from error
        finally:
            self._pool.shutdown(kill_workers=True)

    def _resume(self) -> optuna.Study:
        # The path is kept out of the URL, in which ? and % would mean something else.
        connect = partial(sqlite3.connect, self._store, check_same_thread=False)
        storage = optuna.storages.RDBStorage("sqlite:///study", {"creator": connect})
        study = optuna.create_study(
            storage=storage, study_name="pgnn", direction="maximize", load_if_exists=True
        )
        for trial in study.get_trials(states=[TrialState.RUNNING]):
            study.tell(trial.number, state=TrialState.FAIL)
        if any("start" in trial.user_attrs for trial in study.get_trials(states=COUNTED)):
            self._start_taken.acquire()
        # Without groups, TPE models jointly only what all trials share, and the start has none.
        with warnings.catch_warnings(action="ignore"):
            study.sampler = optuna.samplers.TPESampler(
                seed=len(study.trials), multivariate=True, group=True
            )
        return study

    def _optimise(self, study: optuna.Study, on_progress: Progress, on_trial: TrialLog) -> None:
        def tell(_: Any = None, trial: FrozenTrial | None = None) -> None:
            best = max((each.value or 0 for each in _finished(study)), default=None)
            if trial:
                score = trial.value if trial.state is TrialState.COMPLETE else None
                on_trial(trial.number, trial.params | {"score": score, "best": best})
            on_progress(len(study.get_trials(deepcopy=False, states=COUNTED)), best)

        tell()
        study.optimize(
            self._evaluate,
            n_trials=max(0, self._budget.trials - len(study.get_trials(states=COUNTED))),
            timeout=self._budget.minutes and 60 * self._budget.minutes,
            n_jobs=self._budget.workers,  # These threads only wait for the pool.
            callbacks=[tell],
        )

    def _evaluate(self, trial: optuna.Trial) -> float:
        """The mean over the seeds and splits, unless the trial is pruned on the way."""
        space = self._space
        if self._start_taken.acquire(blocking=False):
            trial.set_user_attr("start", True)
            space = {}
        values = {key: suggest(trial, key, each) for key, each in space.items()}
        scores: list[float] = []
        began = time.monotonic()
        runs = [*product(range(FIRST_SEED, FIRST_SEED + self._budget.seeds_a_split), self._splits)]
        for step, run in enumerate(runs):
            bars = pruning.bars(_finished(trial.study)) if space and step == 0 else []
            score = self._score(values, *run, bars)
            trial.set_user_attr("seconds", time.monotonic() - began)
            if score.value is None:
                raise optuna.TrialPruned
            if step == 0:
                trial.set_user_attr("curve", score.curve)
                trial.set_user_attr("at_cap", score.at_cap)
            scores.append(score.value)
            trial.report(mean := fmean(scores), step)
            if step + 1 < len(runs) and pruning.trails(mean, step, _finished(trial.study)):
                raise optuna.TrialPruned
        return mean

    def _score(
        self, values: dict[str, Any], seed: int, split: str, bars: Sequence[float] = ()
    ) -> Score:
        settings, on_spare = self._settings(values, seed, split), self._budget.score == "spare"
        future = self._pool.submit(score_seed, settings, on_spare, bars)
        while not wait([future], timeout=0.2).done:
            raise_if_interrupted()
        return future.result()

    def _settings(self, values: dict[str, Any], seed: int = 0, split: str = "") -> Settings:
        arguments = [f"{key}={json.dumps(_tidy(value))}" for key, value in values.items()]
        arguments += split.split()
        with self._composing:
            return self._composer.compose([*self._start.overrides, *arguments, f"seed={seed}"])

    def _final(self, study: optuna.Study, seeds: range, trial: FrozenTrial) -> float | None:
        """A trial's mean on seeds that played no part in its being chosen. It is stored."""
        if (key := f"final {trial.number}") not in study.user_attrs:
            began = time.monotonic()
            scores: list[Any] = [
                self._score(trial.params, *run).value for run in product(seeds, self._splits)
            ]
            mean = None if None in scores else fmean(scores)
            study.set_user_attr(key, {"mean": mean, "seconds": time.monotonic() - began})
        return study.user_attrs[key]["mean"]

    def _conclude(self, study: optuna.Study) -> dict[str, Any]:
        budget, trials = self._budget, study.get_trials(states=COUNTED)
        ranked = sorted(_finished(study), key=lambda trial: -(trial.value or 0))
        start = [trial for trial in ranked if "start" in trial.user_attrs]
        seeds = range(FIRST_SEED, FIRST_SEED + budget.seeds_a_split)
        means = {trial.number: trial.value for trial in ranked}
        finalists = 3 * (budget.score == "spare") if budget.finalists is None else budget.finalists
        if finalists:
            seeds = range(seeds.stop, seeds.stop + len(seeds))
            ranked = ranked[:finalists] + [each for each in start if each not in ranked[:finalists]]
            with ThreadPoolExecutor(budget.workers) as threads:
                finals = threads.map(partial(self._final, study, seeds), ranked)
                means = {trial.number: mean for trial, mean in zip(ranked, finals, strict=True)}
        percent = {number: round(100 * x, 2) for number, x in means.items() if x is not None}
        if not percent:
            raise InputError("every trial diverged; search lower values of optimizer.lr")
        best = study.trials[max(percent, key=percent.__getitem__)]
        timed = [*(trial.user_attrs for trial in trials), *study.user_attrs.values()]
        saw_spare = budget.score == "spare" or self._start.recipe == TUNED_ON_SPARE
        summary = {
            "metric": f"{budget.score}_{self._start.metric}",
            "labels": "spare" if saw_spare else "val",
            "score": percent[best.number],
            "start_score": percent.get(start[0].number) if start else None,
            "trials": len(trials),
            "pruned": sum(trial.state is TrialState.PRUNED for trial in trials),
            "finalists": len(ranked) if finalists else 0,
            "seeds": list(seeds),
            "minutes": round(sum(each.get("seconds", 0) for each in timed) / 60, 1),
            "split": f"{self._split.kind} {self._split.index}"
            + f" to {self._split.index + budget.splits - 1}" * (budget.splits > 1),
            "split_hash": split_hash(self._split),
            "keys": list(self._space),
            "importance": _importance(study),
            "at_cap": best.user_attrs.get("at_cap", False),
        }
        config = self._settings(best.params).config
        write_recipe(self.recipe, config, f"pgnn tune {self._start}", summary)
        return summary


def _database_error(error: BaseException | None) -> sqlite3.Error | None:
    """SQLAlchemy and Optuna wrap it in errors of their own, failed assertions among them."""
    while error and not isinstance(error, sqlite3.Error):
        error = error.__cause__ or error.__context__
    return error  # type: ignore[return-value]


def _split_choices(start: Settings, first: int, count: int) -> list[str]:
    """The setting that chooses each split. The first needs none."""
    key = "index" if "index" in start.config["split"] else "seed"
    if count > 100:
        raise InputError(f"splits is {count}, but must be at most 100")
    return ["", *(f"split.{key}={first + k}" for k in range(1, count))]


def _finished(study: optuna.Study) -> list[FrozenTrial]:
    return study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])


def _importance(study: optuna.Study) -> dict[str, float]:
    """Each setting's share in what sets the best trials apart, by PED-ANOVA.

    A trial that was pruned after a seed counts, with its mean so far.
    """
    scored = optuna.create_study(direction="maximize")
    for trial in study.get_trials(states=COUNTED):
        if trial.params and trial.value is not None:
            trial.state = TrialState.COMPLETE
            scored.add_trial(trial)
    if len(scored.trials) < 10:
        return {}
    with warnings.catch_warnings(action="ignore"):
        evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25)
        shares = optuna.importance.get_param_importances(scored, evaluator=evaluator)
    return {key: round(float(share), 2) for key, share in shares.items()}


def _tidy(value: Any) -> Any:
    """Four digits are plenty, and they are what is tried as well as what is written."""
    return float(f"{value:.4g}") if isinstance(value, float) else value
