import torch
from torch import Tensor, nn

from pgnn.limits import check_arguments, require, whole
from pgnn.models.base import GraphModel, init_by_fan_out
from pgnn.models.gcn import GraphConvolution
from pgnn.ops import Features, Graph, drop


class JKNet(GraphModel):
    """Xu et al., "Representation Learning on Graphs with Jumping Knowledge Networks", 2018.

    This is the form that Rong et al. ran on the public split: the last of `num_layers` graph
    convolutions reads the outputs of all the others, side by side.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: int = 128,
        num_layers: int = 4,
        dropout: float = 0.5,
        input_dropout: float = 0.0,
        operator: str = "symmetric",
        self_weight: bool = False,
    ) -> None:
        super().__init__()
        check_arguments(locals())
        require("num_layers", num_layers, whole(2))
        self.reach = num_layers + 1
        self.dropout, self.input_dropout = dropout, input_dropout
        shapes = [(in_channels, hidden_channels)]
        shapes += [(hidden_channels, hidden_channels)] * (num_layers - 2)
        shapes += [(hidden_channels * (num_layers - 1), out_channels)]
        self.layers = nn.ModuleList(
            GraphConvolution(*shape, True, operator, self_weight) for shape in shapes
        )
        init_by_fan_out(self)

    def logits(self, x: Features, graph: Graph) -> Tensor:
        *hidden, last = self.layers
        x, outputs = drop(x, self.rate(self.input_dropout)), []
        for layer in hidden:
            x = layer(x, graph, relu=True, dropout=self.rate(self.dropout))
            outputs.append(x)
        return last(torch.cat(outputs, dim=1), graph)
