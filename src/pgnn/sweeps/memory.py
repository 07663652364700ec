"""A rough figure for the memory that a job needs, to refuse it early and to size a pool."""

import warnings
from contextlib import suppress
from typing import Any

import torch
from torch.nn.parameter import is_lazy

from pgnn.config.settings import Settings
from pgnn.datasets import Dataset
from pgnn.models.pgnn.network import RECOMPUTE_ABOVE
from pgnn.runs.assembly import build_model, sizes_of
from pgnn.training.runtime import runtime

STATES_A_LAYER = 7
RECOMPUTED_STATES = 20
COPIES_OF_WEIGHTS = 5  # With their gradients, Adam's two averages, and the best so far.


def estimate_bytes(settings: Settings, dataset: Dataset) -> int:
    """Good to a factor of about two for the built-in models."""
    model, (nodes, features) = settings.config["model"], dataset.features.shape
    name = model["_target_"].removeprefix("pgnn.models.")
    width, layers = _count(model, "hidden_channels", 64), _count(model, "num_layers", 2)
    foreign = name == model["_target_"]
    densifies = foreign or name in ("SGC", "GRAND", "PGNNLiteral") or not settings.config["fast"]
    on_edges = foreign or name in ("PDEGCN", "GIND")
    rows = nodes + dataset.edges.shape[1] * on_edges
    states = (STATES_A_LAYER if name == "PGNN" else 2) * layers + 2
    if name == "PGNN" and nodes * width * layers > RECOMPUTE_ABOVE:
        states = layers + RECOMPUTED_STATES
    views = _count(settings.config["objective"], "views", 1)
    graph = 60 * dataset.edges.shape[1] + 30 * dataset.features.size
    heads = _count(model, "heads", 1) if name == "GAT" else 1
    attention = STATES_A_LAYER * layers * (nodes + dataset.edges.shape[1]) * (name == "GAT")
    values = heads * (rows * width * states + attention) + 2 * nodes * features * densifies
    if values > 1e12:  # It may have too many layers even to count their weights.
        return 4 * values
    return 4 * (views * values + COPIES_OF_WEIGHTS * _weights(settings, dataset)) + graph


def _weights(settings: Settings, dataset: Dataset) -> int:
    """Counted on a model that has shapes but no memory. One that cannot be so built counts 0."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        with runtime(0, 1, fast=False), torch.device("meta"):
            model = build_model(settings.config, sizes_of(dataset))
        return sum(each.numel() for each in model.parameters() if not is_lazy(each))
    return 0


def _count(section: dict[str, Any], key: str, otherwise: int) -> int:
    return section[key] if isinstance(section.get(key), int) else otherwise
