"""One line for a whole sweep. It watches the runs' folders, so it works with every launcher."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tqdm import tqdm

from pgnn.runs.planned import PlannedRun

LINE = "{n_fmt}/{total_fmt} {unit} |{bar:20}| {elapsed} so far, {remaining} left{postfix}"


def progress_line(total: int, done: int, unit: str) -> tqdm:
    """In a log file, the line is written afresh only now and then."""
    pause = 0 if sys.stderr.isatty() else 30
    return tqdm(
        total=total,
        initial=done,
        unit=unit,
        bar_format=LINE,
        smoothing=0,
        miniters=0,
        mininterval=pause,
        maxinterval=3600,
    )


def describe_failure(run: PlannedRun) -> str:
    return f"failed: {run.settings}\n  {run.failure}\n  log: {run.folder.log}"


@contextmanager
def watching(runs: Sequence[PlannedRun]) -> Iterator[None]:
    waiting = [run for run in runs if not run.finished]
    line, over = progress_line(len(runs), len(runs) - len(waiting), "runs"), threading.Event()

    def look() -> None:
        settled = [run for run in waiting if run.settled]
        for run in settled:
            waiting.remove(run)
            if not run.finished and len(runs) > 1:
                line.write(describe_failure(run), file=sys.stderr)
        line.update(len(settled))

    def watch() -> None:
        while not over.wait(1 + len(waiting) / 200):
            look()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
        look()
        line.close()
