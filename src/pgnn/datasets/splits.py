"""Ways to divide the labelled nodes into training, validation and test sets.

Each has a `revision`, which is raised when it would choose other nodes.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainValidator

from pgnn.bounds import Seed, Whole, checked
from pgnn.datasets.dataset import UNLABELLED, Dataset, Split
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError

PARTS = ("train", "val", "test")
NO_SPLIT_NOTE = "Split: none given, so a seeded, stratified one is made"


def _part_size(size: Any) -> float:
    if (type(size) is int and size >= 1) or (type(size) is float and 0 < size < 1):
        return size
    raise ValueError("should be a whole number of nodes a class, or a fraction between 0 and 1")


@checked
@dataclass(frozen=True)
class PublicSplit:
    """A split that comes with the dataset, or else a stratified 60/20/20 one seeded by `index`."""

    revision: ClassVar[int] = 1
    index: Seed = 0

    def choose(self, dataset: Dataset) -> Split:
        if not dataset.splits:
            return RandomSplit(self.index, train=0.6, val=0.2).choose(dataset)
        if self.index >= (count := len(dataset.splits)):
            stored = "one split, number 0" if count == 1 else f"splits 0 to {count - 1}"
            raise InputError(
                f"split.index is {self.index}, but this dataset comes with {stored}. "
                "For others, use split=random with split.seed."
            )
        return dataset.splits[self.index]


@checked
@dataclass(frozen=True)
class RandomSplit:
    """A stratified split that depends on nothing but its own seed and the labels.

    `train` and `val` are each a number of nodes a class, or a fraction of each class. The other
    labelled nodes are the test set. Every class has a node in each part, except that one with
    fewer nodes than there are parts is only trained on.
    """

    revision: ClassVar[int] = 1
    seed: Seed = 0
    train: Annotated[float, PlainValidator(_part_size)] = 20
    val: Annotated[float, PlainValidator(_part_size)] = 30

    def __post_init__(self) -> None:
        if max(self.train, self.val) < 1 <= self.train + self.val:
            raise InputError(
                "split.train and split.val leave no test nodes; keep their sum under 1."
            )

    def choose(self, dataset: Dataset) -> Split:
        labelled = np.flatnonzero(dataset.labels != UNLABELLED)
        if not labelled.size:
            raise InputError("No node has a label, so there is nothing to split.")
        # NumPy keeps the stream of RandomState, unlike that of Generator, the same in all versions.
        nodes = np.random.RandomState(self.seed).permutation(labelled)
        nodes = nodes[dataset.labels[nodes].argsort(kind="stable")]
        classes = np.split(nodes, np.flatnonzero(np.diff(dataset.labels[nodes])) + 1)
        if 2 * sum(len(members) for members in classes if len(members) < len(PARTS)) > len(nodes):
            rarest = min(classes, key=len)
            raise InputError(
                f"{_too_small(rarest, dataset, len(PARTS))} Most labels are of such classes, so "
                "check that this is the column of labels, or merge classes."
            )
        pieces = [self._divide(members, dataset) for members in classes]
        train, val, test = (np.sort(np.concatenate(part)) for part in zip(*pieces, strict=True))
        return Split(train, val, test, "random", self.seed)

    def _divide(self, members: NDArray[np.int64], dataset: Dataset) -> list[NDArray[np.int64]]:
        size = len(members)
        least_train, least_val = max(1, int(self.train)), max(1, int(self.val))
        if size < len(PARTS):
            return np.split(members, [size, size])
        if size < (needed := least_train + least_val + 1):
            raise InputError(
                f"{_too_small(members, dataset, needed)} Lower split.train and split.val, or give "
                "fractions such as 0.6 and 0.2."
            )
        train = min(_count(self.train, size), size - least_val - 1)
        val = min(_count(self.val, size), size - train - 1)
        return np.split(members, [train, train + val])


@checked
@dataclass(frozen=True)
class FullSplit:
    """A stored split in which every labelled node outside validation and test is trained on."""

    revision: ClassVar[int] = 1
    index: Seed = 0

    def choose(self, dataset: Dataset) -> Split:
        if not dataset.splits:
            raise InputError(
                "split=full extends a dataset's own split, and this one has none. Use split=public "
                "or split=random."
            )
        split = PublicSplit(self.index).choose(dataset)
        train = dataset.labels != UNLABELLED
        train[split.val] = train[split.test] = False
        return replace(split, train=np.flatnonzero(train), kind="full")


@checked
@dataclass(frozen=True)
class GeomGCNSplit:
    """One of the ten splits of Cora, CiteSeer or PubMed by Pei et al. (2020)."""

    revision: ClassVar[int] = 1
    index: Annotated[Whole, Field(le=9)] = 0

    def choose(self, dataset: Dataset) -> Split:
        if dataset.geom_gcn is None:
            raise InputError(
                "split=geom-gcn exists for cora, citeseer and pubmed only. Use split=public or "
                "split=random."
            )
        split = dataset.geom_gcn(self.index)
        labelled = dataset.labels != UNLABELLED
        train, val, test = (part[labelled[part]] for part in (split.train, split.val, split.test))
        return replace(split, train=train, val=val, test=test)


def split_from_masks(
    masks: NDArray[Any], labels: NDArray[np.int64], index: int, origin: str
) -> Split:
    """Make a stored split of the labelled nodes in three masks, `[3, nodes]`."""
    masks = masks.astype(bool) & (labels != UNLABELLED)
    if (shared := np.flatnonzero(masks.sum(axis=0) > 1)).size:
        raise InputError(
            f"{origin}: node {shared[0]} is in more than one of the train, val and test masks of "
            f"split {index}. Put each node in at most one."
        )
    for part, mask in zip(PARTS, masks, strict=True):
        if not mask.any():
            raise InputError(
                f"{origin}: no labelled node is in the {part} set. A split needs train, val and "
                "test nodes; add some, or remove the split to have one made."
            )
    train, val, test = (np.flatnonzero(mask) for mask in masks)
    return Split(train, val, test, "public", index)


def small_class_notes(dataset: Dataset) -> list[str]:
    """A line on the classes that cannot have a node in each part, if there are any."""
    sizes = np.bincount(dataset.labels[dataset.labels != UNLABELLED])
    small = [
        f"{quote(name)} ({size})"
        for name, size in zip(dataset.classes, sizes, strict=False)
        if 0 < size < len(PARTS)
    ]
    remark = "Check: too few labels to be in every part of the split"
    return [f"{remark}: {listing(small)}"] if small else []


def _too_small(members: NDArray[np.int64], dataset: Dataset, needed: int) -> str:
    first = int(members.min())
    origin = dataset.label_origin(first) if dataset.label_origin else f"Node {first}"
    return (
        f"{origin}: class {dataset.classes[dataset.labels[first]]!r} is too small to split, with "
        f"{len(members)} of the {needed} labelled nodes needed."
    )


def _count(size: float, members: int) -> int:
    return int(size) if size >= 1 else max(1, round(size * members))
