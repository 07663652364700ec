"""The columns that put nodes in the train, val and test sets: one column of names, or masks."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pgnn.datasets.dataset import UNLABELLED, Split
from pgnn.datasets.splits import PARTS, split_from_masks
from pgnn.datasets.user.table import Column
from pgnn.datasets.wording import quote

SPELLINGS = ("train|training", "val|valid|validation|dev", "test|testing")
MASK_NAME = r"(?:is|in|mask)?(?:{})(?:masks?|set|split)?\[?(\d*)\]?"
"""A folded name, which may end with the number of a split."""
YES, NO = r"1(?:[.,]0+)?|true|t|yes|y", r"0(?:[.,]0+)?|false|f|no|n|"


def split_from_names(column: Column, labels: NDArray[np.int64]) -> Split:
    """The labelled nodes that the column puts in each part. An empty cell means in none."""
    masks = np.stack([column.matches(spellings) for spellings in SPELLINGS])
    column.refuse(
        (labels != UNLABELLED) & ~masks.any(axis=0) & ~column.matches(""),
        "is not train, val, test or empty. Correct it, or name the column in dataset.ignore.",
    )
    return split_from_masks(masks, labels, 0, f"{column.path}, column {quote(column.name)}")


def find_masks(columns: Sequence[Column]) -> list[list[Column]]:
    """For each split, the masks that it has, in the order of `PARTS`.

    A column called `test` or `valid` may be a feature. It takes the word mask, or a column for
    training beside another, to tell that it is not.
    """
    splits: dict[int, dict[str, Column]] = defaultdict(dict)
    for part, spellings in zip(PARTS, SPELLINGS, strict=True):
        for column in columns:
            name = re.fullmatch(MASK_NAME.format(spellings), column.key)
            if name and column.matches(f"{YES}|{NO}").all():
                masks = splits[int(name[1] or -1)]
                if part not in masks or "mask" in column.key:
                    masks[part] = column
    return [
        list(masks.values())
        for _, masks in sorted(splits.items())
        if ("train" in masks and len(masks) > 1) or any("mask" in m.key for m in masks.values())
    ]


def split_from_columns(masks: Sequence[Column], labels: NDArray[np.int64], index: int) -> Split:
    """The split of three masks."""
    marked = np.stack([mask.matches(YES) for mask in masks]) & (labels != UNLABELLED)
    for mask, marks, earlier in zip(masks[1:], marked[1:], marked.cumsum(axis=0), strict=False):
        mask.refuse(
            marks & (earlier > 0),
            "puts a node in a second part of the split. Keep it in one, or name the masks in "
            "dataset.ignore.",
        )
    return split_from_masks(marked, labels, index, str(masks[0].path))


def describe_splits(splits: Sequence[Split], columns: Sequence[Column]) -> str:
    """A line on the first split, which `columns` give."""
    first, names = splits[0], ", ".join(quote(column.name) for column in columns)
    others = f", and {len(splits) - 1} more for split.index to choose" if len(splits) > 1 else ""
    return (
        f"Split: {'column' if len(columns) == 1 else 'masks'} {names}, with {len(first.train):,} "
        f"train, {len(first.val):,} val and {len(first.test):,} test nodes that have labels{others}"
    )
