"""From logits to a class and to honest probabilities. Both are fitted on the validation nodes."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import cross_entropy

from pgnn.errors import InputError
from pgnn.training.metrics import Metric, ranked_counts

Threshold = Literal["auto", "none", "f1", "balanced_acc"] | Annotated[float, Field(gt=0, lt=1)]
AUTO: dict[str, Threshold] = {"average_precision": "f1", "balanced_acc": "balanced_acc"}


def threshold_for(threshold: Threshold, metric: Metric, classes: int) -> Threshold:
    if threshold == "auto":
        return AUTO.get(metric.name, "none") if classes == 2 else "none"
    if threshold != "none" and classes != 2:
        raise InputError(
            f"selection.threshold needs 2 classes, not {classes}; try objective=weighted instead"
        )
    return threshold


@dataclass(frozen=True)
class Decision:
    """Attributes:
    shift: Added to the logits before the largest is taken. It stands for the threshold.
    scale, bias: The softmax of scale · logits + bias is calibrated.
    """

    shift: list[float]
    scale: float
    bias: list[float]

    @classmethod
    def fit(cls, logits: Tensor, labels: Tensor, threshold: Threshold, positive: int) -> Self:
        logits, labels = logits.double().cpu(), labels.cpu()
        shift = [0.0] * logits.shape[1]
        if isinstance(threshold, float):
            shift[positive] = math.log(1 / threshold - 1)
        elif threshold != "none":
            margins = logits[:, positive] - logits[:, 1 - positive]
            shift[positive] = -_best_cut(margins, labels == positive, threshold)
        return cls(shift, *_calibration(logits, labels))

    def decided(self, logits: Tensor) -> Tensor:
        return logits + logits.new_tensor(self.shift)

    def calibrated(self, logits: Tensor) -> Tensor:
        return self.scale * logits + logits.new_tensor(self.bias)


def _best_cut(margins: Tensor, is_positive: Tensor, goal: str) -> float:
    """Halfway between the last node that is best called positive and the next."""
    values, hits, called = ranked_counts(margins, is_positive)
    positives, negatives = hits[-1], called[-1] - hits[-1]
    if len(values) == 1 or not positives or not negatives:
        return 0.0
    f1, recalls = 2 * hits / (called + positives), hits / positives - (called - hits) / negatives
    best = int((f1 if goal == "f1" else recalls)[:-1].argmax())
    return float(values[best : best + 2].mean())


@torch.enable_grad()
def _calibration(logits: Tensor, labels: Tensor) -> tuple[float, list[float]]:
    """A temperature, and a bias for each class. A weak prior keeps both finite on few nodes."""
    weights = logits.new_zeros(1 + logits.shape[1], requires_grad=True)
    solver = torch.optim.LBFGS([weights], tolerance_grad=1e-4, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        solver.zero_grad()
        scaled = weights[0].clamp(-10, 10).exp() * logits + weights[1:]
        total = cross_entropy(scaled, labels) + 0.1 * weights.square().sum() / len(labels)
        total.backward()
        return total

    solver.step(loss)
    log_scale, *bias = weights.tolist()
    return math.exp(min(max(log_scale, -10), 10)), bias
