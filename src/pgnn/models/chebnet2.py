import torch
from torch import Tensor, nn

from pgnn.bounds import Count, Rate, checked
from pgnn.models.mlp import MLP
from pgnn.ops import Features, Graph, drop, polynomial, product


@checked
class ChebNetII(MLP):
    """He et al., "Convolutional Neural Networks on Graphs with Chebyshev Approximation,
    Revisited", 2022.

    Z = f(L − I) drop(MLP(X)), where f is the polynomial that takes the value ReLU(γ_j) at the
    j-th Chebyshev point. The γ_j are learned, and start at 1, which leaves the signal as it is.
    """

    to_coefficients: Tensor

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden_channels: Count = 64,
        order: Count = 10,
        dropout: Rate = 0.5,
        filter_dropout: Rate = 0.5,
    ) -> None:
        super().__init__(
            in_channels, out_channels, hidden_channels=hidden_channels, dropout=dropout
        )
        self.reach, self.filter_dropout = order + 1, filter_dropout
        self.gamma = nn.Parameter(torch.ones(order + 1))
        k = torch.arange(order + 1)
        angles = (order - k + 0.5) * torch.pi / (order + 1)
        cosines = (k[:, None] * angles).cos() * (1 + (k > 0))[:, None] / (order + 1)
        self.register_buffer("to_coefficients", cosines, persistent=False)

    def logits(self, x: Features, graph: Graph) -> Tensor:
        terms = [drop(super().logits(x, graph), self.rate(self.filter_dropout))]
        terms.append(product(graph.chebyshev, terms[0]))
        while len(terms) < len(self.gamma):
            terms.append(polynomial(graph.chebyshev, [0, 2], terms[-1], (-1, terms[-2])))
        coefficients = (self.to_coefficients * self.gamma.relu()).sum(dim=1)
        return torch.tensordot(coefficients, torch.stack(terms), 1)
