"""Compare changes to PGNN's default recipe, on the validation nodes of every graph at hand.

    python benchmarks/defaults.py FOLDER '' model.norm=none 'model.alpha=0.3 model.order=1'

Each argument is one candidate. Scores are kept in FOLDER, so nothing is trained twice.
"""

import argparse
import json
from pathlib import Path

import generated
import pandas as pd
import transfers

from pgnn.config.composer import Composer
from pgnn.runs.data import load_data
from pgnn.runs.fit import fit
from pgnn.training.history import Diverged

RECIPE = Path(__file__).parents[1] / "conf/recipe/pgnn/default.yaml"
LARGE = "pubmed actor amazon_photo amazon_computers coauthor_cs coauthor_physics"
LARGE += " minesweeper tolokers"
SMALL = "cora citeseer synthetic"
SMALL_WITH_SPLITS = "texas cornell wisconsin chameleon_filtered squirrel_filtered"
THREE_SEEDS = [f"seed={1000 + k}" for k in range(3)]
THREE_SPLITS = [f"split.index={k}" for k in range(3)]


def graphs(folder):
    """Each graph's name, the overrides that choose it, and one more for each of its runs."""
    for names, runs in [
        (LARGE, THREE_SEEDS[:1]),
        (SMALL, THREE_SEEDS),
        (SMALL_WITH_SPLITS, THREE_SPLITS),
    ]:
        yield from ((name, [f"dataset={name}"], runs) for name in names.split())
    transfers.write(folder)
    files = f"dataset.nodes={folder}/accounts.csv", f"dataset.edges={folder}/transfers.csv"
    bank = "dataset.directed=true", "dataset.metric=average_precision"
    yield "bank", ["dataset=files", *files, *bank], THREE_SEEDS
    for write in generated.neighbours, generated.opposites:
        name, path = write.__name__, folder / f"{write.__name__}.npz"
        write(path)
        chosen = ["dataset=files", f"dataset.nodes={path}"]
        yield name, chosen, THREE_SEEDS
        yield f"{name}, few labels", [*chosen, "split=random", "split.val=200"], THREE_SEEDS


def scores(folder, candidate):
    common = ["model=pgnn", f"recipe={RECIPE}", "logger=none", "seed=1000", *candidate.split()]
    for graph, overrides, runs in graphs(folder):
        for run in runs:
            kept = folder / f"{graph} {run} {candidate}.json"
            if not kept.exists():
                spec = Composer().compose([*common, *overrides, run])
                try:
                    score = fit(spec, *load_data(spec)).training.scores[f"val_{spec.metric}"]
                except Diverged:
                    score = 0
                kept.write_text(json.dumps(score))
            yield graph, candidate or "default", 100 * json.loads(kept.read_text())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("candidates", nargs="+")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    rows = [row for each in arguments.candidates for row in scores(arguments.folder, each)]
    runs = pd.DataFrame(rows, columns=["graph", "candidate", "score"])
    table = runs.pivot_table("score", "graph", "candidate", sort=False)
    table.loc["mean"] = table.mean()
    print(table.rename_axis(index=None, columns=None).round(1).to_string())
