"""One W&B run for each job. Trouble with W&B is a warning, and never fails the job."""

import logging
import shutil
import traceback
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pgnn.bounds import Positive, checked
from pgnn.errors import InputError
from pgnn.records.folder import RunFolder
from pgnn.records.loggers import Logger, RunLog
from pgnn.records.record import Job, Record
from pgnn.records.wandb_client import FAILURE_KEY, JOB_KEY, RECORD_KEY, import_wandb, is_logged_in

log = logging.getLogger(__name__)

# What the process has learnt outlives any one logger, so that a sweep waits for a dead server
# once, and gives each warning once.
_unreachable: set["WandbLogger"] = set()
_warned: set[str] = set()


@checked
@dataclass(frozen=True)
class WandbLogger(Logger):
    """Logs each job's settings, curves, scores and record to Weights & Biases.

    Attributes:
        entity: The user or team that owns the project. None is the account's default.
        mode: `online`, `offline`, or `auto`, which is online if W&B has credentials and has not
            been set offline itself.
        timeout: Seconds to wait for the server at a run's start or end, before going on offline.
        group: None gives each configuration a group of its own.
    """

    project: str | int = "pgnn"
    entity: str | None = None
    mode: Literal["auto", "online", "offline"] = "auto"
    timeout: Positive = 20
    tags: Sequence[str | int | float] | str = field(default=(), compare=False)
    notes: str | None = None
    group: str | int | None = None

    def __post_init__(self) -> None:
        if not 0 < len(str(self.project)) <= 128 or set(str(self.project)) & set("/\\#?%:"):
            raise InputError(
                "logger.project must be 1 to 128 characters, with none of / \\ # ? % :"
            )

    @contextmanager
    def open(self, job: Job, folder: RunFolder) -> Iterator[RunLog]:
        split = f"-split{job.split_index}" if job.split_index or job.split != "public" else ""
        with self._run(
            _output_dir(job, folder),
            name=f"{job.model}-{job.dataset}{split}-seed{job.seed}",
            group=str(self.group or f"{job.model}-{job.dataset}-{job.config_id[:6]}"),
            job_type="train",
            config=_config(job),
        ) as run:
            if run is None:
                yield RunLog()
                return
            run_log = _WandbLog(run, folder)
            run_log.start(job)
            try:
                yield run_log
            except BaseException as error:
                run_log.failure(error)
                raise

    def summary(
        self, output_dir: Path, rows: Sequence[Mapping[str, Any]], images: Sequence[Path]
    ) -> None:
        """Log a sweep's table and figures as one more run, which holds no record."""
        with self._run(output_dir, name="summary", group="summary", job_type="summary") as run:
            if run is None:
                return
            with _tolerated("the summary was not logged to W&B"):
                wandb = import_wandb()
                table = wandb.Table(list(rows[0]), [list(row.values()) for row in rows])
                run.log({"table": table} | {path.stem: wandb.Image(path) for path in images})

    @contextmanager
    def _run(self, output_dir: Path, **description: Any) -> Iterator[Any]:
        """Give a W&B run, or None if there can be none. An exception marks the run as failed."""
        run, exit_code = None, 1
        with _tolerated("nothing is logged to W&B"):
            run = self._start(output_dir, description)
        try:
            yield run
            exit_code = 0
        finally:
            if run is not None:
                with _tolerated("a W&B run was not closed"):
                    try:
                        run.finish(exit_code)
                    except TimeoutError as error:
                        self._go_offline(error)

    def _start(self, output_dir: Path, description: dict[str, Any]) -> Any:
        wandb = import_wandb()
        own_mode = wandb.setup().settings.mode
        if self.mode == "auto" and own_mode == "disabled":
            return None
        wanted = self.mode == "online" or (self.mode == "auto" and own_mode == "online")
        if wanted and self not in _unreachable:
            try:
                if is_logged_in():
                    return self._init("online", output_dir, description)
                if self.mode == "online":
                    self._go_offline("there are no credentials; run `wandb login`")
            except Exception as error:
                self._go_offline(error)
        return self._init("offline", output_dir, description)

    def _init(self, mode: str, output_dir: Path, description: dict[str, Any]) -> Any:
        wandb = import_wandb()
        settings = wandb.Settings(
            silent=True,
            console="off",
            init_timeout=self.timeout,
            finish_timeout=self.timeout,
            finish_timeout_raises=True,
            # The record already says what ran where, and these would triple the cost of a run.
            disable_git=True,
            save_code=False,
            label_disable=True,
            x_disable_stats=True,
            x_disable_meta=True,
            x_disable_machine_info=True,
            x_save_requirements=False,
        )
        return wandb.init(
            project=str(self.project),
            entity=self.entity,
            id=uuid.uuid4().hex[:12],  # WANDB_RUN_ID would make one run of all the jobs.
            tags=[self.tags] if isinstance(self.tags, str) else list(map(str, self.tags)) or None,
            notes=self.notes,
            dir=output_dir,
            mode=mode,
            reinit="create_new",
            settings=settings,
            **description,
        )

    def _go_offline(self, cause: object) -> None:
        _unreachable.add(self)
        _warn_once("W&B goes on offline, and `wandb sync` can upload the runs later", cause)


