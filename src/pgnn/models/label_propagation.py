from typing import Literal

from torch import Tensor

from pgnn.bounds import Count, Share, checked
from pgnn.models.base import LabelModel, log_shares
from pgnn.ops import Features, Graph, SparseMatrix, polynomial

Spreader = Literal["symmetric", "renormalised", "mean", "share"]


def spreader(graph: Graph, kind: Spreader) -> SparseMatrix:
    """D^(-1/2) A D^(-1/2), the same with self-loops, D⁻¹A or AD⁻¹."""
    if kind == "renormalised":
        return graph.normalised
    if kind == "symmetric":
        return graph.chebyshev.with_values(-graph.chebyshev.values)
    inverse = 1 / graph.adjacency.row_sums().clamp(min=1e-12)
    return graph.adjacency.scaled(*((inverse, None) if kind == "mean" else (None, inverse)))


def spread(matrix: SparseMatrix, start: Tensor, alpha: float, steps: int, low: float = 0) -> Tensor:
    """Repeat F ← α M F + (1 − α) F₀, keeping F between `low` and 1."""
    values = start
    for _ in range(steps):
        values = polynomial(matrix, [0, alpha], values, (1 - alpha, start)).clamp(low, 1)
    return values


@checked
class LabelPropagation(LabelModel):
    """Zhou et al., "Learning with Local and Global Consistency", 2003.

    The training labels are spread along the edges. There are no weights, and features are ignored.
    A node that no label reaches gets the shares that the classes have among the labels.
    """

    def __init__(
        self, *, alpha: Share = 0.9, steps: Count = 50, operator: Spreader = "symmetric"
    ) -> None:
        super().__init__()
        self.alpha, self.steps, self.operator = alpha, steps, operator

    def logits(self, x: Features, graph: Graph) -> Tensor:
        scores = spread(spreader(graph, self.operator), graph.known, self.alpha, self.steps)
        return log_shares(scores.where(scores.any(dim=1, keepdim=True), graph.known.sum(dim=0)))
