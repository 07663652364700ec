"""A search's trials, as an Optuna study in an SQLite file. More is better in every score."""

import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import optuna
from optuna.trial import FrozenTrial, TrialState

COUNTED = TrialState.COMPLETE, TrialState.PRUNED


@contextmanager
def open_study(path: Path) -> Iterator[optuna.Study]:
    """SQLAlchemy and Optuna wrap the file's errors in theirs, failed assertions among them."""
    optuna.logging.set_verbosity(optuna.logging.CRITICAL)
    # Searches run in threads, where `catch_warnings` is not safe.
    warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
    warnings.filterwarnings("ignore", "Target and region quantiles")  # From trials that all tie.
    # The path is kept out of the URL, in which ? and % would mean something else.
    connect = partial(sqlite3.connect, path, check_same_thread=False)
    try:
        storage = optuna.storages.RDBStorage("sqlite:///study", {"creator": connect})
        yield optuna.create_study(
            storage=storage, study_name="pgnn", direction="maximize", load_if_exists=True
        )
    except Exception as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, sqlite3.Error):
            cause = cause.__cause__ or cause.__context__
        if not cause:
            raise
        raise OSError(
            f"cannot use {path} ({cause}); free some space if the disk is full, or delete that "
            "file if it is damaged"
        ) from error


def resume(study: optuna.Study) -> None:
    """Queue the trials that were cut short, and the start if that is yet to come."""
    for trial in study.get_trials(states=[TrialState.RUNNING]):
        study.tell(trial.number, state=TrialState.FAIL)
        if trial.params:
            study.enqueue_trial(trial.params)
    kept = study.get_trials(states=[*COUNTED, TrialState.WAITING])
    if not any("start" in trial.user_attrs for trial in kept):
        study.enqueue_trial({}, {"start": True})
    seed = sum(trial.state is not TrialState.WAITING for trial in study.trials)
    # Without groups, TPE models jointly only what all trials share, and the start has none.
    study.sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, group=True)


def counted_trials(study: optuna.Study) -> list[FrozenTrial]:
    """Those that use up the budget: the finished, the pruned and the failed."""
    return study.get_trials(False, COUNTED)


def ranked_trials(study: optuna.Study) -> list[FrozenTrial]:
    """Those that ran to their end, with the best first."""
    finished = study.get_trials(False, [TrialState.COMPLETE])
    return sorted(finished, key=lambda trial: -(trial.value or 0))


def importance(study: optuna.Study) -> dict[str, float]:
    """Each setting's share in what sets the best trials apart, by PED-ANOVA.

    A trial that was pruned after a seed counts, with its mean so far.
    """
    scored = optuna.create_study(direction="maximize")
    scored.add_trials(
        optuna.trial.create_trial(params=t.params, distributions=t.distributions, value=t.value)
        for t in counted_trials(study)
        if t.params and t.value is not None
    )
    if len(scored.trials) < 10:
        return {}
    evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25)
    shares = optuna.importance.get_param_importances(scored, evaluator=evaluator)
    return {key: round(float(share), 2) for key, share in shares.items()}
