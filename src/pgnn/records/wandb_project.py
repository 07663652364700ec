"""Read the runs of a project on a W&B server."""

from collections.abc import Iterator, Mapping
from typing import Any

from pgnn.errors import InputError
from pgnn.records.record import Job, Record, UnreadableRecord
from pgnn.records.store import Damage, Entry, Failure, Finished, Runs
from pgnn.records.wandb_client import FAILURE_KEY, JOB_KEY, RECORD_KEY, import_wandb, is_logged_in


def fetch(project: str) -> Runs:
    """Read `ENTITY/PROJECT`. Runs that no pgnn job logged, summaries included, are passed over."""
    if project.count("/") != 1 or not all(project.split("/")):
        raise InputError(f"{project!r} names no W&B project; give ENTITY/PROJECT")
    wandb = import_wandb()
    try:
        if not is_logged_in():
            raise InputError("there are no W&B credentials; run `wandb login`")
        listing = wandb.Api(timeout=20).runs(project, per_page=200, lazy=False)
        found = [(f"{project}/{run.id}", run.state, run.summary_metrics) for run in listing]
    except InputError:
        raise
    except Exception as error:  # W&B's client raises many types, with no common base.
        raise InputError(
            f"W&B did not list {project} ({error}); check its name, your login and the network"
        ) from error
    return Runs.of(entry for run in found for entry in _read(*run))


def _read(name: str, state: str, summary: Mapping[str, Any]) -> Iterator[Entry]:
    if RECORD_KEY in summary:
        try:
            yield Finished(Record.from_json(summary[RECORD_KEY]), None)
            return
        except UnreadableRecord as error:
            yield Damage(name, str(error))
    if JOB_KEY in summary:
        try:
            job = Job.from_json(summary[JOB_KEY])
        except UnreadableRecord as error:
            yield Damage(name, str(error))
            return
        if FAILURE_KEY in summary or state in ("failed", "crashed", "killed"):
            yield Failure(job, str(summary.get(FAILURE_KEY, f"W&B marks it as {state}")).strip())
        else:
            yield job
