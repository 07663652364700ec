"""`pgnn inspect` shows how files are read."""

import os
import subprocess
import sys
from pathlib import Path

from pgnn.cli import main

ROOT = Path(__file__).parents[2]
EXAMPLE = "dataset=files dataset.nodes=papers.csv dataset.edges=cites.csv dataset.label=topic"


def test_the_example_gives_the_output_in_the_docs_without_torch():
    code = "import sys, pgnn.cli; sys.exit(pgnn.cli.main() or 'torch' in sys.modules)"
    output = subprocess.check_output(
        [sys.executable, "-c", code, "inspect", "model=gcn", *EXAMPLE.split()],
        cwd=ROOT / "docs/examples/graph",
        env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
        text=True,
    )
    assert f"```text\n{output}```" in (ROOT / "docs/own-graph.md").read_text()


def test_a_sweep_shows_each_graph_and_split_once_and_writes_nothing(tmp_path, capsys):
    sweep = "-m dataset=synthetic dataset.num_features=8 split=public,random seed=0,1"
    assert main(["inspect", *sweep.split()]) == 0
    output = capsys.readouterr().out
    assert (output.count("Graph: 2,708 nodes"), output.count("share")) == (1, 2)
    assert not list(tmp_path.iterdir())


def test_dates_bring_advice_to_split_by_time(pgnn, write):
    rows = "".join(f"{n},2024-01-{n + 1:02},{n * n % 7 + 0.5},{n % 4}\n" for n in range(30))
    nodes, edges = write("n.csv", f"id,first day,label,size\n{rows}"), write("e.csv", "0,1\n")
    files = "dataset=files", f"dataset.nodes={nodes}", f"dataset.edges={edges}"
    command = "inspect", *files, "dataset.task=regression"
    assert "use split=time 'split.column=first day'" in pgnn(*command).stdout
    shown = pgnn(*command, "split=time", "split.column=first day").stdout
    assert "split=time" not in shown and "1 features" in shown
    assert ["nodes", "30", "18", "6", "6"] in map(str.split, shown.splitlines())
