import pytest
import torch

from pgnn import ops

ONES = torch.ones(4000, 64)
SIGMA = ONES.numel() ** -0.5


def mask(p=0.5):
    return (ops.drop(ONES, p) != 0).double()


def correlation(a, b):
    return float(torch.corrcoef(torch.stack([a.ravel(), b.ravel()]))[0, 1].abs())


@pytest.mark.parametrize("p", [0.01, 0.2, 0.5, 0.8, 0.99])
def test_rate_and_gain(p):
    torch.manual_seed(0)
    dropped = ops.drop(ONES, p)
    assert (dropped == 0).double().mean() == pytest.approx(p, abs=4 * (p * (1 - p)) ** 0.5 * SIGMA)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - p)])


def test_successive_masks_are_independent():
    """Layers and epochs differ only in when they draw."""
    torch.manual_seed(0)
    pairs = torch.corrcoef(torch.stack([mask().ravel() for _ in range(40)])).triu(1)
    assert pairs.abs().max() < 4.5 * SIGMA


def test_a_seed_fixes_its_mask_and_neighbouring_seeds_are_independent():
    masks = []
    for seed in [0, *range(20)]:
        torch.manual_seed(seed)
        masks.append(mask().ravel())
    assert torch.equal(masks[0], masks[1])
    assert torch.corrcoef(torch.stack(masks[1:])).triu(1).abs().max() < 4.5 * SIGMA


@pytest.mark.parametrize("lag", [1, 2, 3, 16, 63, 64, 65, 128, 4096, 65536])
def test_positions_are_independent(lag):
    torch.manual_seed(lag)
    flat = mask().ravel()
    assert correlation(flat[lag:], flat[:-lag]) < 4.5 * SIGMA


def test_rows_lose_binomial_numbers_of_entries():
    torch.manual_seed(0)
    assert mask().sum(dim=1).var() == pytest.approx(64 / 4, rel=0.1)


@pytest.mark.parametrize("form", [torch.clone, ops.SparseMatrix.from_dense])
def test_drop_nodes_takes_whole_rows(form):
    torch.manual_seed(0)
    dropped = ops.dense(ops.drop_nodes(form(ONES), 0.25))
    assert (dropped == dropped[:, :1]).all()
    assert (dropped == 0).double().mean() == pytest.approx(0.25, abs=0.03)
    assert dropped.mean() == pytest.approx(1, abs=0.04)


def test_a_product_in_mixed_precision_has_the_mask_and_gradients_of_float32():
    x, weight, found = torch.rand(50, 20), torch.rand(20, 24, requires_grad=True), []
    for is_mixed in (False, True):
        torch.manual_seed(0)
        with torch.autocast("cpu", enabled=is_mixed):
            out = ops.product(x, weight, relu=True, dropout=0.5)
        found.append([out, *torch.autograd.grad(out.sum(), weight)])
    torch.testing.assert_close(*found, rtol=0.02, atol=0)
    assert not torch.equal(found[0][0], found[1][0])
