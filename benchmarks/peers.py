"""The same recipes from stock PyG layers in a plain loop, as one would write them without pgnn."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn.functional import cross_entropy, dropout, elu
from torch_geometric.nn import APPNP, ChebConv, GATConv, GCN2Conv, GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_self_loops, to_torch_csr_tensor

from pgnn.runs.data import load_dataset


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


class Starred(nn.Module):
    """GCN*, with batch norm and its learned residual."""

    def __init__(self, features, classes, s):
        super().__init__()
        width, self.rate = s["hidden_channels"], s["dropout"]
        sizes = [features] + [width] * (s["num_layers"] - 1)
        self.convs = nn.ModuleList(GCNConv(size, width, normalize=False) for size in sizes)
        self.residuals = nn.ModuleList(nn.Linear(size, width) for size in sizes)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in sizes)
        self.decoder = nn.Linear(width, classes)

    def forward(self, x, *graph):
        for conv, residual, norm in zip(self.convs, self.residuals, self.norms, strict=True):
            x = dropout(norm(conv(x, *graph) + residual(x)).relu(), self.rate, self.training)
        return self.decoder(x)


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
    return (Starred if name == "gcn_star" else Deep)(features, classes, s)


def prepare(name, edge_index, nodes, csr):
    """Self-loops and normalisation are done once, outside the timed loop."""
    if name == "cheb":  # ChebConv takes no sparse adjacency.
        return (edge_index,)
    if name == "gat":
        graph = add_self_loops(edge_index, num_nodes=nodes)[:1]
    else:
        graph = gcn_norm(edge_index, num_nodes=nodes)
    return (to_torch_csr_tensor(*graph, size=nodes),) if csr else graph


def dense(features):
    return features.toarray() if hasattr(features, "toarray") else features


def train_for_ever(spec, tick, *, csr, device, input_dropout=True):
    """Call `tick` after each step and its validation pass."""
    name, config, dataset = spec.model, spec.config, load_dataset(spec.config["dataset"])
    torch.set_num_threads(config["threads"])
    split = dataset.splits[0]
    arrays = dense(dataset.features), dataset.labels, split.train, split.val, dataset.edges
    x, y, train, val, edges = (torch.tensor(each, device=device) for each in arrays)
    graph = prepare(name, edges, len(x), csr)
    model = build(name, config["model"], x.shape[1], len(dataset.classes), input_dropout).to(device)
    optimizer = torch.optim.Adam(model.parameters(), config["optimizer"]["lr"], weight_decay=5e-4)
    while True:
        optimizer.zero_grad()
        cross_entropy(model.train()(x, *graph)[train], y[train]).backward()
        optimizer.step()
        with torch.no_grad():
            logits = model.eval()(x, *graph)[val]
            cross_entropy(logits, y[val]).item(), (logits.argmax(1) == y[val]).sum().item()
        tick()


def dense_products_for_ever(spec, tick, *, device):
    """Only the matrix products that no sparse trick removes, by `torch.mm`: the floor."""
    s, dataset = spec.config["model"], load_dataset(spec.config["dataset"])
    torch.set_num_threads(spec.config["threads"])
    width = s["hidden_channels"] * s.get("heads", 1)
    outputs = len(dataset.classes) * (s["order"] + 1 if spec.model == "cheb" else 1)
    # A weight is used in training, in validation, and twice in the backward pass. B adds six uses.
    uses = {"gcnii": 4, "pgnn": 10, "gcn_star": 8}.get(spec.model, 0) * s["num_layers"]
    h, out = torch.randn(2, dataset.num_nodes, width, device=device)
    square = torch.randn(width, width, device=device)
    last = torch.randn(width, outputs * s.get("output_heads", 1), device=device)
    while True:
        for _ in range(uses):
            torch.mm(h, square, out=out)
        for _ in range(4):
            logits = torch.mm(last.T, h.T)
        logits[0, 0].item()  # A GPU has finished only when a result is read.
        tick()
