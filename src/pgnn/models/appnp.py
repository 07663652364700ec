from torch import Tensor

from pgnn.limits import check_arguments
from pgnn.models.mlp import MLP
from pgnn.ops import Features, Graph, polynomial


class APPNP(MLP):
    """Gasteiger et al., "Predict then Propagate", 2019.

    Z₀ = MLP(X), then `hops` times Z ← (1 − α) Â Z + α Z₀, which is a polynomial in Â.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: int = 64,
        num_layers: int = 2,
        hops: int = 10,
        alpha: float = 0.1,
        dropout: float = 0.5,
        input_dropout: float | None = None,
    ) -> None:
        check_arguments(locals())
        super().__init__(
            in_channels,
            out_channels,
            hidden_channels=hidden_channels,
            num_layers=num_layers,
            dropout=dropout,
            input_dropout=input_dropout,
        )
        self.reach = hops + 1
        self.coefficients = [alpha * (1 - alpha) ** k for k in range(hops)] + [(1 - alpha) ** hops]

    def logits(self, x: Features, graph: Graph) -> Tensor:
        return polynomial(graph.normalised, self.coefficients, super().logits(x, graph))
