"""Search for settings with Optuna, and write the best as a recipe."""

import json
import shutil
import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import optuna
from filelock import FileLock, Timeout
from optuna.trial import FrozenTrial, TrialState
from tqdm import tqdm

from pgnn.atomic import write_text
from pgnn.bounds import Count, Positive, Whole, checked
from pgnn.config.recipes import TUNED_ON_SPARE, file_name, write_recipe
from pgnn.config.spec import RunSpec
from pgnn.digest import digest, file_digest
from pgnn.errors import InputError
from pgnn.records.folder import RunFolder
from pgnn.runs.planned import PlannedRun, Trial
from pgnn.sweeps.executor import WorkerDied
from pgnn.sweeps.launch import Launcher
from pgnn.sweeps.progress import wandb_logger
from pgnn.sweeps.pruning import bars, is_below_median
from pgnn.sweeps.space import Space, described, extremes
from pgnn.sweeps.study import counted_trials, importance, open_study, ranked_trials, resume

FIRST_SEED = 2_000_000_000
"""Far from any seed that a table reports."""

_lock = threading.Lock()
"""Neither the composer nor a study's queue of trials can serve two threads at once."""


@checked
@dataclass(frozen=True)
class Budget:
    """The settings of a search, which `pgnn tune --help` explains."""

    trials: Count = 50
    seeds: Count | None = None
    splits: Count = 1
    workers: Count | None = None
    minutes: Positive | None = None
    score: Literal["val", "spare"] = "val"
    finalists: Whole | None = None

    def __post_init__(self) -> None:
        if self.splits > 100:
            raise InputError(f"splits is {self.splits}, but must be at most 100")


