"""Rebuild the tables and the figure of the README and the docs from results.csv.

With the paths of output folders, first add their runs to results.csv. A configuration that is
there already gains their seeds, and one whose settings or code have changed is replaced.

In a page, `<!-- pgnn table ARGUMENTS -->` and `<!-- end -->` enclose what that command prints, and
`<!-- depth table ARGUMENTS -->` the same rows with a column for each model and recipe.
`<!-- short table ARGUMENTS -->` has a row for each model and objective, and no caption.
`<!-- recipes table -->` says how each recipe that is ours was chosen.
`<!-- equal table ARGUMENTS -->` shows the runs of `experiment=equal`. Their recipes are no
defaults, so they have a file of their own, to which `--equal` adds the folders' runs.
"""

import argparse
import io
import re
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd

from pgnn.analysis.aggregate import aggregate
from pgnn.analysis.cells import score_text
from pgnn.analysis.csv_files import read_per_run, to_csv
from pgnn.analysis.figures import scores_figure
from pgnn.analysis.frame import NAMES, in_order
from pgnn.analysis.grid import Grid
from pgnn.analysis.names import MODEL_NAMES
from pgnn.analysis.published import with_published
from pgnn.cli import main
from pgnn.config.composer import Composer
from pgnn.config.recipes import read_recipe
from pgnn.config.search_path import CONF

DOCS = Path(__file__).parent
RESULTS = DOCS / "results.csv"
EQUAL = DOCS.parent / "benchmarks/equal/results.csv"
PAGES = [
    DOCS.parent / "README.md",
    DOCS / "results.md",
    DOCS / "other-graphs.md",
    DOCS / "tasks.md",
]
BLOCK = re.compile(
    r"(<!-- (pgnn|short|depth|recipes|equal) table(.*?) -->\n).*?(<!-- end -->)", re.DOTALL
)
CITATIONS = {"cora": "Cora", "citeseer": "CiteSeer", "pubmed": "PubMed"}
TABLE_1 = "cheb", "gcn", "gat", "jknet", "appnp", "gcnii", "pgnn", "pgnn_deep"


def table(*arguments):
    with redirect_stdout(io.StringIO()) as text:
        if main(["table", *map(str, arguments)]):
            sys.exit(1)
    return text.getvalue()


def frame(*arguments):
    text = table(*arguments, "--format", "csv")
    cells = pd.read_csv(io.StringIO(text), dtype=dict.fromkeys([*NAMES, "config_id"], str))
    return cells.fillna(dict.fromkeys(NAMES, ""))


def short_table(*arguments):
    """A model that has a published recipe and a tuned one shows the published."""
    found = frame(*arguments).drop_duplicates(["model", "objective", "dataset"])
    rows = {}
    for cell in found.to_dict("records"):
        name = MODEL_NAMES[cell["model"]]
        if cell["objective"] != "supervised":
            name += f" with {cell['objective']}"
        rows.setdefault(name, {})[cell["dataset"]] = score_text(cell).replace(" (n=50)", "")
    cells = [[name, *(row.get(key, "") for key in CITATIONS)] for name, row in rows.items()]
    return Grid(["Model", *CITATIONS.values()], cells, 1, []).markdown()


def depth_table(*arguments):
    """A row with no label has the depth of its recipe."""
    cells = {}
    for row in frame(*arguments).to_dict("records"):
        name = f"{MODEL_NAMES[row['model']]} (recipe={row['recipe']})"
        settings = [f"{key}={row[key]}" for key in ("model", "dataset", "recipe")]
        layers = Composer().compose(settings + row["variant"].split()).config["model"]["num_layers"]
        cells.setdefault(name, {})[layers] = score_text(row)
    rows = pd.DataFrame(cells).sort_index().fillna("").reset_index().astype(str)
    return Grid(["Layers", *cells], rows.values.tolist(), 1, []).markdown()


def recipes_table(_):
    rows = []
    for path in sorted((CONF / "recipe").glob("*/*.yaml"), key=lambda path: path.parts):
        recipe = read_recipe(path)
        if path.stem == "default" or not (search := recipe.search):
            continue
        nodes = "spare" if search.get("labels") == "spare" else "validation"
        trials = search.get("trials", 0) + search.get("other_trials", 0)
        rows.append(
            [
                f"[{path.parent.name}/{path.stem}](../{path.relative_to(CONF.parent).as_posix()})",
                f"{nodes}, {search['split']}" if "split" in search else "",
                str(trials or ""),
                str(search.get("single_runs", "")),
                f"{search['minutes']:.0f}" if "minutes" in search else "",
                "yes" if search.get("test_seen") else "no",
            ]
        )
    header = "Recipe", "Nodes and splits", "Trials", "Single runs", "Minutes", "Test seen"
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * 6, *rows))


def rebuilt(page):
    def fill(block):
        makers = {"short": short_table, "depth": depth_table, "recipes": recipes_table}
        make = makers.get(block[2], table)
        source = EQUAL if block[2] == "equal" else RESULTS
        return block[1] + make(source, *shlex.split(block[3])) + block[4]

    return BLOCK.sub(fill, page.read_text("utf-8"))


def add_runs(folder, results):
    runs = pd.concat([frame(each, "--per-run") for each in (results, folder)], ignore_index=True)
    runs = runs[runs["config_id"] == runs.groupby(NAMES)["config_id"].transform("last")]
    runs = runs.drop_duplicates(["config_id", "split_index", "seed"], keep="last")
    results.write_text(to_csv(in_order(runs).drop(columns="run_dir")), "utf-8")


def draw_scores():
    runs = read_per_run(RESULTS).query("recipe in ('published', 'tuned') and variant == ''")
    runs = runs[runs["split"] == "public"]
    runs = runs[runs["model"].isin(TABLE_1) & runs["dataset"].isin(CITATIONS)]
    scores_figure(with_published(aggregate(runs)), runs).savefig(DOCS / "scores.png", dpi=130)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--equal", action="store_true")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        add_runs(folder, EQUAL if arguments.equal else RESULTS)
    for page in PAGES:
        page.write_text(rebuilt(page), "utf-8")
    draw_scores()
