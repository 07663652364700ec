"""Regression and several labels a node, through the real commands."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.nn.models import SGFormer

import pgnn as library
from pgnn.errors import InputError
from tests.commands.shell import records

NODES = 240
RING = np.stack([np.arange(NODES), np.roll(np.arange(NODES), 1)])
GRAPH = "dataset=files", "dataset.nodes=n.csv", "dataset.edges=e.csv", "logger=none"


@pytest.fixture
def nodes():
    """Each amount is a column plus a slow wave round a ring, which only the labels can tell."""
    a, b = np.random.default_rng(0).normal(size=(2, NODES))
    wave = np.sin(np.arange(NODES) / 10)
    pd.DataFrame(RING.T, columns=["source", "target"]).to_csv("e.csv", index=False)
    return pd.DataFrame({"id": range(NODES), "a": a, "b": b, "label": 5e4 + 1e3 * (a + 2 * wave)})


def scores(name):
    return {record.model: record.metrics[name] for record in records()}


def test_the_yardsticks_of_an_amount_and_predictions_in_its_unit(pgnn, nodes):
    nodes.to_csv("n.csv", index=False)
    models = "model=majority,label_propagation,boosted_trees,mlp,correct_smooth"
    pgnn("run", "-m", models, *GRAPH, "dataset.task=regression", "trainer.max_epochs=40")
    r2 = scores("test_r2")
    assert -0.1 < r2["majority"] <= 0 < r2["boosted_trees"] and r2["mlp"] < 0.5
    assert r2["label_propagation"] > 0.4 and r2["correct_smooth"] > 0.85
    assert "correct_smooth" in pgnn("predict", "outputs", "--out", "p.csv", "--known").stdout
    found = pd.read_csv("p.csv")
    assert found.columns.tolist() == ["node", "value", "known_value"]
    np.testing.assert_allclose(found.known_value, nodes.label)
    assert (found.value - nodes.label).abs().mean() < 500


@pytest.mark.parametrize("loader", ["full", "partitions"])
def test_known_amounts_help_and_the_lowest_error_is_kept(pgnn, nodes, loader):
    nodes.to_csv("n.csv", index=False)
    settings = "dataset.task=regression dataset.metric=rmse features.known_labels=0.7"
    settings += " model=gcn_star model.dropout=0 model.norm=none"
    pgnn("run", *GRAPH, *settings.split(), f"loader={loader}", "trainer.max_epochs=40")
    (record,), history = records(), pd.read_csv(next(Path().rglob("history.csv")))
    assert record.best_epoch == history.val_rmse.argmin() + 1
    assert record.metrics["test_r2"] > 0.6 and not record.definition().higher_is_better
    pgnn("predict", "outputs", "--out", "p.csv")
    assert np.corrcoef(pd.read_csv("p.csv").value, nodes.label)[0, 1] > 0.8


def test_several_labels(pgnn, nodes):
    has = pd.DataFrame({"high": nodes.a > 0, "wide": nodes.b.abs() > 0.7, "any": nodes.a > -2})
    cells = ["|".join(has.columns[row]) or "wide" for row in has.to_numpy()]
    nodes.assign(label=cells).to_csv("n.csv", index=False)
    models = "model=majority,boosted_trees,mlp"
    pgnn("run", "-m", models, *GRAPH, "dataset.task=multilabel", "trainer.max_epochs=40")
    found = scores("test_roc_auc")
    assert found["majority"] == 0.5 and min(found["mlp"], found["boosted_trees"]) > 0.8
    pgnn("predict", "outputs", "--model", "mlp", "--out", "p.csv")
    predicted = pd.read_csv("p.csv")
    assert predicted.columns.tolist() == ["node", "label", "any", "high", "wide"]
    assert (predicted.label.str.contains("high") == has.high).mean() > 0.85


@pytest.mark.parametrize(
    ("model", "settings", "reason"),
    [
        ("gcn", "objective=consistency", "objective=consistency needs one class"),
        ("pgnn_literal", "", "pgnn_literal needs one class"),
        (SGFormer(2, 4, 1), "", "ends in log_softmax"),
        ("gcn", "dataset.metric=roc_auc", "one of r2, rmse, mae"),
    ],
)
def test_what_cannot_serve_an_amount_is_refused(model, settings, reason):
    data = Data(torch.randn(NODES, 2), torch.tensor(RING), y=torch.randn(NODES))
    with pytest.raises(InputError, match=reason):
        library.train(data, model, overrides=f"dataset.task=regression {settings}")
