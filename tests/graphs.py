"""Small graphs, and dense float64 operators written without the package."""

import torch

import pgnn.ops.dropout


def random_edges(nodes, count, seed=0, isolated=2):
    """Undirected, without self-loops, and with the last nodes isolated."""
    generator = torch.Generator().manual_seed(seed)
    edges = torch.randint(nodes - isolated, (2, count), generator=generator)
    edges = edges[:, edges[0] != edges[1]]
    return torch.cat([edges, edges.flip(0)], dim=1).unique(dim=1)


def adjacency(edge_index, nodes, weights=None):
    matrix = torch.zeros(nodes, nodes, dtype=torch.float64)
    matrix[edge_index[1], edge_index[0]] = 1.0 if weights is None else weights.double()
    return matrix


def renormalised(edge_index, nodes, weights=None):
    looped = adjacency(edge_index, nodes, weights) + torch.eye(nodes)
    scale = looped.sum(dim=1).rsqrt()
    return scale[:, None] * looped * scale


def shake(module, size=0.3):
    """Move the weights off their starting values, many of which are zero."""
    with torch.no_grad():
        for parameter in module.parameters():
            if parameter.requires_grad:
                parameter += size * torch.randn_like(parameter)
    return module


def gradients(output, inputs):
    probe = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    inputs = [each for each in inputs if each is not None and each.requires_grad]
    found = torch.autograd.grad(
        (output * probe.to(output.dtype)).sum(), inputs, materialize_grads=True
    )
    return [output.detach(), *found]


def assert_all_close(actual, expected, tolerance=2e-4):
    assert len(actual) == len(expected)
    for got, wanted in zip(actual, expected, strict=True):
        scale = max(1.0, float(wanted.abs().max())) if wanted.numel() else 1.0
        torch.testing.assert_close(got.double(), wanted.double(), rtol=0, atol=tolerance * scale)


def share_masks(monkeypatch):
    """Make the reference draw the kernels' masks, so that the two can be compared in training."""

    def dropout(x, p):
        mask = pgnn.ops.dropout.draw_mask(p)
        return x * pgnn.ops.dropout.run_activate(torch.ones(x.shape), False, mask).to(x.dtype)

    monkeypatch.setattr(torch.nn.functional, "dropout", dropout)
