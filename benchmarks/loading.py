"""Time the loading of a user's graph from CSV files, at sizes that double.

python benchmarks/loading.py                    # up to 1 million nodes and 5 million edges
python benchmarks/loading.py --nodes 100000 --sizes 1
python benchmarks/loading.py --directed         # with amounts, times and types, as edge features
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pgnn.datasets import Files, load

EDGES_A_NODE = 5


def write_graph(folder: Path, num_nodes: int, directed: bool) -> None:
    """Text ids in no order, 8 numeric and 2 categorical columns, and a tenth of the labels."""
    random = np.random.default_rng(0)

    def names(prefix: str, numbers: np.ndarray) -> pa.Array:
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")

    ids = names("paper-", random.permutation(num_nodes))
    topics = names("topic-", random.integers(7, size=num_nodes))
    nodes = {
        "id": ids,
        **{f"x{column}": random.normal(size=num_nodes).round(4) for column in range(8)},
        "venue": names("venue-", random.integers(30, size=num_nodes)),
        "country": names("country-", random.integers(50, size=num_nodes)),
        "label": pc.if_else(random.random(num_nodes) < 0.1, topics, ""),
    }
    sources, targets = random.integers(num_nodes, size=(2, EDGES_A_NODE * num_nodes))
    edges = {"source": ids.take(sources), "target": ids.take(targets)}
    if directed:
        edges |= {
            "amount": random.lognormal(4, 2, len(sources)).round(2),
            "time": random.integers(1_700_000_000, 1_710_000_000, len(sources)),
            "type": names("type-", random.integers(4, size=len(sources))),
        }
    unquoted = csv.WriteOptions(quoting_style="none")
    csv.write_csv(pa.table(nodes), folder / "nodes.csv", unquoted)
    csv.write_csv(pa.table(edges), folder / "edges.csv", unquoted)


def measure(folder: Path, directed: bool) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    dataset = load(Files(nodes=folder / "nodes.csv", edges=folder / "edges.csv", directed=directed))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    size = sum(path.stat().st_size for path in folder.iterdir())
    return (
        f"| {dataset.num_nodes:,} | {EDGES_A_NODE * dataset.num_nodes:,} | {size / 1e6:.0f} MB "
        f"| {wall:.1f} s | {cpu:.1f} s | {peak / 1e9:.1f} GB |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nodes", type=int, default=1_000_000, help="in the largest graph")
    parser.add_argument("--sizes", type=int, default=3, help="how many graphs")
    parser.add_argument("--directed", action="store_true", help="with three more edge columns")
    arguments = parser.parse_args()

    print("| Nodes | Edges | Files | Wall time | CPU time | Peak memory |\n" + "|---" * 6 + "|")
    # A new process for each step keeps the peak memory of one from hiding that of the next.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for halvings in reversed(range(arguments.sizes)):
            with tempfile.TemporaryDirectory() as name:
                folder, directed = Path(name), arguments.directed
                pool.submit(write_graph, folder, arguments.nodes >> halvings, directed).result()
                print(pool.submit(measure, folder, directed).result(), flush=True)


if __name__ == "__main__":
    main()
