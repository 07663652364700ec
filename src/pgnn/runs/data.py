"""From a run's settings to its graph and its split."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from unittest.mock import patch

import numpy as np

from pgnn import datasets
from pgnn.config.build import allow_imports, build
from pgnn.config.settings import Settings
from pgnn.datasets import Dataset, Split
from pgnn.errors import InputError
from pgnn.training.features import FeatureSettings, transformed
from pgnn.training.partitions import Partitions
from pgnn.training.runtime import runtime


def load_data(settings: Settings) -> tuple[Dataset, Split]:
    allow_imports(settings.import_paths)
    dataset = load_dataset(settings.config["dataset"])
    return dataset, choose_split(settings, dataset)


def load_dataset(section: dict[str, Any], encoding: dict[str, Any] | None = None) -> Dataset:
    """Jobs of one dataset usually follow each other, so the latest few stay in memory."""
    return _load_dataset(json.dumps([section, encoding]))


def forget_datasets() -> None:
    """Between two commands in one process, the files or the user's code may have changed."""
    _load_dataset.cache_clear()


@lru_cache(maxsize=3)
def _load_dataset(key: str) -> Dataset:
    section, encoding = json.loads(key)
    scale = section.pop("scale", "auto")
    section.pop("metric", None)
    if section["_target_"].startswith("pgnn.datasets."):
        section.pop("name", None)  # Many of PyG's datasets take a name of their own.
        return datasets.load(build("dataset", section), scale, encoding)
    with datasets.respecting_offline(), _repeatable():
        return datasets.load(build("dataset", section), scale, encoding)


def choose_split(settings: Settings, dataset: Dataset) -> Split:
    split = build("split", settings.config["split"]).choose(dataset)
    if (metric := settings.metric) == "roc_auc" and len(dataset.classes) != 2:
        raise InputError(f"roc_auc needs 2 classes, not {len(dataset.classes)}; use acc instead")
    parts = (dataset.labels[part] for part in (split.val, split.test))
    if metric in ("roc_auc", "average_precision") and any(np.ptp(part) == 0 for part in parts):
        raise InputError(f"{metric} needs both classes among the validation and the test nodes")
    return split


def feature_settings(config: dict[str, Any]) -> FeatureSettings:
    return build("features", config.get("features", {}), FeatureSettings)


def partitions_of(config: dict[str, Any]) -> Partitions | None:
    return build("loader", config["loader"], Partitions) if config.get("loader") else None


def as_model_sees(dataset: Dataset, config: dict[str, Any]) -> Dataset:
    """The graph after the config's `transform`, and then its `features.row_length`."""
    return _as_model_sees(dataset, json.dumps(config.get("transform")), feature_settings(config))


@lru_cache(maxsize=1)
def _as_model_sees(dataset: Dataset, transform: str, features: FeatureSettings) -> Dataset:
    if section := json.loads(transform):
        with _repeatable():
            dataset = transformed(dataset, build("transform", section))
    return features.scale(dataset)


@contextmanager
def _repeatable() -> Iterator[None]:
    """A random graph must be the same in every process. SciPy makes generators of its own."""
    make = np.random.default_rng

    def seeded(seed: Any = None) -> np.random.Generator:
        return make(np.random.randint(2**31) if seed is None else seed)

    with runtime(seed=0, threads=1, fast=False), patch.object(np.random, "default_rng", seeded):
        yield
