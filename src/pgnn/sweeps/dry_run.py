"""`dry_run=true`: what is finished, what is missing, and what that would cost."""

import tempfile
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from pgnn.datasets import require_memory
from pgnn.runs.assembly import build_model, build_training, sizes_of
from pgnn.runs.data import as_model_sees, load_data
from pgnn.runs.planned import PlannedRun
from pgnn.sweeps.cost import Cell, Span, cells_of, time_of_a_run
from pgnn.sweeps.pool import IMPORTS_BYTES, IMPORTS_SECONDS
from pgnn.sweeps.progress import progress_line
from pgnn.training.runtime import reuse_freed_memory, runtime

TIMED_SECONDS, TIMED_EPOCHS = 1.0, 30


class _Enough(Exception):
    pass


def describe_cost(runs: Sequence[PlannedRun], processes: int | None) -> str:
    """A row for each configuration, and the sum. A cluster's `processes` are not known."""
    cells, rows, times, notes = cells_of(runs), [], [], []
    with progress_line(len(cells), 0, "timed", leave=False, delay=2) as line:
        for cell, name in zip(cells, _names(cells), strict=True):
            missing = sum(not run.finished for run in cell.runs)
            rows.append(row := {"": name, "Finished": len(cell.runs) - missing, "Missing": missing})
            try:
                if missing:
                    pace = _time_some_epochs(cell)
                    times += [time_of_a_run(cell.epochs, pace)] * missing
                    row["Epochs"], row["An epoch"] = _epochs(cell.epochs), f"{1e3 * pace:,.0f} ms"
                    row["Time"] = (times[-1] * missing).as_time()
            except Exception as error:
                notes.append(f"{name} is not in the sum: {type(error).__name__}: {error}")
            if missing:
                row["Memory"] = f"{(IMPORTS_BYTES + cell.memory) / 1e9:,.1f} GB"
            line.update()
    if any(each.least < each.most for each in times):
        notes.append("A range is all that early stopping allows. One finished seed narrows it.")
    missing = sum(not run.finished for run in runs)
    total = f"{missing:,} of {len(runs):,} runs are missing{_in_all(times, processes)}."
    table = pd.DataFrame(rows).fillna("").set_index("").rename_axis(None).to_string()
    return "\n".join([table, "", total, *notes])


def _time_some_epochs(cell: Cell) -> float:
    """Seconds an epoch. The first, which also prepares the graph, counts only if it is alone."""
    settings, ends = cell.runs[0].settings, []

    def note(_: object) -> None:
        ends.append(time.perf_counter())
        if ends[-1] - ends[0] > TIMED_SECONDS or len(ends) > TIMED_EPOCHS:
            raise _Enough

    require_memory("Timing it here", cell.memory)
    config, (dataset, split) = settings.config, load_data(settings)
    if config["fast"]:
        reuse_freed_memory()
    dataset = as_model_sees(dataset, config)
    seeded = runtime(config["seed"], config["threads"], config["fast"])
    with seeded, tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        model = build_model(config, sizes_of(dataset))
        training = build_training(settings, model, dataset, split, Path(folder))
        with suppress(_Enough):
            training.fit(note)
            cell.lengths.append(len(ends))
    return median(np.diff(ends)) if len(ends) > 1 else training.seconds


def _names(cells: list[Cell]) -> list[str]:
    """The model, the dataset, and the arguments that tell cells apart."""
    typed = [set.intersection(*({*run.job.overrides} for run in cell.runs)) for cell in cells]
    shared, names = set.intersection(*typed), []
    for job, own in zip((cell.runs[0].job for cell in cells), typed, strict=True):
        apart = (each for each in job.overrides if each in own - shared)
        rest = (each for each in apart if not each.startswith(("model=", "dataset=", "seed=")))
        names.append(" ".join([f"{job.model} on {job.dataset}", *rest]))
    return names


def _epochs(span: Span) -> str:
    if span.most == np.inf:
        return f"{span.least:,.0f} or more"
    return f"{span.least:,.0f}" + f" to {span.most:,.0f}" * (span.least < span.most)


def _in_all(times: list[Span], processes: int | None) -> str:
    if not times:
        return ""
    alone = sum(times, Span())
    text = f": {alone.as_time()} in one process"
    if processes and processes > 1 and alone.most > 2 * IMPORTS_SECONDS:
        shares = [(alone + Span.exactly(IMPORTS_SECONDS * (processes - 1))) * (1 / processes)]
        shared = Span.longest([*shares, *times])
        text += f", or {shared.as_time()} in {processes}, if the cores are free"
    return text
