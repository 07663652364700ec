"""The `features` settings and the options of consistency training, against float64 oracles."""

import copy

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch.nn.functional import cross_entropy
from torch_geometric.nn.models import GraphSAGE

from pgnn import datasets
from pgnn.models import APPNP, GAT, GCN, GRAND, PGNN, SGC
from pgnn.ops import SparseMatrix, use_kernels
from pgnn.training import Consistency
from pgnn.training.features import FeatureSettings
from pgnn.training.inputs import Batch
from pgnn.training.source import InputSource, reach_of
from tests.graphs import assert_all_close, gradients, random_edges, shake, share_masks

X = (torch.rand(30, 9, generator=torch.Generator().manual_seed(0)) - 0.6).relu()
EDGES = random_edges(30, 40)
NORM = FeatureSettings(batch_norm=True)


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_rows_get_one_length_and_keep_their_direction(form):
    x = form(np.float32([[3, 0, -4], [0, 0, 0], [0, 2, 0]]))
    scaled = FeatureSettings(row_length=0.5).scale(datasets.Dataset(x, None, None, ())).features
    assert type(scaled) is type(x) and scaled.dtype == np.float32
    np.testing.assert_allclose(
        csr_array(scaled).toarray(), [[0.3, 0, -0.4], [0, 0, 0], [0, 0.5, 0]]
    )


@pytest.mark.parametrize("kind", [GCN, GAT, APPNP, SGC, GRAND, PGNN, GraphSAGE])
def test_the_norm_is_torchs_batch_norm_before_any_model(kind):
    torch.manual_seed(0)
    model = (kind(9, 4, 2, 3) if kind is GraphSAGE else kind(9, 3)).eval()
    bare, norm = copy.deepcopy(model).double(), torch.nn.BatchNorm1d(9).double()
    shake(NORM.attach(model, {"num_features": 9}).feature_norm).train()
    norm.load_state_dict(model.feature_norm.state_dict(), strict=False)
    found = model(X if kind is GraphSAGE else SparseMatrix.from_dense(X), EDGES)
    expected = bare(norm(X.double()), EDGES)
    weights = [*model.feature_norm.parameters()], [*norm.parameters()]
    assert_all_close(gradients(found, weights[0]), gradients(expected, weights[1]), 1e-3)
    assert reach_of(model) is None


def test_with_dropout_the_fast_path_is_the_reference(monkeypatch):
    share_masks(monkeypatch)
    model = shake(
        NORM.attach(PGNN(9, 3, hidden_channels=8, num_layers=2), {"num_features": 9}), 0.1
    )
    reference = copy.deepcopy(model).double()
    torch.manual_seed(1)
    fast = gradients(model(SparseMatrix.from_dense(X), EDGES), model.parameters())
    torch.manual_seed(1)
    with use_kernels(False):
        plain = reference(SparseMatrix.from_dense(X.double()), EDGES)
    assert_all_close(fast, gradients(plain, reference.parameters()))


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(
    ("confidence", "balance", "above", "decay"),
    [
        (0.3, 0, 0, None),
        (0, 0.5, 0, None),
        (0, 4, 1.05, None),
        (0.2, 1, 0, 0.9),
        (1 - 1e-9, 0, 0, 0),
    ],
)
def test_threshold_balance_and_teacher(classes, confidence, balance, above, decay):
    dataset = datasets.load(datasets.Synthetic(90, None, 20, classes), "none")
    inputs = InputSource(dataset, torch.device("cpu"), fast=False).whole()
    train = Batch(torch.arange(10), torch.tensor(dataset.labels[:10]), inputs)
    options = {
        "confidence": confidence,
        "balance": balance,
        "balance_above": above,
        "teacher_decay": decay,
    }
    torch.manual_seed(0)
    model, objective = (
        GCN(20, classes),
        Consistency(2, 0.7, 0.4, 0, **options),
    )
    objective.loss(shake(model, 0.3), lambda: inputs, train, epoch=1)
    teacher = copy.deepcopy(model).eval()
    shake(model, 0.1)
    torch.manual_seed(1)
    views = torch.stack([inputs.feed(model).double() for _ in range(2)])
    target = views.softmax(2).mean(0).detach()
    if decay is not None:
        for old, new in zip(teacher.parameters(), model.parameters(), strict=True):
            old.data = decay * old + (1 - decay) * new
        target = inputs.feed(teacher).double().softmax(1).detach()
    target = (
        target
        / ((classes * target.mean(0) / above).clamp(min=1) if above else target.mean(0)) ** balance
    )
    target = target / target.sum(1, keepdim=True)
    sure = target.amax(1) > 1 / classes + confidence * (1 - 1 / classes)
    assert confidence in (0, 1 - 1e-9) or 0 < sure.sum() < 90
    sharp = target**2.5 / (target**2.5).sum(1, keepdim=True)
    pull = (views.softmax(2) - sharp)[:, sure].square().sum() / (2 * 90)
    expected = sum(cross_entropy(view[:10], train.labels) for view in views) / 2 + 0.7 * pull
    torch.manual_seed(1)
    loss, weights = objective.loss(model, lambda: inputs, train, epoch=2), [*model.parameters()]
    assert_all_close(gradients(loss, weights), gradients(expected, weights), 1e-5)
