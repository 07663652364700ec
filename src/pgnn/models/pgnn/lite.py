import math

from torch import Tensor

from pgnn.bounds import Count, NotNegative, Positive, Rate, Share, checked
from pgnn.models.base import GraphModel, or_else
from pgnn.models.pgnn import series
from pgnn.models.pgnn.ends import Decoder, Encoder
from pgnn.ops import Features, Graph, drop, polynomial


@checked
class PGNNLite(GraphModel):
    """PGNN without B, and with Λ = λ I and W = −c I fixed.

    A step is then H ← ReLU(P(L) H + R), for a fixed polynomial P and a restart R that all steps
    share. That takes `order` kernel calls, and nothing else.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: Count = 64,
        num_layers: Count = 8,
        alpha: Share = 0.1,
        order: Count = 3,
        lambda_init: Positive = 2**0.5,
        t: NotNegative = 0.002,
        dropout: Rate = 0.5,
        input_dropout: Rate | None = None,
        output_dropout: Rate | None = None,
        batch_norm: bool = False,
    ) -> None:
        super().__init__()
        self.reach = None if batch_norm else num_layers * order + 1
        self.dropouts = [dropout] * num_layers + [0.0]
        decay, mu = math.exp(-t * lambda_init**2), lambda_init**2 / 4
        c = series.diffusion_gain(alpha, lambda_init, order, use_b=False, true_j0=False)
        s = [decay * term * mu**k for k, term in enumerate(series.bessel(order))][1:]
        self.on_state = [decay * (1 - alpha)] + [(1 - alpha - alpha * c) * term for term in s]
        self.on_start = [decay * alpha] + [alpha * term for term in s]
        before, after = or_else(input_dropout, dropout), or_else(output_dropout, dropout)
        self.encoder = Encoder(in_channels, hidden_channels, before, batch_norm)
        self.decoder = Decoder(hidden_channels, out_channels, after, batch_norm)

    def logits(self, x: Features, graph: Graph) -> Tensor:
        h_0 = self.encoder(x)
        restart = polynomial(graph.laplacian, self.on_start, h_0)
        first, *rates = map(self.rate, self.dropouts)
        h = drop(h_0, first)
        for p in rates:
            h = polynomial(graph.laplacian, self.on_state, h, (1, restart), relu=True, dropout=p)
        return self.decoder(h)
