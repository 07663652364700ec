"""A dataset as tensors, and the LightningDataModule that serves one split of it."""

import inspect
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_lightning import LightningDataModule
from scipy.sparse import csr_array, issparse
from torch import Tensor, nn

from pgnn.datasets.dataset import Dataset, Split
from pgnn.errors import InputError
from pgnn.models.base import GraphModel
from pgnn.ops import Features, Graph, SparseMatrix, drop_nodes
from pgnn.ops.sparse import Pattern

SPARSE_BELOW = 0.2
"""Features with a smaller share of non-zeros are quicker as a sparse matrix."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that a model sees of a dataset. It holds no labels."""

    x: Features
    graph: Graph
    weighted: bool
    num_classes: int

    @classmethod
    def of(cls, dataset: Dataset, device: torch.device, allow_sparse: bool) -> Self:
        x = _features(dataset.features, device, allow_sparse)
        edges = torch.tensor(dataset.edges, device=device)
        weights = None if dataset.weights is None else torch.tensor(dataset.weights, device=device)
        return cls(x, Graph.of(edges, x, weights), weights is not None, len(dataset.classes))

    def augmented(self, drop_edge: float, drop_node: float) -> Self:
        if not (drop_edge or drop_node):
            return self
        graph = self.graph.drop_edges(drop_edge) if drop_edge else self.graph
        return replace(self, x=drop_nodes(self.x, drop_node), graph=graph)

    def feed(self, model: nn.Module) -> Tensor:
        """The model's logits. Anyone else's `forward` gets ordinary PyG tensors."""
        if takes_graph(model):
            return model(self.x, self.graph)
        edge_index, edge_weight = self.graph.edges
        if self.weighted and _takes_weights(type(model)):
            logits = model(self.x, edge_index, edge_weight=edge_weight)
        else:
            logits = model(self.x, edge_index)
        wanted = self.x.shape[0], self.num_classes
        if not isinstance(logits, Tensor) or logits.shape != wanted:
            got = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise InputError(f"the model returned {got}; it must return logits of shape {wanted}")
        return logits


def takes_graph(model: nn.Module) -> bool:
    return type(model).forward is GraphModel.forward


@cache
def _takes_weights(model: type[nn.Module]) -> bool:
    return "edge_weight" in inspect.signature(model.forward).parameters


def _features(features: Any, device: torch.device, allow_sparse: bool) -> Features:
    stored = features.nnz if issparse(features) else np.count_nonzero(features)
    if not (allow_sparse and stored < SPARSE_BELOW * features.shape[0] * features.shape[1]):
        if issparse(features):
            return torch.from_numpy(features.toarray()).to(device)
        return torch.tensor(features, device=device).contiguous()
    entries = csr_array(features).sorted_indices().tocoo()
    pattern = Pattern(torch.from_numpy(entries.row), torch.from_numpy(entries.col), entries.shape)
    return SparseMatrix(pattern, torch.from_numpy(entries.data))


class Batch(NamedTuple):
    """Some nodes, and their labels alone."""

    nodes: Tensor
    labels: Tensor


class SplitData(LightningDataModule):
    """Serves each part of a split as one batch. Only the test loader touches a test label.

    The loaders are plain iterables, because iterating a `DataLoader` advances torch's generator.
    """

    def __init__(self, dataset: Dataset, split: Split, device: torch.device) -> None:
        super().__init__()
        self._labels, self._split, self._device = dataset.labels, split, device

    def train_dataloader(self) -> Any:
        return self._loader(self._split.train)

    def val_dataloader(self) -> Any:
        return self._loader(self._split.val)

    def test_dataloader(self) -> Any:
        return self._loader(self._split.test)

    def transfer_batch_to_device(self, batch: Batch, device: Any, dataloader_idx: int) -> Batch:
        return batch

    def _loader(self, nodes: NDArray[np.int64]) -> "OneBatch":
        parts = (torch.tensor(part, device=self._device) for part in (nodes, self._labels[nodes]))
        return OneBatch(Batch(*parts))


class OneBatch:
    """Lightning would take a list for several loaders."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch

    def __iter__(self) -> Any:
        return iter([self.batch])

    def __len__(self) -> int:
        return 1
