"""Scores of logits against labels, as fractions."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy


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


def balanced_accuracy(logits: Tensor, labels: Tensor) -> float:
    """The mean, over the classes that occur, of the share of a class that is found."""
    sizes = torch.bincount(labels)
    hits = torch.bincount(labels[logits.argmax(dim=1) == labels], minlength=len(sizes))
    return float((hits.double() / sizes)[sizes > 0].mean())


def average_precision(logits: Tensor, labels: Tensor, positive: int = 1) -> float:
    """The mean precision at the ranks of the positive nodes. Chance is their share.

    With more than two classes, each that occurs is the positive one in turn.
    """
    classes = [positive] if logits.shape[1] == 2 else labels.unique().tolist()
    total = 0.0
    for each in classes:
        others = logits.double().index_fill(1, labels.new_tensor(each), -torch.inf).logsumexp(1)
        _, hits, called = ranked_counts(logits[:, each] - others, labels == each)
        total += float((hits.diff(prepend=hits.new_zeros(1)) * hits / called).sum() / hits[-1])
    return total / len(classes)


def ranked_counts(scores: Tensor, is_positive: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The distinct scores, highest first, and how many positives and how many nodes reach each."""
    scores, order = scores.sort(descending=True)
    values, sizes = scores.unique_consecutive(return_counts=True)
    called = sizes.cumsum(0)
    return values, is_positive[order].cumsum(0)[called - 1].double(), called.double()


USUAL: dict[str, Any] = {"acc": accuracy, "macro_f1": macro_f1, "roc_auc": roc_auc}
"""Every run is scored by these."""
METRICS = USUAL | {"balanced_acc": balanced_accuracy, "average_precision": average_precision}


def rarer_class(labels: Tensor) -> int:
    """Of two, the one that is called positive."""
    return int(2 * (labels == 1).sum() <= len(labels))


class Metric(NamedTuple):
    """A function of logits and labels, of which more is better."""

    name: str
    function: Callable[[Tensor, Tensor], Any]

    @classmethod
    def built_in(cls, name: str, positive: int = 1) -> Self:
        if name == "average_precision":
            return cls(name, partial(average_precision, positive=positive))
        return cls(name, METRICS[name])

    def of(self, logits: Tensor, labels: Tensor) -> float:
        if isinstance(self.function, torch.nn.Module):  # Such as one of TorchMetrics.
            self.function.to(logits.device)
        if type(self.function).__name__.startswith("Binary"):  # TorchMetrics' take one column.
            logits = logits.softmax(dim=1)[:, 1]
        score = float(self.function(logits, labels))
        getattr(self.function, "reset", lambda: None)()
        return score


def step_scores(part: str, logits: Tensor, labels: Tensor, metric: Metric) -> dict[str, float]:
    """The loss and the one metric that an epoch is judged by, named as in `val_acc`."""
    loss = cross_entropy(logits := logits.float(), labels).item()
    return {f"{part}_loss": loss, f"{part}_{metric.name}": metric.of(logits, labels)}


def all_scores(part: str, logits: Tensor, labels: Tensor, metric: Metric) -> dict[str, float]:
    """That metric, and each usual one that is defined on these nodes."""
    binary = logits.shape[1] == 2 and len(labels.unique()) == 2
    usual = (Metric.built_in(name) for name in USUAL if binary or name != "roc_auc")
    return {f"{part}_{each.name}": each.of(logits, labels) for each in (*usual, metric)}


def test_scores(logits: Tensor, labels: Any, nodes: Any, metric: Metric) -> dict[str, float]:
    """The only place where a run reads its test labels."""
    truth = torch.tensor(labels[nodes], device=logits.device)
    return all_scores("test", logits[torch.tensor(nodes)], truth, metric)
