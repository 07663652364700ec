"""The methods that PyG has no layer for, against their equations in dense float64."""

import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, prelu
from torch.testing import assert_close

import pgnn.models.sgc
from pgnn import models
from pgnn.ops import Graph
from tests.graphs import adjacency, random_edges, renormalised, shake

N, FEATURES, CLASSES = 20, 6, 3
EDGES = random_edges(N, 35)
A_HAT = renormalised(EDGES, N)


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.rand(N, FEATURES, dtype=torch.float64)


def made(kind, size=0.3, **arguments):
    return shake(kind(FEATURES, CLASSES, **arguments).double(), size).eval()


def affine(layer, x):
    return x @ layer.weight + layer.bias


def edge_differences(of_i, of_j):
    """A row for each directed edge (i, j), which takes of_i · u_i − of_j · u_j."""
    eye = torch.eye(N, dtype=torch.float64)
    return of_i[:, None] * eye[EDGES[0]] - of_j[:, None] * eye[EDGES[1]]


def test_sgc_propagates_once_for_a_graph(x, monkeypatch):
    calls, polynomial = [], pgnn.models.sgc.polynomial
    monkeypatch.setattr(pgnn.models.sgc, "polynomial", lambda *a: calls.append(a) or polynomial(*a))
    model, graph = made(models.SGC), Graph.of(EDGES, x)
    for _ in range(3):
        assert_close(model(x, graph), affine(model.classifier, A_HAT @ A_HAT @ x))
    assert len(calls) == 1


def test_the_dropedge_backbone_with_a_random_walk_and_a_self_weight(x):
    model = made(models.GCN, num_layers=1, operator="random_walk", self_weight=True)
    looped, (layer,) = adjacency(EDGES, N) + torch.eye(N), model.layers
    walk = looped / looped.sum(dim=1, keepdim=True)
    assert_close(model(x, EDGES), affine(layer, walk @ x) + x @ layer.self_weight)


@pytest.mark.parametrize("training", [False, True])
def test_grand(x, training):
    model = made(models.GRAND, 1.0, hops=3, dropout=0.0).train(training)
    torch.manual_seed(1)
    kept = torch.nn.functional.dropout(x.new_ones(N, 1)) != 0 if training else 0.5
    mixed = sum(A_HAT.matrix_power(k) for k in range(4)) / 4 @ (kept * x)
    torch.manual_seed(1)
    assert_close(model(x, EDGES), affine(model.decoder, affine(model.encoder, mixed).relu()))


def test_dgi(x):
    model = made(models.DGI, hidden_channels=5)
    torch.manual_seed(1)
    real, fake = (
        prelu(affine(model.encoder, A_HAT @ rows), model.slope)
        for rows in (x, x[torch.randperm(N)])
    )
    scores = torch.cat([real, fake]) @ model.critic @ real.mean(0).sigmoid() + model.critic_bias
    loss = binary_cross_entropy_with_logits(scores, (torch.arange(2 * N) < N).double())
    torch.manual_seed(1)
    assert_close(model.infomax_loss(x, Graph.of(EDGES, x)), loss)
    assert_close(model(x, EDGES), affine(model.probe, real))


@pytest.mark.parametrize("dynamics", ["diffusion", "mixed"])
def test_pdegcn(x, dynamics):
    model = made(models.PDEGCN, hidden_channels=5, num_layers=3, step_size=0.7, dynamics=dynamics)
    g, h = edge_differences(*[A_HAT[*EDGES]] * 2), 0.7
    beta = model.wave.sigmoid() if dynamics == "mixed" else 0
    u = before = (x @ model.encoder.weight).relu()
    for k in model.layers:
        flux = g.T @ (g @ u @ k.T).relu() @ k
        known = beta / h**2 * (2 * u - before) + (1 - beta) / h * u - flux
        u, before = known / (beta / h**2 + (1 - beta) / h), u
    assert_close(model(x, EDGES), u @ model.decoder.weight)


def gind_step(model, z, h):
    s = (2 * (adjacency(EDGES, N).sum(dim=1) + 1)).rsqrt()
    g, w = edge_differences(s[EDGES[0]], s[EDGES[1]]), model.flux_weight
    z = z - model.smoothing * torch.func.grad(lambda z: (g @ z).square().sum() / N)(z)
    flux = torch.tanh(g @ (z + h / s[:, None]) @ w.T)
    flux = model.flux_scale * flux / flux.std(correction=0)
    return (1 - model.alpha) * z - model.alpha * g.T @ flux @ w, s


def test_gind_takes_its_steps(x):
    model = made(models.GIND, hidden_channels=4, max_steps=6, smoothing=2.0, tolerance=0.0)
    h = affine(model.encoder, x)
    z = torch.zeros_like(h)
    for _ in range(6):
        z, s = gind_step(model, z, h)
    assert_close(model(x, EDGES), affine(model.decoder, s[:, None] * z + h))


def test_gind_stops_at_a_fixed_point(x):
    model = made(models.GIND, 0.0, hidden_channels=4, alpha=0.05, max_steps=5000, tolerance=1e-10)
    h = 5 * affine(model.encoder, x)
    z = model.solve(h, Graph.of(EDGES, x))
    assert z.norm() > 1
    assert_close(gind_step(model, z, h)[0], z)
