"""The metrics, weights, thresholds and calibration for rare classes, against plain counting."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pgnn.training import Weighted
from pgnn.training.decision import Decision
from pgnn.training.metrics import average_precision, balanced_accuracy

NODES = st.lists(st.tuples(st.integers(-4, 4), st.integers(0, 1)), min_size=2, max_size=30).filter(
    lambda nodes: len({label for _, label in nodes}) == 2 and len({s for s, _ in nodes}) > 1
)


def tensors(nodes):
    return torch.tensor([[0.0, score] for score, _ in nodes]), torch.tensor([y for _, y in nodes])


def counted(called, labels, goal):
    hits, positives = int((called & (labels == 1)).sum()), int(labels.sum())
    if goal == "f1":
        return 2 * hits / (int(called.sum()) + positives)
    return (hits / positives + int((~called & (labels == 0)).sum()) / (len(labels) - positives)) / 2


@given(NODES)
def test_average_precision_is_the_mean_precision_at_each_positive_with_ties(nodes):
    above = [[y for other, y in nodes if other >= score] for score, label in nodes if label]
    expected = sum(sum(each) / len(each) for each in above) / len(above)
    logits, labels = tensors(nodes)
    assert average_precision(logits, labels) == pytest.approx(expected)
    assert average_precision(logits.flip(1), 1 - labels, positive=0) == pytest.approx(expected)


def test_with_more_classes_each_that_occurs_counts_alike():
    logits = torch.tensor(
        [[3.0, 0, 0, 0], [2, 1, 0, 0], [0, 3, 0, 0], [2.5, 0, 1, 0], [1, 0, 0, 0]]
    )
    labels = torch.tensor([0, 1, 1, 2, 0])
    assert balanced_accuracy(logits, labels) == pytest.approx((1 + 1 / 2 + 0) / 3)
    assert average_precision(logits, labels) == pytest.approx(((1 + 2 / 4) / 2 + 1 + 1 / 2) / 3)


@given(NODES, st.sampled_from(["f1", "balanced_acc"]), st.integers(0, 1))
def test_no_other_cut_beats_the_chosen_threshold(nodes, goal, positive):
    logits, labels = tensors(nodes)
    given_as = (logits, labels) if positive else (logits.flip(1), 1 - labels)
    called = Decision.fit(*given_as, goal, positive).decided(given_as[0]).argmax(1) == positive
    cuts = logits[:, 1].unique()[1:]
    best = max(counted(logits[:, 1] >= cut, labels, goal) for cut in cuts)
    assert counted(called, labels, goal) == pytest.approx(best)


def test_a_threshold_that_is_a_number_is_a_probability():
    logits = torch.tensor([[0.81, 0.19], [0.79, 0.21]]).log()
    decision = Decision.fit(logits, torch.tensor([0, 1]), 0.2, 1)
    assert decision.decided(logits).argmax(1).tolist() == [0, 1]


def test_calibration_undoes_overconfidence_and_a_bias():
    torch.manual_seed(0)
    truth = 2 * torch.randn(20_000, 3)
    labels = torch.multinomial(truth.softmax(1), 1)[:, 0]
    logits = 3 * truth + torch.tensor([2.0, 0, -1])
    found = Decision.fit(logits, labels, "none", 1).calibrated(logits).softmax(1)
    assert (found - truth.softmax(1)).abs().max() < 0.03


def test_balanced_weights_give_the_mean_of_the_classes_losses():
    logits, labels = torch.randn(7, 3), torch.tensor([0, 0, 0, 0, 0, 2, 2])
    losses = -logits.log_softmax(1)[range(7), labels]
    balanced = (losses[:5].mean() + losses[5:].mean()) / 2
    torch.testing.assert_close(Weighted().function(logits, labels), balanced)
    torch.testing.assert_close(Weighted([0, 1, 3]).function(logits, labels), losses[5:].mean())
