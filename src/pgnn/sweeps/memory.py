"""A rough figure for the memory that a job needs, to refuse it early and to size a pool."""

from typing import Any

from pgnn.config.settings import Settings
from pgnn.datasets import Dataset
from pgnn.models.pgnn.network import RECOMPUTE_ABOVE

STATES_A_LAYER = 7
RECOMPUTED_STATES = 20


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
    return 4 * views * (rows * width * states + 2 * nodes * features * densifies) + graph


def _count(section: dict[str, Any], key: str, otherwise: int) -> int:
    return section[key] if isinstance(section.get(key), int) else otherwise
