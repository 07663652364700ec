"""Ways to run the real commands, and to read what they leave."""

import os
import subprocess
import sys
import time
from pathlib import Path

from pgnn.records.store import scan

ROOT = Path(__file__).parents[2]
OWN = ["--config-dir", str(Path(__file__).parent / "own")]
TINY = ["dataset=synthetic", "dataset.num_nodes=400", "dataset.num_features=100"]
QUICK = [*TINY, "trainer.max_epochs=5", "logger=none"]


def start(*arguments, script=("-m", "pgnn"), **env):
    """A real process, in a group of its own, as a terminal would start it."""
    return subprocess.Popen(
        [sys.executable, *script, *arguments],
        env=os.environ | env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(process):
    out, err = process.communicate(timeout=400)
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def wait_until(condition, seconds=200, pause=0.05):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)


def records(folder="outputs"):
    found = (run.record for run in scan(folder).finished)
    return sorted(found, key=lambda record: (record.model, record.config_id, record.seed))


def outcomes(folder="outputs"):
    """Equal only if the runs are the same runs, and agree to the last bit of their loss."""
    return {record.run_id: record.metrics for record in records(folder)}


def finish_times(folder="outputs"):
    return {record.run_id: record.finished_at for record in records(folder)}
