import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub

import pgnn

SHORT = ["trainer.max_epochs=30"]


@pytest.fixture
def data():
    club = KarateClub()[0]
    part = torch.arange(34) % 3
    y = torch.where(torch.arange(34) == 33, -1, 10 * club.y + 3)
    masks = {"train_mask": part == 0, "val_mask": part == 1, "test_mask": part == 2}
    return Data(x=3 * club.x, edge_index=club.edge_index, y=y, **masks)


def test_a_result_speaks_of_the_callers_own_nodes_and_labels(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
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
