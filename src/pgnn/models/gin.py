import torch
from torch import Tensor, nn

from pgnn.bounds import Count, Rate, checked
from pgnn.models.base import GraphModel, Linear, or_else, widths
from pgnn.ops import Features, Graph, activate, drop, product


class GINLayer(nn.Module):
    """MLP((1 + ε) h_i + Σ_j h_j). The MLP's first weight commutes with the sum, and goes first."""

    def __init__(self, in_channels: int, out_channels: int, width: int, learn: bool) -> None:
        super().__init__()
        self.epsilon = nn.Parameter(torch.zeros(()), requires_grad=learn)
        self.first = Linear(in_channels, width, glorot=True)
        self.second = Linear(width, out_channels, glorot=True)

    def forward(self, x: Features, graph: Graph, relu: bool = False, dropout: float = 0) -> Tensor:
        z = product(x, self.first.weight)
        summed = product(graph.adjacency, z, self.first.bias) + (1 + self.epsilon) * z
        return self.second(activate(summed), relu, dropout)


@checked
class GIN(GraphModel):
    """Xu et al., "How Powerful are Graph Neural Networks?", 2019, with ReLU between layers."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: Count = 64,
        num_layers: Count = 2,
        learn_epsilon: bool = True,
        dropout: Rate = 0.5,
        input_dropout: Rate | None = None,
    ) -> None:
        super().__init__()
        self.reach = num_layers
        self.dropout, self.input_dropout = dropout, or_else(input_dropout, dropout)
        self.layers = nn.ModuleList(
            GINLayer(*shape, hidden_channels, learn_epsilon)
            for shape in widths(in_channels, hidden_channels, out_channels, num_layers)
        )

    def logits(self, x: Features, graph: Graph) -> Tensor:
        *hidden, last = self.layers
        x = drop(x, self.rate(self.input_dropout))
        for layer in hidden:
            x = layer(x, graph, relu=True, dropout=self.rate(self.dropout))
        return last(x, graph)
