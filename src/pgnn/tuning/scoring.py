"""What one seed of a trial scores. No test node is ever scored here."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from pgnn.config.settings import Settings
from pgnn.datasets import UNLABELLED, Dataset, Split
from pgnn.errors import InputError, Notice
from pgnn.runs.assembly import build_model, build_training, sizes_of
from pgnn.runs.data import as_model_sees, load_data
from pgnn.training.history import Diverged
from pgnn.training.runtime import reuse_freed_memory, runtime

CHECKS = [25 * 2**k for k in range(1, 12)]
"""The epochs at which a seed may be given up: 50, 100, 200 and so on."""


@dataclass(frozen=True)
class Score:
    """`value` is None if the seed diverged or was given up.

    Attributes:
        curve: The best validation score so far, at each of the `CHECKS` that was reached.
        at_cap: Whether the selected epoch is in the last twentieth of `trainer.max_epochs`.
    """

    value: float | None
    curve: list[float] = field(default_factory=list)
    at_cap: bool = False


class _Hopeless(Exception):
    pass


def spare_nodes(dataset: Dataset, split: Split) -> NDArray[np.int64]:
    """The labelled nodes that are in no part of the split."""
    used = np.concatenate([split.train, split.val, split.test])
    spare = np.setdiff1d(np.flatnonzero(dataset.labels != UNLABELLED), used)
    if len(np.unique(dataset.labels[spare])) < 2:
        raise InputError("this split leaves too few labelled nodes spare; use score=val")
    return spare


def score_seed(settings: Settings, on_spare: bool, bars: Sequence[float]) -> Score:
    """Train once. The seed is given up at the first of the `CHECKS` where it is below its bar."""
    reuse_freed_memory()
    config, (dataset, split) = settings.config, load_data(settings)
    dataset, name = as_model_sees(dataset, config), f"val_{settings.metric}"
    seen: list[float] = []
    curve: list[float] = []

    def watch(row: Mapping[str, float]) -> None:
        seen.extend([row[name]] if name in row else [])
        if seen and row["epoch"] in CHECKS:
            curve.append(max(seen))
            if any(best < bar for best, bar in zip(curve, bars, strict=False)):
                raise _Hopeless

    seeded = runtime(config["seed"], config["threads"], config["fast"])
    with seeded, tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)  # The search began with these.
        model = build_model(config, sizes_of(dataset))
        training = build_training(settings, model, dataset, split, Path(folder))
        try:
            training.fit(watch)
        except (Diverged, _Hopeless):
            return Score(None)
    value = training.scores[name]
    if on_spare:
        spare = spare_nodes(dataset, split)
        value = training.metric.of(
            training.logits.cpu()[spare], torch.tensor(dataset.labels[spare])
        )
    cap, selects = config["trainer"]["max_epochs"], config["selection"]["keep"] != "last"
    return Score(value, curve, selects and training.best_epoch > 0.95 * cap > 0)
