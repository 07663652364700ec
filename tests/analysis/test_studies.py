"""Real runs of the experiments that come with pgnn, and of the page that leads to a paper."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

from pgnn.records.diagnostics import Diagnostics
from pgnn.records.store import scan
from tests.analysis.test_report import Page
from tests.commands.shell import write
from tests.test_docs import blocks, page, saved_files

QUICK = "trainer.max_epochs=3", "logger=none"
STUDIES = {
    "robustness": [],
    "label_rate": ["split.seed=0", "split.train=1,2,40"],
    "smoothing": ["depth=2,4,8"],
}


def test_a_reader_can_go_from_a_layer_to_a_paper(pgnn, monkeypatch):
    monkeypatch.setattr("pgnn.analysis.report.FORMATS", ["pdf"])
    text = re.sub(r"dataset=[\w,]+", "dataset=karate", page("paper.md"))
    text = text.replace("trials=30", "trials=2 tune.seeds=1").replace("range(10)", "range(2)")
    text = text.replace("recipe=tuned ", "recipe=tuned trainer.max_epochs=3 ")
    for path, content in saved_files(text).items():
        write(path, content)
    for line in "".join(blocks(text, "sh")).splitlines():
        command, _, file = line.partition(" > ")
        arguments = shlex.split(command)[1:]
        if arguments[0] == "run":
            arguments += QUICK
        for study, fewer in STUDIES.items():
            if study in line:
                arguments += ["model=gated", "seed=0", *fewer]
        printed = pgnn(*arguments).stdout
        if file:
            write(file, printed)

    assert "tuned with 2 trials" in Path("main.tex").read_text()
    assert "Parameters" in Path("cost.tex").read_text()
    assert "log scale" in Path("settings.tex").read_text()
    assert re.findall(r"\n(.*) & \S*\d", Path("ablation.tex").read_text()) == [
        "Gated (ours)",
        "without gate",
    ]
    sections = re.findall(r"Experiment: (\w+)", Page(Path("outputs/report.html")).text)
    assert sections == ["gate", "label_rate", "robustness", "smoothing"]
    assert {path.stem for path in Path("figures").glob("*.pdf")} >= {
        "embeddings",
        "label_rate-setting-split.train",
        "robustness-setting-transform.add_edges",
        "smoothing-setting-model.num_layers",
        "smoothing-energy",
    }
    for run in scan("outputs/runs/gated").finished:
        assert len(Diagnostics.load(run.folder).energy) == run.record.config["model"]["num_layers"]
    assert Path("paper.zip").exists()


def test_noise_at_test_time_changes_no_weight_and_no_validation_score(pgnn):
    layers = "hidden_channels: 16, num_layers: 2, cached: true"  # It must forget the clean edges.
    write("my/model/net.yaml", f"{{_target_: torch_geometric.nn.models.GCN, {layers}}}")
    tiny = "-cd my -m model=net dataset=synthetic dataset.num_nodes=300 trainer.max_epochs=20"
    noise = "transform=noise", "transform.add_edges=9", "transform.test_only=true,false"
    pgnn("run", *tiny.split(), "logger=none")
    pgnn("run", *tiny.split(), *noise, "logger=none")
    runs = {r.record.config.get("transform", {}).get("test_only"): r for r in scan(".").finished}
    clean, at_test, before = (runs[key] for key in (None, True, False))
    assert at_test.folder.history.read_text() == clean.folder.history.read_text()
    assert before.folder.history.read_text() != clean.folder.history.read_text()
    assert at_test.record.metrics["val_acc"] == clean.record.metrics["val_acc"]
    assert at_test.record.metrics["test_acc"] < clean.record.metrics["test_acc"] - 0.2


def random_graph(nodes, **columns):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(nodes), "a": random.normal(size=nodes)})
    table.assign(**columns).to_csv("nodes.csv", index=False)
    edges = pd.DataFrame(random.integers(nodes, size=(2 * nodes, 2)), columns=["source", "target"])
    edges.to_csv("edges.csv", index=False)
    return "dataset=files", "dataset.nodes=nodes.csv", "dataset.edges=edges.csv"


def test_compare_recommends_nothing_for_coin_flips(pgnn):
    files = random_graph(150, label=np.random.default_rng(1).choice(["heads", "tails"], 150))
    printed = pgnn("run", "experiment=compare", *files, "seed=0", *QUICK).stdout
    assert "Use none of these models" in printed and "guessing" in printed
    assert "PGNN + known labels (70%)" in printed


def test_a_regression_is_compared_and_reported_in_its_own_unit(pgnn):
    files = random_graph(300, label=lambda t: 5000 + 900 * t["a"] + 600 * np.sin(t["id"] ** 2))
    task = "dataset.task=regression", "dataset.metric=rmse", "model=majority,boosted_trees,mlp,gcn"
    printed = pgnn("run", "experiment=compare", *files, *task, "seed=0", *QUICK).stdout
    assert 800 < float(re.search(r"\| Mean +\| ([\d.]+)", printed)[1]) < 1200
    assert "lower RMSE is better" in printed and "Use Boosted trees" in printed
    pgnn("report")
    text = Page(Path("outputs/report.html")).text
    assert "Boosted trees" in text.partition("comes first")[0] and "Predicted against true" in text
    assert "by class" not in text
