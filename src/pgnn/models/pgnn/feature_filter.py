"""B with the shape of X, as `[X + B] W` asks: B = γ (X − mean) √(Xᵀ Â X)₊."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, issparse
from scipy.sparse.linalg import LinearOperator, eigsh
from torch import Tensor, nn

from pgnn.ops import Features, Graph, SparseMatrix, dense

FORMED_UP_TO = 512
"""With more features than this, Xᵀ Â X is never formed, and Lanczos' method finds them."""
PANEL = 64  # Columns of Xᵀ Â X that are formed at once, on a graph of few nodes.
PANEL_VALUES = 2**25  # Each column takes a value for each node, so many nodes get fewer.
BLOCK = 2**21  # Dense values that are read at once.

Array = NDArray[np.float64]


class Spectrum(NamedTuple):
    """The leading eigenvectors of Xᵀ Â X, `[features, rank]`, their eigenvalues, and X's mean."""

    vectors: Array
    values: Array
    mean: Array


def spectrum(x: Any, adjacency: csr_array, hops: int, rank: int) -> Spectrum:
    """That of Xᵀ Âʰᵒᵖˢ X, for centred X and Â = D^(-1/2) A D^(-1/2), without self-loops.

    `x` is a SciPy matrix, or anything that gives an array when its rows are sliced.
    """
    nodes, width = x.shape
    degrees = adjacency.sum(axis=1)
    scale = diags_array(np.where(degrees > 0, degrees, np.inf) ** -0.5)
    operator, rank = scale @ adjacency @ scale, min(rank, width)
    x = x.astype(np.float64) if issparse(x) else x

    def blocks() -> Iterator[tuple[slice, Any]]:
        step = max(1, BLOCK // width)
        for start in [] if issparse(x) else range(0, nodes, step):
            yield (rows := slice(start, start + step)), x[rows].astype(np.float64)
        if issparse(x):
            yield slice(None), x

    mean = sum(block.sum(axis=0) for _, block in blocks()) / nodes

    def times(v: Array) -> Array:
        u = np.concatenate([block @ v for _, block in blocks()]) - mean @ v
        for _ in range(hops):
            u = operator @ u
        u -= u.mean(axis=0)
        return sum(block.T @ u[rows] for rows, block in blocks())  # type: ignore[return-value]

    if width <= max(FORMED_UP_TO, 2 * rank):
        columns = np.clip(PANEL_VALUES // nodes, 1, PANEL)
        panels = np.array_split(np.eye(width), -(-width // columns), axis=1)
        values, vectors = np.linalg.eigh(np.hstack([times(panel) for panel in panels]))
    elif times(start := np.random.RandomState(0).randn(width)).any():
        matrix = LinearOperator((width, width), times, dtype=np.float64)
        values, vectors = eigsh(matrix, rank, which="LA", v0=start, tol=1e-8)
    else:  # No edge, or constant features.
        values, vectors = np.zeros(rank), np.zeros((width, rank))
    return Spectrum(vectors[:, -rank:], values[-rank:], mean)


class FeatureFilter(nn.Module):
    """Strengthens the mixtures of features that vary smoothly over the graph. It reads no label.

    With the eigenvalues w scaled to at most 1, B = γ (X − mean) V √w Vᵀ. That is never formed:
    the encoder's W becomes W + γ V √w Vᵀ W, and its bias takes the mean, so X stays sparse.

    Training fits it to the whole graph, and a saved model keeps it for any newer one. Used on its
    own, it is fitted to the first graph that it sees.

    Args:
        channels: The number of features.
        gain: γ.
        directions: How many of the leading eigenvectors V are kept.
        hops: The power of Â. At 0 the graph plays no part, and XᵀX stands for Xᵀ Â X.
    """

    factor: Tensor
    mean: Tensor
    is_fitted: Tensor

    def __init__(self, channels: int, gain: float, directions: int, hops: int) -> None:
        super().__init__()
        self.gain, self.directions, self.hops = gain, directions, hops
        self.register_buffer("factor", torch.zeros(channels, min(directions, channels)))  # V ⁴√w
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("is_fitted", torch.tensor(False))
        self._is_checked = False  # Reading that buffer in every pass would stall a GPU.

    @torch.no_grad()
    def fit(self, found: Spectrum) -> None:
        """It may be that of the first features alone. B is then 0 for the others."""
        values, (width, rank) = found.values.clip(min=0), found.vectors.shape
        factor = found.vectors * (values / (values.max() or 1)) ** 0.25
        self.factor.zero_()[:width, :rank] = torch.from_numpy(factor)
        self.mean.zero_()[:width] = torch.from_numpy(found.mean)
        self.is_fitted.fill_(True)

    def forward(self, x: Features, graph: Graph, weight: Tensor) -> tuple[Tensor, Tensor]:
        """The matrix and the bias by which X gives (X + B) W."""
        if not (self._is_checked or self.is_fitted):
            features = _to_scipy(x) if isinstance(x, SparseMatrix) else dense(x).numpy(force=True)
            adjacency = _to_scipy(graph.adjacency)
            adjacency = adjacency - diags_array(adjacency.diagonal())
            self.fit(spectrum(features, adjacency, self.hops, self.directions))
        self._is_checked = True
        along = self.gain * (self.factor.T @ weight)
        added = (self.factor @ along).to(weight.dtype)
        return weight + added, -(self.mean[None] @ added)[0].to(weight.dtype)


def _to_scipy(matrix: SparseMatrix) -> csr_array:
    parts = matrix.values.double(), matrix.pattern.columns, matrix.pattern.starts
    return csr_array(tuple(part.numpy(force=True) for part in parts), matrix.shape)
