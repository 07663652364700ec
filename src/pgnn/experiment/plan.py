"""Check every job of a sweep, and find which are still to do, before any of them trains."""

import json
import sys
from collections.abc import Sequence
from functools import cache

import torch

from pgnn.atomic import write_text
from pgnn.datasets import require_memory
from pgnn.errors import InputError
from pgnn.experiment import build
from pgnn.experiment.identity import identify
from pgnn.experiment.memory import estimate_bytes
from pgnn.experiment.spec import Spec
from pgnn.experiment.task import Task, time_stamp
from pgnn.experiment.trial import Trial
from pgnn.records.folder import RunFolder
from pgnn.records.record import Record, UnreadableRecord


def plan(specs: Sequence[Spec], command: str, runs_here: bool) -> list[Task]:
    """The distinct jobs. Nothing is written unless all of them pass their checks."""
    tasks: dict[str, Task] = {}
    checked = set()
    say = cache(lambda note: note and print(note, file=sys.stderr))  # Each note once.
    for spec in sorted(specs, key=lambda spec: json.dumps(spec.config["dataset"])):
        build.allow_imports(spec.import_paths)
        dataset = build.load_dataset(spec.config["dataset"])
        say("\n".join(dataset.notes))
        job = identify(spec, dataset, build.choose_split(spec, dataset), command)
        if spec.tuned_on not in (None, f"{job.split} {job.split_index}"):
            say(
                f"warning: the recipe of {job.model} on {job.dataset} was tuned on split "
                f"{spec.tuned_on}, whose validation nodes may be test nodes in other splits"
            )
        folder = RunFolder.of(job, spec.output_dir)
        replace = spec.config["force"] or not _is_readable(folder)
        stale = time_stamp(folder.result) if replace else None
        task = tasks[job.run_id] = Task(spec, job, stale, estimate_bytes(spec, dataset))
        if not task.finished and job.config_id not in checked:
            checked.add(job.config_id)
            say(_rehearse(task, runs_here))
    for task in tasks.values():
        if not task.finished:
            write_text(task.folder.job, task.job.to_json())
            task.folder.failure.unlink(missing_ok=True)
    order = {id(spec): position for position, spec in enumerate(specs)}
    return sorted(tasks.values(), key=lambda task: order[id(task.spec)])


def _is_readable(folder: RunFolder) -> bool:
    try:
        Record.from_json(folder.result.read_bytes())
    except FileNotFoundError:
        return False
    except UnreadableRecord as error:
        print(f"{folder.result} cannot be read ({error}), so it is run again", file=sys.stderr)
        return False
    return True


def _rehearse(task: Task, runs_here: bool) -> str:
    """Build all that the job will. A model that crashes is left to fail as a job, with its log.

    Returns a note for the user, if there is one.
    """
    spec = task.spec
    if runs_here:
        require_memory(f"Training {spec.model} on {spec.dataset}", task.memory)
        build.device_for(spec.config["trainer"]["accelerator"])
    build.build("logger", spec.config["logger"])
    try:
        with Trial.open(
            spec, build.load_dataset(spec.config["dataset"]), torch.device("cpu")
        ) as trial:
            return f"warning: {spec.model} takes no edge_weight" * trial.ignores_weights
    except InputError as error:
        raise InputError(f"model={spec.model} on {spec.dataset}: {error}") from error
    except Exception:
        return ""