class Search:
    """One study, stored beside the recipe that it writes. Its first trial changes no setting.

    Making one checks it, and writes nothing.

    Attributes:
        repeats: The seed of each of a trial's runs, and the argument that chooses its split.
        found: The recipe that this study found.
        recipe: The one that `recipe=tuned` takes, which `adopt` replaces with it.
    """

    def __init__(self, launcher: Launcher, start: RunSpec, space: Space, budget: Budget) -> None:
        self._launcher, self.space, self.budget = launcher, space, budget
        (self.start,) = launcher.plan([start.changed(force=True)])
        first = self.start.job.split_index
        key = "index" if "index" in start.config["split"] else "seed"
        further = [f"split.{key}={first + k}" for k in range(1, budget.splits)]
        self._seeds = range(FIRST_SEED, FIRST_SEED + (budget.seeds or (1 if further else 3)))
        self.repeats = list(product(self._seeds, ["", *further]))

        ends = [self._spec({key: x}) for key, each in space.items() for x in extremes(each)]
        on_spare = budget.score == "spare"
        check = partial(launcher.executor.call, start.own_code, "pgnn.runs.trial:check_search")
        try:
            last_split = self._spec({}, *self.repeats[-1])
            ids, self._split_hash = check(self.start, [last_split, *ends], on_spare)
        except WorkerDied:  # The trials that have that value will fail alone.
            ids, self._split_hash = check(self.start, [], on_spare)

        folder = start.output_dir / "tuned" / start.model
        self.recipe = folder / file_name(start.dataset, start.objective)
        terms = first, repr(space), len(self._seeds), *(["spare"] if on_spare else []), *further
        stores = [folder / f"{self.recipe.stem}-{digest(each, *terms)}.db" for each in ids]
        self._store = next((path for path in stores if path.exists()), stores[0])
        self.found, self._runs = self._store.with_suffix(".yaml"), self._store.with_suffix("")

    def run(self, line: tqdm, workers: int) -> dict[str, Any]:
        """Do the trials that are missing, write the recipe, and return its `search` section."""
        lock = FileLock(self._store.with_suffix(".lock"), timeout=0)
        try:
            with lock, open_study(self._store) as self._study:
                resume(self._study)
                self._earlier_recipe = self.found.read_bytes() if self.found.exists() else None
                self._optimise(line, workers)
                return self._conclude(workers)
        except Timeout as error:
            raise InputError("this search is already running; use workers=N to share it") from error

    def adopt(self) -> Path | None:
        """Make the recipe the one that `recipe=tuned` finds. Returns where any other is kept."""
        ours, kept = self.found.read_bytes(), None
        theirs = self.recipe.read_bytes() if self.recipe.exists() else ours
        if theirs not in (ours, self._earlier_recipe):
            copies = self.recipe.parent.glob(f"{self.recipe.stem}-*.yaml")
            new = self.recipe.with_stem(f"{self.recipe.stem}-{file_digest(self.recipe)}")
            kept = self.recipe.replace(next((c for c in copies if c.read_bytes() == theirs), new))
        write_text(self.recipe, ours.decode())
        return kept

    def trials_done(self) -> int:
        if not self._store.exists():
            return 0
        with open_study(self._store) as study:
            return len(counted_trials(study))

    def is_finished(self) -> bool:
        return self.trials_done() >= self.budget.trials and self.found.exists()

    def _optimise(self, line: tqdm, workers: int) -> None:
        study, minutes, began = self._study, self.budget.minutes, time.monotonic()

        def do_trial(number: int) -> None:
            if number and minutes and time.monotonic() > began + 60 * minutes:
                return
            with _lock:
                queued = study.get_trials(False, [TrialState.WAITING])
                trial = study.ask({} if queued and "start" in queued[0].user_attrs else self.space)
            score = self._evaluate(trial)
            with _lock:
                study.tell(trial, score, TrialState.PRUNED if score is None else None)
                best = max((each.value or 0 for each in ranked_trials(study)), default=None)
                log(trial.number, trial.params | {"score": score, "best": best})
                if best is not None and not self._launcher.is_multirun:
                    line.set_postfix_str(f"best {self._shown(best)}", refresh=False)
                line.update()

        with self._trial_log() as log:
            missing = range(self.budget.trials - len(counted_trials(study)))
            self._launcher.executor.map(do_trial, missing, workers)

    def _trial_log(self) -> Any:
        """Gives the function that logs a trial's number and row to W&B."""
        spec = self.start.spec
        if not (logger := wandb_logger(spec)):
            return nullcontext(lambda *_: None)
        config = {part: {"name": getattr(spec, part)} for part in ("model", "dataset", "objective")}
        name = f"search-{spec.model}-{spec.dataset}"
        return logger.search(spec.output_dir, name, config | {"search": asdict(self.budget)})

    def _evaluate(self, trial: optuna.Trial) -> float | None:
        """The mean over the seeds and splits, unless the trial fails or is pruned on the way."""
        scores: list[float] = []
        began, is_fraction = time.monotonic(), self.start.job.definition().unit == "fraction"
        for step, repeat in enumerate(self.repeats):
            is_watched = trial.params and step == 0
            least = bars(ranked_trials(self._study), is_fraction) if is_watched else []
            score = self._score(trial.params, *repeat, least)
            trial.set_user_attr("seconds", time.monotonic() - began)
            for key in score.keys() - {"value"} if step == 0 or "failure" in score else ():
                trial.set_user_attr(key, score[key])
            if score["value"] is None:
                return None
            scores.append(score["value"])
            trial.report(mean := fmean(scores), step)
            is_last = step + 1 == len(self.repeats)
            if not is_last and is_below_median(mean, step, ranked_trials(self._study)):
                return None
        return mean

    def _score(
        self, values: dict[str, Any], seed: int, split: str, bars: Sequence[float] = ()
    ) -> dict[str, Any]:
        """Launch one run. Its folder stays until the search ends, and for good if it fails."""
        try:
            spec = self._spec(values, seed, split)
        except InputError as error:
            return {"value": None, "failure": str(error)}
        folder = RunFolder(self._runs / f"seed{seed}-{digest(values, split)}")
        trial = Trial(self.budget.score == "spare", bars)
        run = PlannedRun(spec, self.start.job, folder, memory=self.start.memory, trial=trial)
        folder.path.mkdir(parents=True, exist_ok=True)
        folder.failure.unlink(missing_ok=True)
        self._launcher.run([run])
        if run.finished:
            return json.loads(run.result.read_bytes())
        is_own_failure = run.failure is not None and not run.failure.startswith("PlanOutdated")
        if spec.config["fail_fast"] or not is_own_failure:
            raise OSError(run.describe_failure())
        self._launcher.say(run.describe_failure())
        return {"value": None, "failure": run.failure}

    def _spec(self, values: dict[str, Any], seed: int = 0, split: str = "") -> RunSpec:
        """Four digits of a value are plenty. They are what is tried as well as what is written."""
        start = self.start.spec
        tidy = {key: float(f"{x:.4g}") if type(x) is float else x for key, x in values.items()}
        arguments = [*(f"{key}={json.dumps(x)}" for key, x in tidy.items()), *split.split()]
        with _lock:
            spec = self._launcher.composer.compose([*start.overrides, *arguments, f"seed={seed}"])
        return spec.changed(loader=start.config["loader"])

    def _final(self, trial: FrozenTrial) -> float | None:
        """A trial's mean on the next seeds, which had no part in its being chosen. It is stored."""
        if (key := f"final {trial.number}") not in self._study.user_attrs:
            began = time.monotonic()
            fresh = [(seed + len(self._seeds), split) for seed, split in self.repeats]
            scores = [self._score(trial.params, *repeat)["value"] for repeat in fresh]
            mean = None if None in scores else fmean(scores)
            self._study.set_user_attr(key, {"mean": mean, "seconds": time.monotonic() - began})
        return self._study.user_attrs[key]["mean"]

    def _conclude(self, workers: int) -> dict[str, Any]:
        budget, job, ranked = self.budget, self.start.job, ranked_trials(self._study)
        start = [trial for trial in ranked if "start" in trial.user_attrs]
        seeds, values = list(self._seeds), [trial.value for trial in ranked]
        by_default = 3 if budget.score == "spare" else 0
        if finalists := by_default if budget.finalists is None else budget.finalists:
            seeds = [seed + len(seeds) for seed in seeds]
            ranked = ranked[:finalists] + [each for each in start if each not in ranked[:finalists]]
            values = self._launcher.executor.map(self._final, ranked, workers)
        pairs = zip(ranked, values, strict=True)
        means = {trial.number: float(f"{x:.6g}") for trial, x in pairs if x is not None}
        if not means:
            raise OSError(
                f"every trial of {job.model} on {job.dataset} failed or diverged. "
                f"Their logs are in {self._runs}"
            )
        best = self._study.trials[max(means, key=means.__getitem__)]
        trials = counted_trials(self._study)
        timed = [*(trial.user_attrs for trial in trials), *self._study.user_attrs.values()]
        earlier, last = self.start.spec.search, job.split_index + budget.splits - 1
        indices = f"{job.split_index} to {last}" if budget.splits > 1 else job.split_index
        summary = {
            "metric": f"{budget.score}_{job.metric}",
            "labels": "spare" if budget.score == "spare" or job.recipe == TUNED_ON_SPARE else "val",
            "score": self._shown(means[best.number]),
            "start_score": self._shown(means.get(start[0].number)) if start else None,
            "trials": len(trials),
            "pruned": sum(trial.state is TrialState.PRUNED for trial in trials),
            "failed": sum("failure" in trial.user_attrs for trial in trials),
            "finalists": len(ranked) if finalists else 0,
            "seeds": seeds,
            "minutes": round(sum(each.get("seconds", 0) for each in timed) / 60, 1),
            "split": f"{job.split} {indices}",
            "split_hash": self._split_hash,
            "inherited": [
                {key: each[key] for key in ("split", "split_hash", "datasets") if key in each}
                for each in (earlier, *earlier.get("inherited", ()))
                if each.get("split")
            ],
            "keys": list(self.space),
            "space": described(self.space),
            "importance": importance(self._study),
            "at_cap": best.user_attrs.get("at_cap", False),
        }
        config, source = self._spec(best.params).config, f"pgnn tune {self.start.spec}"
        write_recipe(self.found, config, source, summary)
        for score in self._runs.glob("*/score.json"):
            shutil.rmtree(score.parent)
        with suppress(OSError):
            self._runs.rmdir()
        return summary

    def _shown(self, value: float | None) -> float | None:
        """A trial's value as a table would show the score."""
        definition = self.start.job.definition()
        if value is None:
            return None
        return float(f"{definition.shown(value if definition.higher_is_better else -value):.4g}")
