"""The LightningDataModule that serves the labels of one split."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_lightning import LightningDataModule
from torch import Tensor

from pgnn.datasets.dataset import Dataset, Split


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
