import torch
from torch import Tensor

from pgnn.models.base import LabelModel, log_shares
from pgnn.ops import Features, Graph


class Majority(LabelModel):
    """Every node gets the shares that the classes have among the training labels."""

    predicts_from_labels = False
    counts: Tensor

    def __init__(self, out_channels: int) -> None:
        super().__init__()
        self.register_buffer("counts", torch.ones(out_channels))

    def fit(self, x: Features, graph: Graph, val_rows: Tensor, val_labels: Tensor) -> None:
        self.counts.copy_(graph.known.sum(dim=0))

    def logits(self, x: Features, graph: Graph) -> Tensor:
        return log_shares(self.counts.expand(x.shape[0], -1))
