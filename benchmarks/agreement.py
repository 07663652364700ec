"""How far a model on a device's fast path lies from the plain reference on the CPU, in float64."""

import copy

import torch
from torch.nn.functional import cross_entropy

from pgnn.config.composer import Composer
from pgnn.runs.assembly import CPU, build_model, sizes_of
from pgnn.runs.data import as_model_sees, load_data
from pgnn.training.runtime import runtime
from pgnn.training.source import InputSource, source_for


def device_errors(model, dataset, device):
    """The relative errors of the logits and of the gradient, without dropout."""
    settings = Composer().compose([f"model={model}", f"dataset={dataset}"])
    graph, split = load_data(settings)
    graph, device = as_model_sees(graph, settings.config), torch.device(device)

    def outcome(network, source):
        inputs = source.whole()
        logits = inputs.feed(network.eval())[inputs.rows]
        labels = torch.tensor(graph.labels[split.train], device=logits.device)
        cross_entropy(logits[split.train], labels).backward()
        gradients = [each.grad.ravel() for each in network.parameters() if each.grad is not None]
        return logits.detach().cpu(), torch.cat(gradients).cpu()

    with runtime(seed=0, threads=1, fast=True):
        network = build_model(settings.config, sizes_of(graph))
        plain = InputSource(graph, CPU, fast=False, dtype=torch.float64)
        expected = outcome(copy.deepcopy(network).double(), plain)
        found = outcome(network.to(device), source_for(network, graph, device, fast=True))
    return [((a - b).norm() / b.norm()).item() for a, b in zip(found, expected, strict=True)]
