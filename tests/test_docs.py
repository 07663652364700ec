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
from pgnn.runs.restore import restore
from pgnn.runs.saved import SavedModel
from tests.commands.shell import write
from tests.records.sample_runs import finish, record, sweep

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def saved_files(text):
    return dict(re.findall(r"(?s)[Ss]ave\sthis\sas\s`([^`]+)`:\n\n```\w+\n(.*?)```", text))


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
def scratch(tmp_path):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")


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


@pytest.mark.parametrize(
    ("name", "section", "shown"),
    [
        ("tutorial.md", "", ["| shortcut"]),
        ("own-model.md", "", ["| quick"]),
        ("extending.md", "", ["transform=walks", "Test mcc"]),
        ("lightning.md", "", ["| lit"]),
        ("large-graphs.md", "", ["GCN"]),
        ("running.md", "Experiments", ["hidden_channels=64"]),
        ("../README.md", "Add a model", ["| sage"]),
    ],
)
def test_a_reader_can_follow_the_page(scratch, capsys, name, section, shown):
    text = page(name).replace("dataset=cora", "dataset=karate").replace("range(5)", "range(2)")
    text = text.partition(f"## {section}\n")[2].partition("\n## ")[0] if section else text
    for path, content in saved_files(text).items():
        write(path, content)
    follow("".join(blocks(text, "sh")))
    printed = capsys.readouterr()
    assert [each for each in shown if each not in printed.out] == []
    assert "warning" not in printed.err


def test_the_example_folder_is_the_pages():
    folder, shown = ROOT / "docs/examples/conf", saved_files(page("own-model.md"))
    for path in (path for path in folder.rglob("*.*") if path.suffix != ".pyc"):
        assert path.read_text() == shown[f"my/{path.relative_to(folder)}"]


def test_python_examples(scratch, capsys):
    assert main(["run", "model=gcn", "dataset=karate", "trainer.max_epochs=2", "logger=none"]) == 0
    own_trainer = page("lightning.md").partition("## In your own Trainer")[2]
    for code in blocks(page("python.md") + own_trainer, "python"):
        capsys.readouterr()
        exec(code, {})
        assert capsys.readouterr().out


def test_the_frequency_response(scratch):
    tiny = "dataset=synthetic", "dataset.num_nodes=300", "trainer.max_epochs=2", "logger=none"
    assert main(["run", *tiny, "recipe=none"]) == 0
    saved = SavedModel.load(next(Path("outputs").rglob("model.pt")))
    script = runpy.run_path("docs/examples/frequency_response.py")
    frequencies, gains = script["responses"](*restore(saved, {}))
    assert gains["GCN, 2 layers"] == pytest.approx((1 - frequencies) ** 2, abs=1e-4)
    assert all(curve[0] > 0.9 and curve[-1] < 0.5 for curve in gains.values())
