"""Print the table of docs/large-graphs.md. It needs a quiet machine, 16 GB, and 4 GB of disk."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap
from pytorch_lightning import Callback

from pgnn.datasets import Synthetic

FEATURES, CLASSES, BLOCK = 100, 7, 100_000
PARTITIONS, DDP = "loader=partitions", "trainer=ddp"
PGNN = "model=pgnn", "model.norm=none", "model.b_gain=0"
CASES = {  # Nodes, epochs and settings.
    "full": (1_000_000, 1, ["loader=full"]),
    "partitions": (1_000_000, 1, [PARTITIONS]),
    "one": (500_000, 2, [PARTITIONS]),
    "two": (500_000, 2, [DDP, "trainer.accelerator=cpu"]),
    "tenfold": (5_000_000, 1, [PARTITIONS]),
}


class Stopwatch(Callback):
    """Notes how long the latest epoch took, with its validation."""

    def on_train_epoch_start(self, *_):
        self.began = time.perf_counter()

    def on_train_epoch_end(self, trainer, _):
        if trainer.is_global_zero:
            Path("seconds").write_text(str(time.perf_counter() - self.began))


def write_graph(folder, nodes):
    """Five edges a node, and dense features that hint at the class. A tenth of the nodes train."""
    graph = Synthetic(nodes, 5 * nodes, num_features=1, num_classes=CLASSES).read()
    random = np.random.default_rng(0)
    part = random.integers(10, size=(1, nodes))
    np.savez(
        folder / "graph.npz",
        edges=graph.edges[:, graph.edges[0] < graph.edges[1]].T.astype(np.int32),
        node_labels=graph.labels,
        train_masks=part == 0,
        val_masks=part == 1,
        test_masks=part == 2,
    )
    means = 0.1 * random.normal(size=(CLASSES, FEATURES))
    x = open_memmap(folder / "x.npy", "w+", np.float32, (nodes, FEATURES))
    for start in range(0, nodes, BLOCK):
        own = means[graph.labels[start : start + BLOCK]]
        x[start : start + BLOCK] = own + random.normal(size=own.shape)


def command(folder, *arguments):
    """Its wall time in minutes, and its own peak memory in GB."""
    began, env = time.perf_counter(), os.environ | {"XDG_CACHE_HOME": str(folder)}
    line = sys.executable, "-m", "pgnn", *arguments
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(line, cwd=folder, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError((folder / "log").read_text())
    unit = 1 if sys.platform == "darwin" else 1024
    return f"{(time.perf_counter() - began) / 60:.1f}", f"{usage.ru_maxrss * unit / 1e9:.1f}"


def measure(folder, nodes, epochs, settings):
    # A child's peak memory starts from its parent's, so the graph is made in another process.
    maker = get_context("spawn").Process(target=write_graph, args=(folder, nodes))
    maker.start()
    maker.join()
    files = "dataset=files", "dataset.nodes=graph.npz", "dataset.features=x.npy"
    watch = "--config-dir", Path(__file__).resolve().parent, "+callbacks.t._target_=large.Stopwatch"
    run = "run", *watch, *PGNN, *files, "trainer=cpu", "logger=none", "save_every=100000"
    minutes, memory = command(folder, *run, f"trainer.max_epochs={epochs}", *settings)
    memory = "" if DDP in settings else memory  # That of the ranks is not counted.
    seconds = float((folder / "seconds").read_text())
    row(f"{nodes:,}", f"`{' '.join(settings)}`", f"{seconds:.1f}", minutes, memory)
    if nodes > 1_000_000:
        row("", "`pgnn predict`", "", *command(folder, "predict", "outputs", "--out", "out.csv"))


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", default=",".join(CASES))
    cases = parser.parse_args().cases.split(",")
    row("Nodes", "Settings", "An epoch, s", "The command, minutes", "Peak memory, GB")
    row(*["---"] * 5)
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), *CASES[case])
