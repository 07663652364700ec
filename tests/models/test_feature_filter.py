"""B on the features, against its dense formula in float64."""

import copy

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch.testing import assert_close
from torch_geometric.data import Data

import pgnn
from pgnn.datasets.mapped import Mapped
from pgnn.models import PGNN
from pgnn.models.pgnn import feature_filter
from pgnn.models.pgnn.feature_filter import spectrum
from pgnn.ops import Graph, SparseMatrix
from tests.graphs import adjacency, assert_all_close, gradients, random_edges

NODES, FEATURES = 50, 12
EDGES = random_edges(NODES, 120)


@pytest.fixture
def x():
    torch.manual_seed(0)
    return (torch.rand(NODES, FEATURES, dtype=torch.float64) - 0.6).relu()


def dense_b(x, gain, hops=1, rank=FEATURES, weights=None):
    a = adjacency(EDGES, NODES, weights)
    scale = a.sum(1).rsqrt().nan_to_num(posinf=0)
    centred = x - x.mean(0)
    smooth = centred.T @ (scale[:, None] * a * scale).matrix_power(hops) @ centred
    w, v = (each[..., -rank:] for each in torch.linalg.eigh(smooth))
    return gain * centred @ (v * (w / w.max()).clamp(min=0).sqrt()) @ v.T


@pytest.mark.parametrize("hops", [0, 1, 3])
@pytest.mark.parametrize("w0", ["restart", "learned"])
@pytest.mark.parametrize("sparse", [False, True])
def test_the_network_with_b_is_the_network_without_on_x_plus_b(x, w0, hops, sparse):
    settings = {"hidden_channels": 6, "num_layers": 2, "w0": w0, "use_b": False}
    model = PGNN(FEATURES, 3, b_gain=1.7, b_hops=hops, **settings).eval()
    plain = PGNN(FEATURES, 3, **settings).double().eval()
    plain.load_state_dict(model.state_dict(), strict=False)
    weights = 1.0 + EDGES.sum(0) % 3
    logits = model(SparseMatrix.from_dense(x.float()) if sparse else x.float(), EDGES, weights)
    expected = plain(x + dense_b(x, 1.7, hops, weights=weights), EDGES, weights)
    assert_all_close(gradients(logits, model.parameters()), gradients(expected, plain.parameters()))


@pytest.mark.parametrize("formed_up_to", [0, 512])
@pytest.mark.parametrize("form", [np.array, csr_array, lambda x: Mapped(x.shape, x.__getitem__)])
def test_each_solver_and_form_of_x_gives_the_leading_directions(x, form, formed_up_to, monkeypatch):
    small = {"PANEL_VALUES": 5 * NODES, "FORMED_UP_TO": formed_up_to, "BLOCK": 100}
    for name, value in small.items():
        monkeypatch.setattr(feature_filter, name, value)
    module = feature_filter.FeatureFilter(FEATURES, 2.0, 4, 1).double()
    module.fit(spectrum(form(x.numpy()), csr_array(adjacency(EDGES, NODES).numpy()), 1, 4))
    matrix, shift = module(x, Graph.of(EDGES, x), torch.eye(FEATURES).double())
    assert_close(x @ matrix + shift, x + dense_b(x, 2.0, rank=4))


@pytest.mark.parametrize("formed_up_to", [0, 512])
def test_without_edges_b_is_zero(x, formed_up_to, monkeypatch):
    monkeypatch.setattr(feature_filter, "FORMED_UP_TO", formed_up_to)
    encoder = PGNN(FEATURES, 3, b_gain=1.0, b_directions=4).double().eval().encoder
    assert_close(encoder(x, Graph.of(EDGES[:, :0], x)), (x @ encoder.weight + encoder.bias).relu())


def test_saved_weights_keep_their_b_on_a_newer_graph(x):
    model = PGNN(FEATURES, 3, b_gain=1.0).double().eval()
    restored, fresh = copy.deepcopy(model), copy.deepcopy(model)
    model(x, EDGES)
    restored.load_state_dict(model.state_dict())
    newer = x[:40].flip(1), random_edges(40, 90, seed=1)
    assert_close(restored(*newer), model(*newer))
    assert not torch.allclose(fresh(*newer), model(*newer))


@pytest.mark.parametrize(
    "more", ["", "augment.drop_node=0.5 features.known_labels=0.5", "loader=partitions"]
)
def test_training_fits_it_to_the_whole_graph_and_to_no_label(x, more):
    data = Data(x.float(), EDGES, y=torch.arange(NODES) % 2)
    settings = f"model.b_gain=1 dataset.scale=none trainer.max_epochs=1 {more}"
    module = pgnn.train(data, overrides=settings).model.encoder.filter
    factor = module.factor.double()
    assert not factor[FEATURES:].any()
    b = (x - module.mean[:FEATURES]) @ factor[:FEATURES] @ factor[:FEATURES].T
    assert_close(b, dense_b(x, 1.0), atol=1e-5, rtol=0)
