"""All that a model sees of a dataset: its features and its graph, and no labels."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self, TypeGuard

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from torch import Tensor, nn

from pgnn.datasets.dataset import Dataset
from pgnn.errors import InputError
from pgnn.models.base import GraphModel
from pgnn.ops import Features, Graph, SparseMatrix, drop_nodes
from pgnn.ops.sparse import Pattern

SPARSE_BELOW = 0.2
"""Features with a smaller share of non-zeros are quicker as a sparse matrix."""

Nodes = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Inputs:
    """Some or all of a dataset's nodes, in any order. `rows` holds each node's row, or −1."""

    x: Features
    graph: Graph
    rows: Tensor
    weighted: bool
    num_classes: int

    @classmethod
    def of(cls, dataset: Dataset, nodes: Nodes, device: torch.device, allow_sparse: bool) -> Self:
        rows = np.full(dataset.num_nodes, -1)
        rows[nodes] = np.arange(len(nodes))
        ends = rows[dataset.edges]
        inside = (ends >= 0).all(axis=0)
        x = _features(dataset.features[nodes], device, allow_sparse)
        edges = torch.from_numpy(ends[:, inside]).to(device)
        weights = None if dataset.weights is None else torch.from_numpy(dataset.weights[inside])
        graph = Graph.of(edges, x, None if weights is None else weights.to(device))
        weighted, classes = weights is not None, len(dataset.classes)
        return cls(x, graph, torch.from_numpy(rows).to(device), weighted, classes)

    def augmented(self, drop_edge: float, drop_node: float) -> Self:
        if not (drop_edge or drop_node):
            return self
        graph = self.graph.drop_edges(drop_edge) if drop_edge else self.graph
        return replace(self, x=drop_nodes(self.x, drop_node), graph=graph)

    def feed(self, model: nn.Module) -> Tensor:
        """The model's logits, by row. Anyone else's `forward` gets ordinary PyG tensors."""
        if is_built_in(model):
            return model(self.x, self.graph)
        logits = self._call_as_in_pyg(model)
        wanted = self.x.shape[0], self.num_classes
        if not isinstance(logits, Tensor) or logits.shape != wanted:
            got = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise InputError(f"the model returned {got}; it must return logits of shape {wanted}")
        return logits

    def _call_as_in_pyg(self, model: nn.Module) -> Any:
        edge_index, edge_weight = self.graph.edges
        parameters = _parameters(type(model).forward)
        if list(parameters) == ["data"]:
            from torch_geometric.data import Data

            return model(
                Data(self.x, edge_index, edge_weight=edge_weight if self.weighted else None)
            )
        if list(parameters) == ["x"]:
            return model(self.x)
        weights = parameters.get("edge_weight")
        if weights is not None and (self.weighted or weights.default is weights.empty):
            return model(self.x, edge_index, edge_weight=edge_weight)
        return model(self.x, edge_index)

    def pick(self, logits: Tensor, nodes: Tensor) -> Tensor:
        return logits.index_select(0, self.rows[nodes])


class InputSource:
    """Prepares a dataset for a model. What it makes is kept, for the jobs that follow.

    On the fast path the features stay sparse, neighbours are put close together in memory, and a
    model is shown only the nodes that can affect the ones asked about.
    """

    def __init__(self, dataset: Dataset, device: torch.device, fast: bool) -> None:
        self._dataset, self._device, self._fast = dataset, device, fast
        self._made: dict[bytes | None, Inputs] = {}
        self._order = np.arange(dataset.num_nodes)
        if fast:
            links = np.ones(dataset.edges.shape[1], bool), tuple(dataset.edges)
            self._adjacency = csr_array(links, shape=(dataset.num_nodes,) * 2)
            self._order = reverse_cuthill_mckee(self._adjacency, symmetric_mode=True)

    def whole(self) -> Inputs:
        return self._make(None)

    def around(self, nodes: Tensor, hops: int | None) -> Inputs:
        """Enough of the graph for these nodes' logits, if those depend on so many hops alone."""
        if hops is None or not self._fast:
            return self.whole()
        near = np.zeros(self._dataset.num_nodes, bool)
        near[nodes.numpy()] = True
        for _ in range(hops):
            near |= self._adjacency @ near
        return self._make(near if near.mean() < 0.8 else None)

    def _make(self, wanted: NDArray[np.bool_] | None) -> Inputs:
        key = None if wanted is None else np.packbits(wanted).tobytes()
        if key not in self._made:
            if len(self._made) > 2:  # The whole graph, and one split's training and validation.
                del self._made[next(key for key in self._made if key is not None)]
            nodes = self._order if wanted is None else self._order[wanted[self._order]]
            self._made[key] = Inputs.of(self._dataset, nodes, self._device, self._fast)
        return self._made[key]


def is_built_in(model: nn.Module) -> TypeGuard[GraphModel]:
    """A subclass is not: what its parent says of its inputs and its reach may no longer hold."""
    return isinstance(model, GraphModel) and type(model).__module__.startswith("pgnn.models.")


def takes_weights(model: nn.Module) -> bool:
    return not {"edge_weight", "data"}.isdisjoint(_parameters(type(model).forward))


@cache
def _parameters(forward: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return dict(list(inspect.signature(forward).parameters.items())[1:])


def _features(features: Any, device: torch.device, allow_sparse: bool) -> Features:
    stored = features.nnz if issparse(features) else np.count_nonzero(features)
    if not (allow_sparse and stored < SPARSE_BELOW * features.shape[0] * features.shape[1]):
        values = features.toarray() if issparse(features) else np.ascontiguousarray(features)
        return torch.from_numpy(values).to(device)
    entries = csr_array(features).sorted_indices().tocoo()
    pattern = Pattern(torch.from_numpy(entries.row), torch.from_numpy(entries.col), entries.shape)
    return SparseMatrix(pattern, torch.from_numpy(entries.data))
