"""The same recipes from stock PyG layers in a plain loop, as one would write them without pgnn."""

import time
from itertools import pairwise

import torch
from torch import nn
from torch.nn.functional import cross_entropy, dropout, elu
from torch_geometric.nn import APPNP, ChebConv, GATConv, GCN2Conv, GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_self_loops, to_torch_csr_tensor


class Stack(nn.Module):
    """GCN, ChebNet and GAT: dropout before each layer, and an activation between layers."""

    def __init__(self, layers, rate, input_rate, activation=torch.relu):
        super().__init__()
        self.layers, self.activation = nn.ModuleList(layers), activation
        self.rate, self.input_rate = rate, input_rate

    def forward(self, x, *graph):
        x = self.layers[0](dropout(x, self.input_rate, self.training), *graph)
        for layer in self.layers[1:]:
            x = layer(dropout(self.activation(x), self.rate, self.training), *graph)
        return x


class Propagated(nn.Module):
    def __init__(self, layers, rate, hops, alpha):
        super().__init__()
        self.mlp = Stack(layers, rate, rate)
        self.propagate = APPNP(hops, alpha, normalize=False)

    def forward(self, x, *graph):
        return self.propagate(self.mlp(x), *graph)


class Deep(nn.Module):
    def __init__(self, features, classes, s):
        super().__init__()
        width, self.rate = s["hidden_channels"], s["dropout"]
        self.encoder, self.decoder = nn.Linear(features, width), nn.Linear(width, classes)
        self.layers = nn.ModuleList(
            GCN2Conv(width, s["alpha"], s["theta"], depth + 1, normalize=False)
            for depth in range(s["num_layers"])
        )

    def forward(self, x, *graph):
        x = x_0 = self.encoder(dropout(x, self.rate, self.training)).relu()
        for layer in self.layers:
            x = layer(dropout(x, self.rate, self.training), x_0, *graph).relu()
        return self.decoder(dropout(x, self.rate, self.training))


def build(name, s, features, classes, input_dropout):
    """`s` is the `model` section of pgnn's own config."""
    width, rate = s["hidden_channels"], s["dropout"]
    shapes = list(pairwise([features, width, classes]))
    if name == "gcn":
        layers = [GCNConv(*shape, normalize=False, bias=s["bias"]) for shape in shapes]
        return Stack(layers, rate, rate * input_dropout)
    if name == "cheb":
        return Stack([ChebConv(*x, s["order"] + 1, bias=s["bias"]) for x in shapes], rate, rate)
    if name == "gat":  # Stock layers have one input mask for all heads, and none on the values.
        common = {"dropout": s["attention_dropout"], "add_self_loops": False}
        first = GATConv(features, width, s["heads"], **common)
        last = GATConv(width * s["heads"], classes, s["output_heads"], concat=False, **common)
        return Stack([first, last], rate, rate, elu)
    if name == "appnp":
        return Propagated([nn.Linear(*shape) for shape in shapes], rate, s["hops"], s["alpha"])
    return Deep(features, classes, s)


def prepare(name, edge_index, nodes, csr):
    """Self-loops and normalisation are done once, outside the timed loop."""
    if name == "cheb":  # ChebConv takes no sparse adjacency.
        return (edge_index,)
    if name == "gat":
        graph = add_self_loops(edge_index, num_nodes=nodes)[:1]
    else:
        graph = gcn_norm(edge_index, num_nodes=nodes)
    return (to_torch_csr_tensor(*graph, size=nodes),) if csr else graph


def epoch_ends(name, config, dataset, split, *, csr, input_dropout):
    """Train for ever, and yield the time after each step and its validation pass."""
    features = dataset.features
    x = torch.tensor(features.toarray() if hasattr(features, "toarray") else features)
    y, train, val = map(torch.tensor, (dataset.labels, split.train, split.val))
    graph = prepare(name, torch.tensor(dataset.edges), len(x), csr)
    model = build(name, config["model"], x.shape[1], len(dataset.classes), input_dropout)
    optimizer = torch.optim.Adam(model.parameters(), config["optimizer"]["lr"], weight_decay=5e-4)
    while True:
        optimizer.zero_grad()
        cross_entropy(model.train()(x, *graph)[train], y[train]).backward()
        optimizer.step()
        with torch.no_grad():
            logits = model.eval()(x, *graph)[val]
            cross_entropy(logits, y[val]).item(), (logits.argmax(1) == y[val]).sum().item()
        yield time.perf_counter()
