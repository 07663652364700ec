import sys
import types

import pandas as pd
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.nn.models import GraphSAGE
from torch_geometric.utils import k_hop_subgraph

import pgnn
from pgnn.cli import main
from tests.commands.shell import QUICK, ROOT, finish_times, write

GRAPH, TOPIC = ROOT / "docs/examples/graph", "dataset.label=topic trainer.max_epochs=10"
SHORT = ["trainer.max_epochs=30"]


@pytest.fixture
def data():
    club = KarateClub()[0]
    part = torch.arange(34) % 3
    y = torch.where(torch.arange(34) == 33, -1, 10 * club.y + 3)
    masks = {"train_mask": part == 0, "val_mask": part == 1, "test_mask": part == 2}
    return Data(x=3 * club.x, edge_index=club.edge_index, y=y, **masks)


def test_a_result_speaks_of_the_callers_own_nodes_and_labels(data, tmp_path):
    result = pgnn.train(data, overrides=[*SHORT])
    assert result.classes.tolist() == [3, 13, 23, 33] and len(result.history) == 30
    hits = (result.predictions == data.y)[data.test_mask]
    assert hits.double().mean() == result.metrics["test_acc"] > 0.6
    torch.testing.assert_close(
        result.model(result.data.x, result.data.edge_index).softmax(1), result.probabilities
    )
    assert not list(tmp_path.iterdir())


def test_training_is_repeatable_and_leaves_the_caller_alone(data):
    state, x = torch.get_rng_state(), data.x.clone()
    first, again, other = (pgnn.train(data, "gcn", seed=s, overrides=SHORT) for s in (0, 0, 1))
    assert first.metrics == again.metrics != other.metrics
    assert torch.equal(torch.get_rng_state(), state) and torch.equal(data.x, x)


def test_bad_settings_raise_the_public_error(data):
    with pytest.raises(pgnn.InputError, match=r"model\.dropout"):
        pgnn.train(data, overrides=["model.dropout=2"])
    with pytest.raises(pgnn.InputError, match="for sweeps"):
        pgnn.train(data, overrides="tune.trials=5")


def test_a_ready_module_is_trained_in_place(data):
    torch.manual_seed(0)
    module = GraphSAGE(34, 8, 2, 4)
    before = module.convs[0].lin_l.weight.clone()
    result = pgnn.train(data, module, overrides=[*SHORT, "optimizer.lr=0.05", "scheduler=cosine"])
    assert result.model is module and not torch.equal(module.convs[0].lin_l.weight, before)
    assert result.history.lr[0] == pytest.approx(0.05) and result.metrics["val_acc"] > 0.5
    with pytest.raises(pgnn.InputError, match="built already"):
        pgnn.train(data, module, overrides=["model.dropout=0.1"])


def test_another_folders_module_of_the_same_name_is_refused(data, tmp_path):
    for folder in "ab":
        write(tmp_path / folder / "namesake.py", "from pgnn.models import MLP")
        write(tmp_path / folder / "model/net.yaml", "_target_: namesake.MLP")
    pgnn.train(data, "net", overrides="trainer.max_epochs=1", config_dir=tmp_path / "a")
    with pytest.raises(pgnn.InputError, match=r"a.namesake\.py here, not .*b.namesake\.py"):
        pgnn.train(data, "net", config_dir=tmp_path / "b")


def test_a_sweep_returns_its_own_runs_and_resumes():
    first = pgnn.sweep(["model=gcn,mlp", "seed=range(2)", *QUICK])
    pd.testing.assert_frame_equal(
        *(x.drop(columns="run_dir") for x in (first, pgnn.load_runs("outputs")))
    )
    times = finish_times()
    again = pgnn.sweep(f"model=mlp seed='range(2)' {' '.join(QUICK)}")
    assert again.run_id.tolist() == first.run_id[2:].tolist() and finish_times() == times
    with pytest.warns(UserWarning, match="Diverged"):
        assert pgnn.sweep(["optimizer.lr=1e30", *QUICK]).empty


CELL = """
import torch
class Options:
    pass
options, table = Options(), torch.ones(2000)
options.gain, table[500] = 1, 1
def times(k):
    return lambda x: k * options.gain * table[500] * x
scaled = times(1)
class Net(torch.nn.Linear):
    def __init__(self, in_channels, out_channels):
        super().__init__(in_channels, out_channels)
    def forward(self, x):
        return scaled(super().forward(x))
"""


