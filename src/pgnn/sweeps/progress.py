"""One line for a whole sweep. It watches the runs' folders, so it works with every launcher."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from pgnn.runs.planned import PlannedRun
from pgnn.sweeps.forecast import Forecast

LINE = "{n_fmt}/{total_fmt} {unit} |{bar:10}| {elapsed} so far, {remaining} left{postfix}"


def progress_line(total: int, done: int, unit: str, line: str = LINE, **more: Any) -> tqdm:
    """In a log file, the line is written afresh only now and then."""
    pause = 0 if sys.stderr.isatty() else 30
    return tqdm(
        total=total,
        initial=done,
        unit=unit,
        bar_format=line,
        smoothing=0,
        miniters=0,
        mininterval=pause,
        maxinterval=3600,
        **more,
    )


def describe_failure(run: PlannedRun) -> str:
    return f"failed: {run.settings}\n  {run.failure}\n  log: {run.folder.log}"


@contextmanager
def watching(runs: Sequence[PlannedRun]) -> Iterator[Forecast]:
    forecast, over = Forecast(runs), threading.Event()
    forecast.look()
    done, metrics = len(runs) - forecast.runs_left, {run.job.run_id: run.job.metric for run in runs}
    form = LINE.replace("remaining", "desc")
    line = progress_line(len(runs), done, "runs", form, desc=_time_left(forecast))

    def look() -> None:
        for run in (settled := forecast.look()):
            if not run.finished and len(runs) > 1:
                line.write(describe_failure(run), file=sys.stderr)
        line.set_description_str(_time_left(forecast), refresh=False)
        line.set_postfix_str(_lone_run(forecast, metrics), refresh=False)
        line.update(len(settled))

    def watch() -> None:
        while not over.wait(1 + forecast.runs_left / 200):
            look()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield forecast
    finally:
        over.set()
        watcher.join()
        look()
        line.close()


def _time_left(forecast: Forecast) -> str:
    if not forecast.runs_left:
        return "none"
    return forecast.time.as_time() if forecast.time else "?"


def _lone_run(forecast: Forecast, metrics: dict[str, str]) -> str:
    """If just one run is training: its epoch, and its validation score in percent."""
    if len(forecast.pulses) != 1:
        return ""
    ((run_id, pulse),) = forecast.pulses.items()
    score = pulse.row.get(name := f"val_{metrics[run_id]}")
    return f"epoch {pulse.epoch}" + ("" if score is None else f", {name} {100 * score:.1f}")
