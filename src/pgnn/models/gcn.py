from typing import Literal

from torch import Tensor, nn

from pgnn.bounds import Count, Rate, checked
from pgnn.models.base import GraphModel, glorot_uniform, init_by_fan_out, or_else, uniform, widths
from pgnn.ops import Features, Graph, activate, drop, product

Operator = Literal["symmetric", "random_walk"]


class GraphConvolution(nn.Module):
    """dropout(relu(P H W + H W_s + b)), where P is Â or D̃⁻¹Ã, and W_s and b are optional."""

    def __init__(
        self, in_channels: int, out_channels: int, bias: bool, operator: str, self_weight: bool
    ) -> None:
        super().__init__()
        self.operator = operator
        self.weight = glorot_uniform(in_channels, out_channels)
        self.self_weight = glorot_uniform(in_channels, out_channels) if self_weight else None
        self.bias = uniform(0, out_channels) if bias else None

    def forward(self, x: Features, graph: Graph, relu: bool = False, dropout: float = 0) -> Tensor:
        matrix = graph.normalised if self.operator == "symmetric" else graph.random_walk
        messages = product(x, self.weight)
        if self.self_weight is None:
            return product(matrix, messages, self.bias, relu=relu, dropout=dropout)
        out = product(matrix, messages, self.bias) + product(x, self.self_weight)
        return activate(out, dropout, relu=relu)


@checked
class GCN(GraphModel):
    """Kipf and Welling, "Semi-Supervised Classification with Graph Convolutional Networks", 2017.

    Each layer is H ← Â drop(H) W, with ReLU between layers.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: Count = 16,
        num_layers: Count = 2,
        dropout: Rate = 0.5,
        input_dropout: Rate | None = None,
        bias: bool = True,
        operator: Operator = "symmetric",
        self_weight: bool = False,
        init: Literal["glorot", "fan_out"] = "glorot",
    ) -> None:
        super().__init__()
        self.reach = num_layers + 1
        self.dropout, self.input_dropout = dropout, or_else(input_dropout, dropout)
        self.layers = nn.ModuleList(
            GraphConvolution(*shape, bias, operator, self_weight)
            for shape in widths(in_channels, hidden_channels, out_channels, num_layers)
        )
        if init == "fan_out":
            init_by_fan_out(self)

    def logits(self, x: Features, graph: Graph) -> Tensor:
        *hidden, last = self.layers
        x = drop(x, self.rate(self.input_dropout))
        for layer in hidden:
            x = layer(x, graph, relu=True, dropout=self.rate(self.dropout))
        return last(x, graph)