class _WandbLog(RunLog):
    """Keeps the W&B run's files laid out as a run folder, so that the store can read them."""

    def __init__(self, run: Any, folder: RunFolder) -> None:
        self._run = run
        self._folder = folder
        self._files = RunFolder(Path(run.dir))

    def start(self, job: Job) -> None:
        with _tolerated("a job was not logged to W&B"):
            self._run.define_metric("*", step_metric="epoch")
            self._keep(JOB_KEY, self._files.job, job.to_json())

    def epoch(self, row: Mapping[str, float]) -> None:
        with _tolerated("an epoch was not logged to W&B"):
            self._run.log(dict(row))

    def result(self, record: Record) -> None:
        with _tolerated("a result was not logged to W&B"):
            cost = {"epochs": record.epochs, "fit_seconds": record.fit_seconds}
            self._run.summary.update({**record.metrics, **cost, "best_epoch": record.best_epoch})
            self._keep(RECORD_KEY, self._files.result, record.to_json())
            if self._folder.history.exists():
                self._upload(shutil.copyfile(self._folder.history, self._files.history))

    def failure(self, error: BaseException) -> None:
        with _tolerated("a failure was not logged to W&B"):
            cause = "".join(traceback.format_exception_only(error))
            self._keep(FAILURE_KEY, self._files.failure, cause)

    def _keep(self, key: str, path: Path, text: str) -> None:
        """Store text as a file, and in the summary, which a server lists for many runs at once."""
        self._run.summary[key] = text
        scratch = path.with_suffix(".tmp")
        scratch.write_text(text, "utf-8")
        self._upload(scratch.replace(path))

    def _upload(self, path: Path) -> None:
        self._run.save(path, base_path=path.parent, policy="end", glob=False)


def _config(job: Job) -> dict[str, Any]:
    """The settings, with each section's name beside them so that the dashboard can filter by it."""
    config = job.config | {"seed": job.seed, "recipe": job.recipe, "config_id": job.config_id}
    names = {"model": job.model, "dataset": job.dataset, "objective": job.objective}
    for section, name in (names | {"split": job.split}).items():
        config[section] = {**(job.config.get(section) or {}), "name": name}
    return config


def _output_dir(job: Job, folder: RunFolder) -> Path:
    """All runs of an output folder share one wandb/, so that one `wandb sync` uploads them."""
    above = (path for path in folder.path.parents if RunFolder.of(job, path) == folder)
    return next(above, folder.path)


@contextmanager
def _tolerated(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _warn_once(consequence, error)


def _warn_once(consequence: str, cause: object) -> None:
    if consequence not in _warned:
        _warned.add(consequence)
        log.warning("%s: %s", consequence, str(cause).partition("\n")[0] or type(cause).__name__)
