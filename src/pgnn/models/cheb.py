import torch
from torch import Tensor, nn

from pgnn.bounds import Count, Rate, checked
from pgnn.models.base import GraphModel, glorot_uniform, or_else, uniform, widths
from pgnn.ops import Features, Graph, activate, drop, polynomial, product


class ChebLayer(nn.Module):
    """Σ_k T_k(L̃) H W_k + b. The weights go first, so that the graph moves narrow matrices."""

    def __init__(self, in_channels: int, out_channels: int, order: int, bias: bool) -> None:
        super().__init__()
        self.weight = glorot_uniform(order + 1, in_channels, out_channels)
        self.bias = uniform(0, out_channels) if bias else None

    def forward(self, x: Features, graph: Graph) -> Tensor:
        terms = product(x, torch.cat(self.weight.unbind(), dim=1)).chunk(len(self.weight), dim=1)
        # Clenshaw's rule: b_k = term_k + 2 L̃ b_{k+1} − b_{k+2}, without the 2 at k = 0.
        near, far = terms[-1], None
        for k in reversed(range(len(terms) - 1)):
            rest = terms[k] if far is None else terms[k] - far
            near, far = polynomial(graph.chebyshev, [0, 2 if k else 1], near, (1, rest)), near
        return near if self.bias is None else near + self.bias


@checked
class ChebNet(GraphModel):
    """Defferrard et al., "Convolutional Neural Networks on Graphs with Fast Localized Spectral
    Filtering", 2016.

    `order` K has K + 1 terms, so it is PyG's `ChebConv(K=K + 1)`. L̃ = 2 L / λ_max − I takes
    λ_max = 2, which is exact when any component of the graph is bipartite, as in citation graphs.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: Count = 16,
        num_layers: Count = 2,
        order: Count = 2,
        dropout: Rate = 0.5,
        input_dropout: Rate | None = None,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.reach = num_layers * order + 1
        self.dropout, self.input_dropout = dropout, or_else(input_dropout, dropout)
        shapes = widths(in_channels, hidden_channels, out_channels, num_layers)
        self.layers = nn.ModuleList(ChebLayer(*shape, order, bias) for shape in shapes)

    def logits(self, x: Features, graph: Graph) -> Tensor:
        *hidden, last = self.layers
        x = drop(x, self.rate(self.input_dropout))
        for layer in hidden:
            x = activate(layer(x, graph), self.rate(self.dropout))
        return last(x, graph)
