"""With the same weights, each baseline gives the output of the matching PyG layers."""

import pytest
import torch
from torch import nn
from torch.nn.functional import elu
from torch.testing import assert_close
from torch_geometric import nn as pyg

from pgnn import models
from tests.graphs import random_edges, shake

FEATURES, CLASSES = 11, 4
EDGES = random_edges(30, 50)[:, 7:]  # Some edges now run one way only.


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.randn(30, FEATURES)


def holding(layer, **values):
    layer.load_state_dict({name.replace("__", "."): value for name, value in values.items()})
    return layer.eval()


def gcn_conv(layer):
    return holding(pyg.GCNConv(*layer.weight.shape), lin__weight=layer.weight.T, bias=layer.bias)


def linear(layer):
    return holding(nn.Linear(*layer.weight.shape), weight=layer.weight.T, bias=layer.bias)


def same(model, x, expected, *edge_weight):
    assert_close(model.eval()(x, EDGES, *edge_weight), expected, rtol=1e-4, atol=1e-4)


def test_mlp(x):
    model = shake(models.MLP(FEATURES, CLASSES))
    first, second = map(linear, model.layers)
    same(model, x, second(first(x).relu()))


def test_gcn(x):
    model, weights = shake(models.GCN(FEATURES, CLASSES)), torch.rand(EDGES.shape[1])
    first, second = map(gcn_conv, model.layers)
    same(model, x, second(first(x, EDGES, weights).relu(), EDGES, weights), weights)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_cheb(x, order):
    model, edges = shake(models.ChebNet(FEATURES, CLASSES, order=order)), random_edges(30, 50)
    first, second = (
        holding(
            pyg.ChebConv(*layer.weight.shape[1:], order + 1),
            bias=layer.bias,
            **{f"lins__{k}__weight": weight.T for k, weight in enumerate(layer.weight)},
        )
        for layer in model.layers
    )
    expected = second(first(x, edges, lambda_max=2).relu(), edges, lambda_max=2)
    assert_close(model.eval()(x, edges), expected, rtol=1e-4, atol=1e-4)


def test_gat(x):
    def conv(layer, concat):
        heads, inputs, outputs = layer.weight.shape
        return holding(
            pyg.GATConv(inputs, outputs, heads, concat),
            lin__weight=layer.weight.transpose(1, 2).flatten(0, 1),
            att_src=layer.source.permute(2, 0, 1),
            att_dst=layer.target.permute(2, 0, 1),
            bias=layer.bias.ravel() if concat else layer.bias.mean(dim=0),
        )

    model = shake(models.GAT(FEATURES, CLASSES, output_heads=3))
    first, second = map(conv, model.layers, [True, False])
    same(model, x, second(elu(first(x, EDGES)), EDGES))


def test_jknet(x):
    model = shake(models.JKNet(FEATURES, CLASSES, hidden_channels=6, num_layers=4))
    *hidden, last = map(gcn_conv, model.layers)
    states = [x]
    for conv in hidden:
        states.append(conv(states[-1], EDGES).relu())
    same(model, x, last(pyg.JumpingKnowledge("cat")(states[1:]), EDGES))


def test_appnp(x):
    model = shake(models.APPNP(FEATURES, CLASSES, hops=10, alpha=0.15))
    first, second = map(linear, model.layers)
    same(model, x, pyg.APPNP(10, 0.15)(second(first(x).relu()), EDGES))


def test_gcnii(x):
    model = shake(models.GCNII(FEATURES, CLASSES, hidden_channels=8, num_layers=5, theta=0.6))
    h = h_0 = linear(model.encoder)(x).relu()
    for depth, weight in enumerate(model.layers, 1):
        h = holding(pyg.GCN2Conv(8, 0.1, 0.6, depth), weight1=weight)(h, h_0, EDGES).relu()
    same(model, x, linear(model.decoder)(h))


def test_sgc(x):
    model = shake(models.SGC(FEATURES, CLASSES, hops=3))
    own, conv = model.classifier, pyg.SGConv(FEATURES, CLASSES, 3)
    same(model, x, holding(conv, lin__weight=own.weight.T, lin__bias=own.bias)(x, EDGES))


def test_gin(x):
    model = shake(models.GIN(FEATURES, CLASSES, hidden_channels=7))
    first, second = (pyg.GINConv(nn.Identity(), layer.epsilon.item()) for layer in model.layers)
    for conv, layer in zip((first, second), model.layers, strict=True):
        conv.nn = nn.Sequential(linear(layer.first), nn.ReLU(), linear(layer.second))
    same(model, x, second(first(x, EDGES).relu(), EDGES))
