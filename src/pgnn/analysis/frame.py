"""Runs as a DataFrame, one row a run, with scores in percent."""

import logging
import os
import re
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from pgnn.analysis.labels import Configuration, label
from pgnn.records.record import Job, Record, flatten
from pgnn.records.store import Runs, scan

# What a table's rows and columns stand for. Together they identify one configuration.
METHOD = ["model", "objective", "recipe", "variant"]
TASK = ["dataset", "split", "task", "metric"]

METRIC_NAMES = {
    "acc": "accuracy",
    "macro_f1": "macro-F1",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "balanced_acc": "balanced accuracy",
}
SCORES = [f"{part}_{metric}" for metric in METRIC_NAMES for part in ("val", "test")]
NAMES = ["model", "dataset", "objective", "recipe", "variant", "split", "task", "metric"]


def run_columns(scores: Sequence[str]) -> list[str]:
    """The columns of a per-run table that has these scores."""
    return [*NAMES, "config_id", "split_index", "seed", *scores, "epochs", "fit_seconds", "run_dir"]


COLUMNS = run_columns(SCORES)

# The paper's order, which other names follow.
_FIRST = {
    "model": ["cheb", "gcn", "gat", "jknet", "appnp", "gcnii", "pgnn"],
    "dataset": ["cora", "citeseer", "pubmed"],
    "objective": ["supervised"],
    "split": ["public"],
}


def load_runs(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read the finished runs under a folder, one row a run.

    The columns are those of `pgnn table --per-run`, then `run_id`, `best_epoch` and each setting
    under its dotted key, such as `model.dropout`. Scores are in percent. A damaged record is
    skipped with a warning.
    """
    return details(scan(path))


def details(runs: Runs) -> pd.DataFrame:
    """What `load_runs` gives, for runs that have been found already."""
    for damage in runs.damaged:
        logging.getLogger(__name__).warning("%s", damage)
    frame = finished(run_frame(runs))
    records = {run.record.run_id: run.record for run in runs.finished}
    settings = pd.DataFrame(
        {"best_epoch": records[run_id].best_epoch, **flatten(records[run_id].config)}
        for run_id in frame["run_id"]
    )
    return frame.join(settings.drop(columns=frame.columns, errors="ignore"))


def run_frame(runs: Runs) -> pd.DataFrame:
    """One row for every planned run. One that has not finished has no scores."""
    jobs: list[tuple[Job, str]] = [
        *((run.record, str(run.folder.path) if run.folder else "") for run in runs.finished),
        *((failure.job, "") for failure in runs.failed),
        *((job, "") for job in runs.pending),
    ]
    configs = label(job for job, _ in jobs)
    rows = [_row(job, configs[job.config_id]) | {"run_dir": folder} for job, folder in jobs]
    scores = score_columns({name for row in rows for name in row})
    frame = pd.DataFrame(rows, columns=[*run_columns(scores), "run_id"])
    return in_order(frame.astype(dict.fromkeys([*scores, "fit_seconds"], float)))


def score_columns(names: Collection[str]) -> list[str]:
    """`SCORES`, then each other pair of a `val_X` and a `test_X` among the names."""
    tested = sorted(name.removeprefix("test_") for name in names if name.startswith("test_"))
    own = [metric for metric in tested if metric not in METRIC_NAMES and f"val_{metric}" in names]
    return SCORES + [f"{part}_{metric}" for metric in own for part in ("val", "test")]


def finished(frame: pd.DataFrame) -> pd.DataFrame:
    """The runs that have scores, without the scores that none of them has."""
    done = frame[frame["test_acc"].notna()].reset_index(drop=True).astype({"epochs": int})
    optional = score_columns(done.columns)[2:]
    return done.drop(columns=[name for name in optional if done[name].isna().all()])


def per_run(frame: pd.DataFrame) -> pd.DataFrame:
    """What `pgnn table --per-run` lists."""
    return finished(frame).drop(columns="run_id", errors="ignore")


def headline(frame: pd.DataFrame, part: str) -> pd.Series:
    """Each run's `val` or `test` score in the metric that its dataset declares."""
    scores = pd.Series(float("nan"), index=frame.index)
    for metric in frame["metric"].unique():
        scores = scores.mask(frame["metric"] == metric, frame[f"{part}_{metric}"])
    return scores


def scores_by_config(frame: pd.DataFrame) -> dict[str, pd.Series]:
    """The test scores of each configuration that has any, indexed by split."""
    scored = frame.assign(score=headline(frame, "test")).dropna(subset="score")
    return dict(iter(scored.set_index("split_index").groupby("config_id")["score"]))


def in_order(
    frame: pd.DataFrame, by: Sequence[str] = (*METHOD, *TASK, "split_index", "seed")
) -> pd.DataFrame:
    """Sort as the paper does, and then by name, with `layers=8` before `layers=16`."""

    def rank(column: pd.Series) -> pd.Series:
        first = _FIRST.get(str(column.name), [])
        rest = sorted(set(column.unique()) - set(first), key=_natural)
        return column.map({value: place for place, value in enumerate(first + rest)})

    return frame.sort_values(list(by), key=rank).reset_index(drop=True)


def by_task(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of an aggregated table for each of its tasks, in order."""
    ordered = in_order(table.reset_index(), TASK + METHOD).set_index("config_id")
    return [rows for _, rows in ordered.groupby(TASK, sort=False)]


def _natural(value: Any) -> tuple[list[Any], str]:
    pieces = re.split(r"(\d+(?:\.\d+)?(?:e-\d+)?)", str(value))
    return [float(piece) if i % 2 else piece for i, piece in enumerate(pieces)], str(value)


def _row(job: Job, config: Configuration) -> dict[str, Any]:
    row: dict[str, Any] = {"variant": config.variant, "task": config.task}
    row |= {name: getattr(config.job, name) for name in NAMES if name not in row}
    row |= {name: getattr(job, name) for name in ("config_id", "split_index", "seed", "run_id")}
    row |= dict.fromkeys([f"val_{job.metric}", f"test_{job.metric}"])
    if isinstance(job, Record):
        scores = [name for name in score_columns(job.metrics) if name in job.metrics]
        # Rounded here, so that a table from the per-run CSV equals one from the records.
        row |= {name: round(100 * job.metrics[name], 4) for name in scores}
        row |= {"epochs": job.epochs, "fit_seconds": round(job.fit_seconds, 3)}
    return row