def test_a_model_from_a_notebook_cell_is_retrained_only_when_its_code_changes(monkeypatch):
    write("conf/model/net.yaml", "_target_: __main__.Net")

    def run_id(cell):
        monkeypatch.setitem(sys.modules, "__main__", notebook := types.ModuleType("__main__"))
        exec(cell, vars(notebook))
        return pgnn.sweep(["model=net", *QUICK], config_dir="conf").run_id.item()

    assert run_id(CELL) == run_id(f"\n\nunrelated = 3{CELL}")
    edits = (
        ("= 1, 1", "= 2, 1"),
        ("= 1, 1", "= 1, 2"),
        ("] * x", "] + x"),
        ("s(1)", "s(2)"),
        ("", ""),
    )
    assert len({run_id(CELL.replace(*edit)) for edit in edits}) == 5


def test_it_gives_the_warnings_that_the_command_gives(data):
    with pytest.warns(UserWarning, match="was tuned on split public 0"):
        random = "split=random split.train=0.4 split.val=0.3"
        pgnn.train(data, overrides=f"dataset.name=cora {random} trainer.max_epochs=1")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    files = f"dataset=files dataset.nodes={GRAPH}/papers.csv dataset.edges={GRAPH}/cites.csv"
    pgnn.sweep(f"model=pgnn,gcn {files} {TOPIC} logger=none output_dir={folder}")
    return folder


@pytest.fixture
def frames():
    return pd.read_csv(GRAPH / "papers.csv"), pd.read_csv(GRAPH / "cites.csv")


def test_data_frames_train_and_predict_as_their_files_do(trained, frames, tmp_path):
    papers, cites = frames
    assert not main(["predict", str(trained), "--model", "gcn", "--out", str(tmp_path / "p.csv")])
    written, loaded = pd.read_csv(tmp_path / "p.csv"), pgnn.load(trained, model="gcn")
    pd.testing.assert_frame_equal(loaded.predict(papers.drop(columns="topic"), cites), written)
    result = pgnn.train(papers, "gcn", edges=cites, overrides=TOPIC)
    assert [*result.predictions] == [*written.label] and [*result.nodes] == [*written.node]

    apart = {"labels": papers[[papers.columns[0], "topic"]]}
    found = loaded.predict(papers.drop(columns="topic"), cites, known=True, **apart)
    pd.testing.assert_frame_equal(found, loaded.predict(known=True))
    with pytest.raises(pgnn.InputError, match="needs those of the nodes and edges"):
        loaded.predict(**apart)

    other_unit = papers.assign(authors=86_400 * papers.authors)
    with pytest.raises(pgnn.InputError, match=r"authors.*--force"):
        loaded.predict(other_unit, cites)
    assert len(loaded.predict(other_unit, cites, force=True)) == len(papers)


def test_a_loaded_model_takes_a_pyg_graph(data, tmp_path):
    pgnn.sweep(f"model=gcn dataset=karate trainer.max_epochs=5 logger=none output_dir={tmp_path}")
    loaded = pgnn.load(tmp_path)
    bare = Data(x=torch.eye(34), edge_index=data.edge_index)
    pd.testing.assert_frame_equal(loaded.predict(bare), loaded.predict())


@pytest.mark.parametrize("name", ["pgnn", "gcn"])
def test_pygs_explainer_finds_a_loaded_models_edges_and_features(trained, name):
    loaded = pgnn.load(trained, model=name)
    graph, model = loaded.encode(), loaded.model
    expected = torch.tensor(loaded.predict().iloc[:, 3:].to_numpy(), dtype=torch.float32)
    kind = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(model, GNNExplainer(epochs=3), "model", kind, "attributes", "object")
    found = explainer(graph.x, graph.edge_index, index=0)
    assert found.edge_mask[graph.edge_index[1] == 0].min() > 0 and found.node_mask.sum() > 0
    if name == "gcn":  # Its two layers and their degrees reach no further.
        assert not found.edge_mask[~k_hop_subgraph(0, 3, graph.edge_index)[3]].any()
    probabilities = model(graph.x, graph.edge_index).softmax(dim=1)
    torch.testing.assert_close(probabilities, expected, atol=1e-4, rtol=0)
