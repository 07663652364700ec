"""Training labels as features: no node sees its own in the loss, and no other label is shown."""

import io
from pathlib import Path

import pandas as pd
import pytest
import torch
from pytorch_lightning import LightningModule, Trainer
from torch_geometric.nn.models import GraphSAGE

import pgnn
from pgnn.errors import Notice
from pgnn.models import GCN
from pgnn.ops import dense
from pgnn.training import GraphDataModule, NodeClassifier, Supervised
from pgnn.training.partitions import Partitions
from tests.training.test_label_inputs import clustered

SHOWN = ["features.known_labels=0.7", "trainer.max_epochs=30", "recipe=none"]


class Witness(Supervised):
    def __init__(self):
        self.steps = []

    def loss(self, model, view, train, epoch):
        columns = dense(train.inputs.x)[:, -3:]
        self.steps.append((train.inputs.pick(columns, train.nodes), columns, train.nodes))
        return super().loss(model, view, train, epoch)


@pytest.mark.parametrize("partitions", [None, Partitions(parts=4, parts_a_step=2)])
@pytest.mark.parametrize("sparse", [False, True])
def test_a_step_shows_its_share_and_learns_from_the_other_training_nodes(sparse, partitions):
    data, witness = clustered(200), Witness()
    data.x = torch.eye(200) if sparse else data.x
    served = GraphDataModule(data, known_labels=0.7, partitions=partitions)
    trainer = Trainer(max_epochs=3, barebones=True, limit_val_batches=0)
    trainer.fit(NodeClassifier(GCN(served.num_features, 2), witness), served)
    for own, columns, nodes in witness.steps:
        assert not own.any()
        shown = columns[:, -1].sum().item()
        assert shown / (shown + len(nodes)) == pytest.approx(0.7, abs=0.03)
        assert partitions or (data.train_mask[nodes].all() and shown + len(nodes) == 100)
    assert len({tuple(nodes.tolist()) for *_, nodes in witness.steps}) == len(witness.steps)


def test_a_lightning_module_of_the_users_gets_the_same():
    class Own(LightningModule):
        def __init__(self):
            super().__init__()
            self.linear, self.steps = torch.nn.Linear(5, 2), []

        def forward(self, x):
            return self.linear(x)

        def training_step(self, batch):
            self.steps.append((batch.x[batch.train_mask, 2:].sum(), batch.x[:, -1].sum()))
            return self(batch.x).sum()

    model = pgnn.train(clustered(200), Own(), overrides=[*SHOWN, "trainer.max_epochs=2"]).model
    assert model.steps == [(0, 70), (0, 70)]


@pytest.mark.parametrize("make", [lambda: "gcn_star", lambda: GraphSAGE(5, 16, 2, 2)])
def test_true_labels_help_and_shuffled_ones_score_at_chance(make):
    data = clustered()
    assert pgnn.train(data, make(), overrides=SHOWN).metrics["test_acc"] > 0.9
    data.y = data.y[torch.randperm(len(data.y))]
    scores = pgnn.train(data, make(), overrides=SHOWN).metrics
    assert [scores["val_acc"], scores["test_acc"]] == pytest.approx([0.5, 0.5], abs=0.13)


def test_no_validation_or_test_label_is_shown():
    data, fixed = clustered(200), [*SHOWN, "trainer.max_epochs=3", "selection.keep=last"]
    before = pgnn.train(data, "gcn", overrides=fixed)
    data.y = data.y.where(data.train_mask, 1 - data.y)
    assert torch.equal(before.probabilities, pgnn.train(data, "gcn", overrides=fixed).probabilities)


@pytest.mark.parametrize("model", ["boosted_trees", "correct_smooth", "dgi"])
def test_a_model_that_is_fitted_on_all_labels_at_once_is_not_shown_them(model):
    with pytest.warns(Notice, match="known_labels has no effect"):
        result = pgnn.train(clustered(60), model, overrides=[*SHOWN, "trainer.max_epochs=2"])
    assert result.data.num_features == 2


def test_a_model_that_was_not_shown_them_has_one_row_which_does_not_claim_it(pgnn):
    sweep = "model=majority,pgnn", "features.known_labels=0,0.7", "dataset=karate", "logger=none"
    pgnn("run", "-m", *sweep, "trainer.max_epochs=1")
    table = pgnn("table", "outputs", "--format", "csv").stdout
    rows = pd.read_csv(io.StringIO(table)).fillna({"variant": ""})
    claims = rows.variant.str.contains("known_labels")
    assert sorted(zip(rows.model, claims, strict=True)) == [
        ("majority", False),
        ("pgnn", False),
        ("pgnn", True),
    ]


def test_a_saved_model_uses_the_labels_that_it_is_given(pgnn):
    data = clustered(200)
    pd.DataFrame(data.edge_index.T, columns=["source", "target"]).to_csv("e.csv", index=False)
    nodes = pd.DataFrame({"id": range(200), "a": data.x[:, 0], "label": data.y})
    nodes.to_csv("n.csv", index=False)
    graph = "dataset=files", "dataset.nodes=n.csv", "dataset.edges=e.csv"
    pgnn("run", "model=gcn_star", *graph, *SHOWN, "logger=none")
    nodes.assign(label=(1 - nodes.label).astype("Int64").where(nodes.id < 140)).to_csv(
        "flipped.csv", index=False
    )
    pgnn("predict", "outputs", "dataset.nodes=flipped.csv", "--out", "p.csv")
    found = pd.read_csv(Path("p.csv")).set_index("node").label.loc[140:]
    assert (found == 1 - nodes.label[140:]).mean() > 0.85
