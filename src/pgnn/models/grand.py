import torch
from torch import Tensor, nn

from pgnn.bounds import Count, Rate, checked
from pgnn.models.base import GraphModel, Linear, or_else
from pgnn.ops import Features, Graph, activate, dense, drop, drop_nodes, polynomial, product

PANEL = 64  # So few columns stay in the cache through all the hops.


@checked
class GRAND(GraphModel):
    """Feng et al., "Graph Random Neural Networks for Semi-Supervised Learning on Graphs", 2020.

    DropNode zeroes whole rows of X, and an MLP classifies the mean of Â⁰X, ..., Â^hops X. As in the
    authors' code, training does not rescale the rows, and evaluation scales them all by 1 − p.
    The rest of the method is its loss: `objective=consistency`.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: Count = 32,
        hops: Count = 8,
        drop_node: Rate = 0.5,
        dropout: Rate = 0.5,
        input_dropout: Rate | None = None,
        batch_norm: bool = False,
    ) -> None:
        super().__init__()
        self.drop_node, self.batch_norm = drop_node, batch_norm
        self.dropout, self.input_dropout = dropout, or_else(input_dropout, dropout)
        self.coefficients = [(1 - drop_node) / (hops + 1)] * (hops + 1)
        self.encoder = Linear(in_channels, hidden_channels)
        self.decoder = Linear(hidden_channels, out_channels)
        for parameter in self.parameters():
            spread = parameter.shape[-1] ** -0.5
            nn.init.normal_(parameter, -spread, spread)
        norm = nn.BatchNorm1d if batch_norm else nn.Identity
        self.input_norm, self.hidden_norm = norm(in_channels), norm(hidden_channels)

    def logits(self, x: Features, graph: Graph) -> Tensor:
        def mix(h: Tensor) -> Tensor:
            return polynomial(graph.normalised, self.coefficients, h)

        def mix_in_panels(h: Tensor) -> Tensor:
            return torch.cat([mix(panel) for panel in h.split(PANEL, dim=1)], dim=1)

        x = drop_nodes(x, self.rate(self.drop_node))
        if self.batch_norm or self.rate(self.input_dropout):
            name = "grand", self.training, *self.coefficients
            mixed = graph.derive(name, x, lambda: mix_in_panels(dense(x)))
            h = self.encoder(drop(self.input_norm(mixed), self.rate(self.input_dropout)), relu=True)
        else:  # Nothing stands between two linear maps, so the narrowing one can go first.
            assert self.encoder.bias is not None
            h = activate(mix(product(x, self.encoder.weight)) + self.encoder.bias)
        return self.decoder(drop(self.hidden_norm(h), self.rate(self.dropout)))
