"""The docs say what the product does, and what it measured."""

import os
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from pgnn.cli import main
from pgnn.runs.predict import restore
from pgnn.runs.saved import SavedModel
from tests.records.sample_runs import finish, record, sweep

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def follow(text):
    """Run a page's `cd` and `pgnn` lines, but for only two epochs and without W&B."""
    lines = re.findall(r"^ *((?:cd|pgnn) .*)", text, re.MULTILINE)
    assert lines
    for program, *arguments in (shlex.split(line, comments=True) for line in lines):
        if program == "cd":
            os.chdir(*arguments)
        else:
            shorter = ["trainer.max_epochs=2", "logger=none"] * (arguments[0] == "run")
            assert main([*arguments, *shorter]) == 0, arguments


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)


def test_the_tables_agree_with_the_committed_results():
    update = runpy.run_path(str(ROOT / "docs/update.py"))
    for path in update["PAGES"]:
        text = path.read_text("utf-8")
        assert update["BLOCK"].search(text) and update["rebuilt"](path) == text


def test_new_runs_extend_a_configuration_or_replace_a_changed_one(tmp_path):
    update, results = runpy.run_path(str(ROOT / "docs/update.py")), tmp_path / "results.csv"
    for model in ("gcn", "gat", "mlp"):
        sweep(tmp_path / "old", model, [70, 71])
    results.write_text(update["table"](tmp_path / "old", "--per-run", "--format", "csv"))
    finish(tmp_path / "new", record("gcn", seed=2, score=72))
    sweep(tmp_path / "new", "gat", [80], code_hash="changed")
    for _ in range(2):
        update["add_runs"](tmp_path / "new", results)
        scores = pd.read_csv(results).groupby("model")["test_acc"].agg(list).to_dict()
        assert scores == {"gcn": [70, 71, 72], "gat": [80], "mlp": [70, 71]}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    text = path.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    assert path.name == "README.md" or f"docs/{path.name}" in PAGES[0].read_text("utf-8")


def test_own_graph(scratch):
    follow(page("own-graph.md").split("## ")[0])
    assert len(pd.read_csv("predictions.csv")) == len(pd.read_csv("papers.csv"))


def test_own_model(scratch, capsys):
    text = page("own-model.md")
    files = [path for path in Path("docs/examples/conf").rglob("*.*") if path.suffix != ".pyc"]
    assert {path.read_text() for path in files} == {*blocks(text, "yaml"), *blocks(text, "python")}
    follow(blocks(text, "sh")[0])
    assert capsys.readouterr().out.count("(n=3)") == 3


def test_python_examples(scratch, capsys):
    assert main(["run", "model=gcn", "dataset=karate", "trainer.max_epochs=2", "logger=none"]) == 0
    for code in blocks(page("python.md") + page("tables.md"), "python"):
        capsys.readouterr()
        exec(code, {})
        assert capsys.readouterr().out


def test_the_frequency_response(scratch):
    tiny = "dataset=synthetic", "dataset.num_nodes=300", "trainer.max_epochs=2", "logger=none"
    assert main(["run", *tiny]) == 0
    saved = SavedModel.load(next(Path("outputs").rglob("model.pt")))
    script = runpy.run_path("docs/examples/frequency_response.py")
    frequencies, gains = script["responses"](*restore(saved, {}))
    assert gains["GCN, 2 layers"] == pytest.approx((1 - frequencies) ** 2, abs=1e-4)
    assert all(curve[0] > 0.9 and curve[-1] < 0.5 for curve in gains.values())
