"""Config sections into objects. Everything is reached through `_target_`."""

import inspect
import json
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from hydra._internal.utils import _locate
from hydra.errors import HydraException
from hydra.utils import instantiate
from torch import nn

from pgnn import datasets
from pgnn.datasets import Dataset, Split
from pgnn.errors import InputError
from pgnn.experiment.checks import suggestion
from pgnn.experiment.spec import Spec
from pgnn.training.groups import parameter_groups
from pgnn.training.runtime import runtime

SIZE_ARGUMENTS = {
    "in_channels": "num_features",
    "num_features": "num_features",
    "out_channels": "num_classes",
    "num_classes": "num_classes",
    "num_nodes": "num_nodes",
}


def allow_imports(folders: Sequence[str]) -> None:
    sys.path.extend(folder for folder in folders if folder not in sys.path)


def locate(section: str, target: str) -> Any:
    try:
        return _locate(target)
    except Exception as error:
        cause = error.__cause__ or error
        raise InputError(
            f"{section}._target_ is {target}, which cannot be imported ({cause}). Your own module "
            "must be installed, or lie in the working folder or the --config-dir"
        ) from error


def build(section: str, settings: dict[str, Any], **extra: Any) -> Any:
    """Call a section's `_target_`, and put any complaint in the user's terms."""
    target = locate(section, settings["_target_"])
    accepted = inspect.signature(target).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
        for key in settings:
            if key not in accepted and not key.startswith("_"):
                hint = suggestion(key, accepted)
                raise InputError(f"{section}.{key} is not an argument of {target.__name__}{hint}")
    try:
        return instantiate(settings, _partial_=True, _convert_="all")(**extra)
    except InputError:
        raise
    except (HydraException, TypeError, ValueError, AssertionError) as error:
        cause = str(error.__cause__ or error)
        if section == "model" and "missing" in cause:
            cause += ". For a size, write KEY: ${data.num_features} or ${data.num_classes}"
        raise InputError(f"cannot build the {section}: {cause}") from error


def load_dataset(settings: dict[str, Any], encoding: dict[str, Any] | None = None) -> Dataset:
    """Jobs of one dataset usually follow each other, so the latest few stay in memory."""
    return _load_dataset(json.dumps([settings, encoding]))


@lru_cache(maxsize=3)
def _load_dataset(key: str) -> Dataset:
    settings, encoding = json.loads(key)
    scale = settings.pop("scale", "auto")
    settings.pop("metric", None)
    if settings["_target_"].startswith("pgnn.datasets."):
        settings.pop("name", None)  # Many of PyG's datasets take a name of their own.
        return datasets.load(build("dataset", settings), scale, encoding)
    # A random transform must give the same graph in every process.
    with datasets.respecting_offline(), runtime(seed=0, threads=1, fast=False):
        return datasets.load(build("dataset", settings), scale, encoding)


def choose_split(spec: Spec, dataset: Dataset) -> Split:
    split = build("split", spec.config["split"]).choose(dataset)
    if spec.metric == "roc_auc":
        if len(dataset.classes) != 2:
            raise InputError(
                f"roc_auc needs 2 classes, not {len(dataset.classes)}; use acc instead"
            )
        if any(len(set(dataset.labels[part].tolist())) < 2 for part in (split.val, split.test)):
            raise InputError("roc_auc needs both classes among the validation and the test nodes")
    return split


def sizes_of(dataset: Dataset) -> dict[str, int]:
    nodes, features = dataset.features.shape
    return {"num_features": features, "num_classes": len(dataset.classes), "num_nodes": nodes}


def build_model(settings: dict[str, Any], sizes: dict[str, int]) -> nn.Module:
    """Sizes go to the arguments that have a usual name, and wherever `${data.*}` stood."""
    text = json.dumps(settings)
    for name, size in sizes.items():
        text = text.replace(f'"<{name}>"', str(size))
    settings = json.loads(text)
    accepted = inspect.signature(locate("model", settings["_target_"])).parameters
    for argument, name in SIZE_ARGUMENTS.items():
        if argument in accepted:
            settings.setdefault(argument, sizes[name])
    model = build("model", settings)
    if not isinstance(model, nn.Module):
        raise InputError(f"model._target_ gave a {type(model).__name__}, not a torch.nn.Module")
    return model


def build_optimizer(settings: dict[str, Any], model: nn.Module, fast: bool) -> Any:
    settings = dict(settings)
    groups = parameter_groups(model, groups=(named := settings.pop("groups")))
    if fast and settings["_target_"] in ("torch.optim.Adam", "torch.optim.AdamW"):
        settings.setdefault("fused", True)
    optimizer = build("optimizer", settings, params=groups)
    for name, group in named.items():
        for key in group.keys() - optimizer.defaults.keys() - {"match"}:
            hint = suggestion(key, optimizer.defaults)
            raise InputError(f"optimizer.groups.{name}.{key} is not an optimiser setting{hint}")
    return optimizer


def choose_accelerator(accelerator: str) -> str:
    if accelerator == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    return "cuda" if accelerator == "gpu" else accelerator


def device_for(accelerator: str) -> torch.device:
    if choose_accelerator(accelerator) == "cpu":
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError("trainer=gpu needs a CUDA device, and torch sees none; use trainer=cpu")
    return torch.device("cuda", 0)
