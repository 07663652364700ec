"""The LightningDataModule that serves one graph and one split."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import torch
from pytorch_lightning import LightningDataModule

from pgnn import datasets
from pgnn.datasets.dataset import UNLABELLED, Dataset, Split
from pgnn.training.classifier import NodeClassifier
from pgnn.training.inputs import Batch, Inputs
from pgnn.training.source import InputSource, reach_of, source_for, without_labels


class GraphDataModule(LightningDataModule):
    """Serves each part of a split as one batch: the graph, and that part's labels alone.

    A `NodeClassifier` gets the graph prepared for its model. Any other module gets a PyG `Data`
    with `x`, `edge_index`, the part's mask, such as `train_mask`, and a `y` that is −1 outside it.

    Args:
        data: A PyG `Data`, or a dataset of one. It is read as `pgnn.train` reads it.
        split: By default the data's own masks, or else a seeded 60/20/20 split.
        scale: How the features are scaled: auto, rows, columns or none.
        fast: Whether a `GraphModel` may get sparse features, and only the nodes in its reach.
        test: Whether there is a test loader. Without one, no test label is held at all.
    """

    def __init__(
        self,
        data: Any,
        split: Split | None = None,
        *,
        scale: str = "auto",
        fast: bool = True,
        test: bool = True,
    ) -> None:
        super().__init__()
        dataset = data if isinstance(data, Dataset) else datasets.load(data, scale)
        split = split or datasets.PublicSplit().choose(dataset)
        self.num_nodes, self.num_features = dataset.features.shape
        self.num_classes = len(dataset.classes)
        self.graph, self.fast = without_labels(dataset), fast
        parts = {"train": split.train, "val": split.val} | ({"test": split.test} if test else {})
        self._labelled = {
            part: (torch.tensor(nodes), torch.tensor(dataset.labels[nodes]))
            for part, nodes in parts.items()
        }

    def setup(self, stage: str) -> None:
        for kept in ("source", "whole"):  # The module, its device or its dtype may be new.
            vars(self).pop(kept, None)

    def train_dataloader(self) -> Any:
        return self._loader("train")

    def val_dataloader(self) -> Any:
        return self._loader("val")

    def test_dataloader(self) -> Any:
        return self._loader("test")

    def predict_dataloader(self) -> Any:
        return self._loader("train", whole=True)

    def transfer_batch_to_device(self, batch: Any, device: Any, dataloader_idx: int) -> Any:
        return batch  # It was made there.

    @cached_property
    def source(self) -> InputSource:
        """The graph as the module that is being trained takes it."""
        module: Any = self.trainer and self.trainer.lightning_module
        device, dtype = (module.device, module.dtype) if module else (torch.device("cpu"), None)
        dtype = dtype or torch.float32
        if isinstance(module, NodeClassifier):
            return source_for(module.model, self.graph, device, self.fast, dtype)
        return InputSource(self.graph, device, False, dtype)

    @cached_property
    def whole(self) -> Inputs:
        """The whole graph, and the training labels if the model takes them as an input."""
        inputs, module = self.source.whole(), self.trainer and self.trainer.lightning_module
        if not isinstance(module, NodeClassifier):
            return inputs
        return inputs.knowing(module.model, *self.batch("train", inputs))

    def batch(self, part: str, inputs: Any = None) -> Batch:
        """A part's nodes and labels, with the whole graph unless other inputs are given."""
        if part not in self._labelled:
            raise ValueError("the test labels are withheld: pgnn scores them once, after training")
        inputs = inputs or self.whole
        nodes, labels = (each.to(inputs.rows.device) for each in self._labelled[part])
        return Batch(nodes, labels, inputs)

    def batch_for(self, part: str, module: Any) -> Batch:
        """A part's batch, with only as much of the graph as the module needs for it."""
        batch = self.batch(part)
        if not isinstance(module, NodeClassifier) or (
            part == "train" and not module.objective.local
        ):
            return batch
        reach = reach_of(module.model)
        return batch if reach is None else self.batch(part, self.source.around(batch.nodes, reach))

    def _loader(self, part: str, whole: bool = False) -> "OneBatch":
        module = self.trainer and self.trainer.lightning_module
        batch = self.batch(part) if whole else self.batch_for(part, module)
        if isinstance(module, NodeClassifier):
            return OneBatch(batch)
        y = torch.full_like(batch.inputs.rows, UNLABELLED).index_copy(0, batch.nodes, batch.labels)
        return OneBatch(batch.inputs.to_pyg(y=y, **{f"{part}_mask": y != UNLABELLED}))


class OneBatch:
    """Iterating a `DataLoader` advances torch's generator, and a list would be several loaders."""

    def __init__(self, batch: Any) -> None:
        self.batch = batch

    def __iter__(self) -> Iterator[Any]:
        yield copy.copy(self.batch)  # A step may set its attributes.

    def __len__(self) -> int:
        return 1
