"""Run one task: train, score the test set once, and write the files, the record last."""

import gc
import os
import platform
import sys
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from typing import TextIO

import torch
from filelock import FileLock, Timeout

import pgnn
from pgnn.atomic import write_text
from pgnn.errors import InputError
from pgnn.experiment import build
from pgnn.experiment.identity import identify
from pgnn.experiment.saved import SavedModel
from pgnn.experiment.signals import raise_if_interrupted
from pgnn.experiment.task import Task
from pgnn.experiment.trial import Trial
from pgnn.records.loggers import RunLog
from pgnn.records.record import Record
from pgnn.training.runtime import reuse_freed_memory


def run_task(task: Task, wait: bool) -> None:
    """Finish the task or record why it failed. If another sweep is at it, wait or pass it by."""
    with suppress(Timeout), FileLock(task.folder.path / ".lock", timeout=-1 if wait else 0):
        if not task.settled:
            with task.folder.log.open("w", encoding="utf-8", buffering=1) as log:
                _attempt(task, log)
    gc.collect()  # A Trainer is full of cycles, and holds on to the model.


def _attempt(task: Task, log: TextIO) -> None:
    print(f"{_now()} started {task.spec}", file=log)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print("warning:", message, file=log)
            with build.build("logger", task.spec.config["logger"]).open(
                task.job, task.folder
            ) as to:
                record = _train(task, to)
    except (Exception, SystemExit) as error:
        raise_if_interrupted()
        if isinstance(error, SystemExit) and "SUBMITIT_EXECUTOR" in os.environ:
            raise  # The job was requeued, and will start again.
        traceback.print_exc(file=log)
        write_text(task.folder.failure, f"{type(error).__name__}: {error}\n")
    else:
        print(f"{_now()} finished after {record.epochs} epochs: {record.metrics}", file=log)


def _train(task: Task, log: RunLog) -> Record:
    spec, job, folder = task.spec, task.job, task.folder
    build.allow_imports(spec.import_paths)
    dataset = build.load_dataset(spec.config["dataset"])
    now = identify(spec, dataset, build.choose_split(spec, dataset), job.command)
    if now.run_id != job.run_id:
        raise InputError(
            "the code, the data or the kind of device differs from where the sweep was planned; "
            "run the command again, with trainer=cpu or trainer=gpu on a cluster"
        )
    if spec.config["fast"]:
        reuse_freed_memory()

    def report(row: Mapping[str, float]) -> None:
        raise_if_interrupted()
        log.epoch(row)

    with Trial.open(spec, dataset) as trial:
        fit = trial.fit(report)
        metrics = fit.metrics | trial.test(fit)
    record = Record(
        **vars(job),
        metrics=metrics,
        epochs=len(fit.history),
        best_epoch=fit.best_epoch,
        fit_seconds=round(fit.seconds, 3),
        versions=_versions(),
        device=_describe(fit.logits.device),
        finished_at=_now(),
    )
    SavedModel(
        config=job.config,
        sizes=build.sizes_of(dataset),
        weights={name: value.cpu() for name, value in trial.model.state_dict().items()},
        classes=list(dataset.classes),
        encoding=dataset.encoding,
        import_paths=spec.import_paths,
    ).save(folder.weights)
    folder.write_history(fit.history)
    write_text(folder.result, record.to_json())
    log.result(record)
    return record


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@cache
def _versions() -> dict[str, str]:
    libraries = "torch", "pytorch-lightning", "torch-geometric", "numba", "numpy", "hydra-core"
    own = {"pgnn": pgnn.__version__, "python": sys.version.split()[0]}
    return own | {name: metadata.version(name) for name in libraries}


def _describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"cuda ({torch.cuda.get_device_name(device)})"
    return f"cpu ({platform.machine()}, {torch.backends.cpu.get_cpu_capability()})"
