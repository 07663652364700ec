"""One run, from top to bottom. `attempt` guards it with a lock and a log."""

import gc
import os
import platform
import sys
import traceback
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from importlib import metadata

import torch
from filelock import FileLock, Timeout

import pgnn
from pgnn.atomic import write_text
from pgnn.config.build import allow_imports
from pgnn.errors import InputError
from pgnn.records.breakdown import Breakdown
from pgnn.records.loggers import Logger, RunLog
from pgnn.records.record import Record
from pgnn.runs.assembly import build_model, build_training, sizes_of
from pgnn.runs.data import as_model_sees, load_data
from pgnn.runs.identity import Code, identify
from pgnn.runs.loggers import build_logger
from pgnn.runs.planned import PlannedRun
from pgnn.runs.pulse import pulsing
from pgnn.runs.ranks import on_each_rank, outside_rank, processes_of
from pgnn.runs.saved import SavedModel
from pgnn.signals import raise_if_interrupted
from pgnn.training.metrics import test_scores
from pgnn.training.resume import Saver
from pgnn.training.runtime import reuse_freed_memory, runtime


def run(planned: PlannedRun, log: RunLog, rank: int = 0) -> None:
    settings, job, folder = planned.settings, planned.job, planned.folder
    config = settings.config

    # Data
    dataset, split = load_data(settings)
    is_same = identify(settings, dataset, split, job.code_hash).run_id == job.run_id
    if not (is_same and Code(config).matches(job.code_hash)):
        raise InputError(
            "the code, the data or the kind of device differs from where the sweep was planned; "
            "run the command again, with trainer=cpu or trainer=gpu on a cluster"
        )
    given_edges, dataset = dataset.edges, as_model_sees(dataset, config)

    with runtime(job.seed, config["threads"], config["fast"]):
        # Model
        model = build_model(config, sizes_of(dataset))

        # Fit. It is given the labels of the training and the validation nodes, and no others.
        training = build_training(settings, model, dataset, split, folder.path, log.for_trainer)
        with pulsing(folder, log.epoch) as report:
            training.fit(report, Saver(folder.state, config.get("save_every", 120)))
        if rank:  # With trainer=ddp, the first process does the rest.
            return

        # Test, once, on the weights that validation selected.
        scores = test_scores(training.logits, dataset.labels, split.test, training.metric)
        predicted = training.logits.argmax(dim=1).cpu().numpy()
        breakdown = Breakdown.of(
            predicted, dataset.labels, split.test, given_edges, dataset.classes
        )

    # Record. It is written last, so a run that has one is whole.
    weights_hash = SavedModel(
        config=job.config,
        sizes=sizes_of(dataset),
        weights={name: value.cpu() for name, value in model.state_dict().items()},
        classes=list(dataset.classes),
        encoding=dataset.saved_encoding,
        import_paths=settings.import_paths,
        decision=vars(training.decision),
    ).save(folder.weights)
    record = Record(
        **vars(job),
        metrics=training.scores | scores,
        epochs=len(training.history),
        best_epoch=training.best_epoch,
        fit_seconds=round(training.seconds, 3),
        versions=_versions(),
        device=_describe(training.logits.device),
        finished_at=_now(),
        weights_hash=weights_hash,
    )
    folder.write_history(training.history)
    write_text(folder.breakdown, breakdown.to_json())
    write_text(folder.result, record.to_json())
    folder.state.unlink(missing_ok=True)
    log.result(record)


def run_as_rank(planned: PlannedRun, rank: int) -> None:
    """The run, with its logger. It has several ranks only with trainer=ddp."""
    config, folder = planned.settings.config, planned.folder
    if config["fast"]:
        reuse_freed_memory()
    allow_imports(planned.settings.import_paths)
    logger = Logger() if rank else build_logger(config["logger"], folder.path)
    with logger.open(planned.job, folder) as log:
        run(planned, log, rank)


def attempt(planned: PlannedRun, wait: bool) -> None:
    """Finish the run or record why it failed. If another sweep is at it, wait or pass it by."""
    folder, config = planned.folder, planned.settings.config
    with suppress(Timeout), FileLock(folder.path / ".lock", timeout=-1 if wait else 0):
        if planned.settled:
            return
        with folder.log.open("w", encoding="utf-8", buffering=1) as file, warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print("warning:", message, file=file)
            print(f"{_now()} started {planned.settings}", file=file)
            try:
                if (count := processes_of(config)) and outside_rank(config) is None:
                    on_each_rank(partial(run_as_rank, planned), count)
                else:
                    run_as_rank(planned, 0)
            except (Exception, SystemExit) as error:
                raise_if_interrupted()
                if isinstance(error, SystemExit) and "SUBMITIT_EXECUTOR" in os.environ:
                    raise  # The job was requeued, and will start again.
                traceback.print_exc(file=file)
                write_text(folder.failure, f"{type(error).__name__}: {error}\n")
            else:
                record = Record.from_json(folder.result.read_bytes())
                print(f"{_now()} finished: {record.epochs} epochs, {record.metrics}", file=file)
    gc.collect()  # A Trainer is full of cycles, and holds on to the model.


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
