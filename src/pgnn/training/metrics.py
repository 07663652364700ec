"""Scores of logits against labels, as fractions."""

from collections.abc import Callable

import torch
from torch import Tensor

from pgnn.training.data import Batch


def accuracy(logits: Tensor, labels: Tensor) -> float:
    return int((logits.argmax(dim=1) == labels).sum()) / len(labels)


def macro_f1(logits: Tensor, labels: Tensor) -> float:
    """The mean F1 over the classes that occur among the labels or the predictions."""
    classes, predicted = logits.shape[1], logits.argmax(dim=1)
    hits = torch.bincount(labels[predicted == labels], minlength=classes).double()
    seen = torch.bincount(torch.cat([labels, predicted]), minlength=classes)
    return float((2 * hits / seen)[seen > 0].mean())


def roc_auc(logits: Tensor, labels: Tensor) -> float:
    """The chance that a node of class 1 outranks one of class 0. A tie counts half."""
    margin = logits[:, 1] - logits[:, 0]
    negatives, positives = margin[labels == 0].sort().values, margin[labels == 1]
    wins = sum(torch.searchsorted(negatives, positives, right=tie).sum() for tie in (False, True))
    return int(wins) / (2 * len(positives) * len(negatives))


METRICS: dict[str, Callable[[Tensor, Tensor], float]] = {
    "acc": accuracy,
    "macro_f1": macro_f1,
    "roc_auc": roc_auc,
}


def all_scores(part: str, logits: Tensor, batch: Batch) -> dict[str, float]:
    """Every metric that is defined on this batch, named as in `val_acc`."""
    binary = logits.shape[1] == 2 and len(batch.labels.unique()) == 2
    return {
        f"{part}_{name}": metric(logits[batch.nodes], batch.labels)
        for name, metric in METRICS.items()
        if binary or metric is not roc_auc
    }
