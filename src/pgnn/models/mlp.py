from torch import Tensor, nn

from pgnn.bounds import Count, Rate, checked
from pgnn.models.base import GraphModel, Linear, or_else, widths
from pgnn.ops import Features, Graph, drop


@checked
class MLP(GraphModel):
    """A perceptron that ignores the edges: the floor that a graph model should beat."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: Count = 64,
        num_layers: Count = 2,
        dropout: Rate = 0.5,
        input_dropout: Rate | None = None,
    ) -> None:
        super().__init__()
        self.reach = 0
        self.dropout, self.input_dropout = dropout, or_else(input_dropout, dropout)
        shapes = widths(in_channels, hidden_channels, out_channels, num_layers)
        self.layers = nn.ModuleList(Linear(*shape) for shape in shapes)

    def logits(self, x: Features, graph: Graph) -> Tensor:
        *hidden, last = self.layers
        x = drop(x, self.rate(self.input_dropout))
        for layer in hidden:
            x = layer(x, relu=True, dropout=self.rate(self.dropout))
        return last(x)
