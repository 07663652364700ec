"""The `logger` section: one of pgnn's own loggers, or any of Lightning's."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from pytorch_lightning import loggers

from pgnn.config.build import arguments_of, build, locate
from pgnn.config.settings import Settings, in_folder
from pgnn.errors import InputError
from pgnn.records.folder import RunFolder
from pgnn.records.loggers import Logger, RunLog
from pgnn.records.record import Job, Record
from pgnn.records.wandb_logger import WandbLogger


def build_logger(section: dict[str, Any], folder: Path) -> Logger:
    """Unless it is told otherwise, a Lightning logger writes in the run's folder."""
    place = {"save_dir": str(folder)} if "save_dir" in arguments_of("logger", section) else {}
    made = build("logger", place | in_folder(section, folder))
    if isinstance(made, loggers.Logger):
        return _LightningLogger(made)
    if not hasattr(made, "open"):
        raise InputError(f"logger._target_ gave a {type(made).__name__}, which is no logger")
    return made


def print_link(settings: Settings) -> None:
    """Say where the runs can be watched, if they go to W&B's server."""
    if link := (logger := _wandb_logger(settings)) and logger.link():
        print(f"W&B: {link}", file=sys.stderr)


def trial_log(start: Settings, budget: dict[str, Any]) -> AbstractContextManager[Any]:
    """Gives the function that logs a search's trials. Only W&B has a use for them."""
    if not (logger := _wandb_logger(start)):
        return nullcontext(lambda *_: None)
    print_link(start)
    config = {part: {"name": getattr(start, part)} for part in ("model", "dataset", "objective")}
    name = f"search-{start.model}-{start.dataset}"
    return logger.search(start.output_dir, name, config | {"search": budget})


def _wandb_logger(settings: Settings) -> WandbLogger | None:
    """No logger of another kind is built, as that may already write files."""
    kind = locate("logger", (section := settings.config["logger"])["_target_"])
    is_ours = isinstance(kind, type) and issubclass(kind, WandbLogger)
    return build("logger", section) if is_ours else None


class _LightningLogger(Logger, RunLog):
    """The Trainer sends it the epochs. This adds the settings and the final scores."""

    def __init__(self, logger: loggers.Logger) -> None:
        self.for_trainer = (logger,)

    @contextmanager
    def open(self, job: Job, folder: RunFolder) -> Iterator[RunLog]:
        (logger,), status = self.for_trainer, "failed"
        try:
            logger.log_hyperparams(job.config | {"seed": job.seed, "recipe": job.recipe})
            yield self
            status = "success"
        finally:
            logger.finalize(status)
            if isinstance(
                logger, loggers.WandbLogger
            ):  # Or the next job would join this one's run.
                logger.experiment.finish(int(status == "failed"))

    def result(self, record: Record) -> None:
        scores = {f"selected/{name}": score for name, score in record.metrics.items()}
        self.for_trainer[0].log_metrics(scores, record.epochs)
