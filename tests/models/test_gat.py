import pytest
import torch

from pgnn.models.gat import AttentionLayer
from pgnn.ops import Graph, SparseMatrix


@pytest.mark.parametrize("form", [torch.clone, SparseMatrix.from_dense])
def test_each_of_gats_heads_drops_the_input_with_a_mask_of_its_own(form):
    torch.manual_seed(0)
    x, layer = torch.ones(1000, 8), AttentionLayer(8, 8, heads=4)
    layer.weight.data[:] = torch.eye(8)
    alone = Graph.of(torch.empty(2, 0, dtype=torch.long), x)
    by_head = layer(form(x), alone, 0.6, 0, 0).detach().transpose(0, 1).flatten(1)
    assert by_head.unique().tolist() == pytest.approx([0, 2.5])
    assert by_head.mean(1).tolist() == pytest.approx([1] * 4, abs=0.06)
    assert torch.corrcoef(by_head).triu(1).abs().max() < 0.05
