"""From a run's settings to its model, and to the `Training` of that model."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from hydra.utils import instantiate
from pytorch_lightning import LightningModule
from torch import nn
from torch.optim import Optimizer

from pgnn.config.build import arguments_of, build
from pgnn.config.settings import Settings, in_folder
from pgnn.datasets import Dataset, Split
from pgnn.errors import InputError, Notice, suggestion
from pgnn.runs.data import as_model_sees, feature_settings
from pgnn.training import GraphDataModule, NodeClassifier, Objective, Supervised
from pgnn.training.classifier import Augment
from pgnn.training.fit import Training
from pgnn.training.groups import parameter_groups
from pgnn.training.inputs import predict, takes_weights
from pgnn.training.metrics import METRICS, Metric
from pgnn.training.runtime import runtime
from pgnn.training.selection import Selection
from pgnn.training.source import InputSource, source_for

CPU = torch.device("cpu")
SIZE_ARGUMENTS = {
    "in_channels": "num_features",
    "num_features": "num_features",
    "out_channels": "num_classes",
    "num_classes": "num_classes",
    "num_nodes": "num_nodes",
}


def sizes_of(dataset: Dataset) -> dict[str, int]:
    nodes, features = dataset.features.shape
    return {"num_features": features, "num_classes": len(dataset.classes), "num_nodes": nodes}


def build_sized(name: str, section: dict[str, Any], sizes: dict[str, int]) -> Any:
    """Sizes go to the arguments that have a usual name, and wherever `${data.*}` stood."""
    text = json.dumps(section)
    for key, size in sizes.items():
        text = text.replace(f'"<{key}>"', str(size))
    accepted = arguments_of(name, section)
    usual = {
        argument: sizes[key] for argument, key in SIZE_ARGUMENTS.items() if argument in accepted
    }
    return build(name, usual | json.loads(text))


def build_model(config: dict[str, Any], sizes: dict[str, int]) -> nn.Module:
    seed, model = torch.initial_seed(), build_sized("model", config["model"], sizes)
    if torch.initial_seed() != seed:
        note = "the model calls manual_seed itself, so the runs of all seeds will be identical"
        warnings.warn(f"{note}; remove that call", Notice, 2)
    if not isinstance(model, nn.Module):
        raise InputError(f"model._target_ gave a {type(model).__name__}, not a torch.nn.Module")
    return feature_settings(config).attach(model, sizes["num_features"])


def build_training(
    settings: Settings,
    model: nn.Module,
    dataset: Dataset,
    split: Split,
    folder: Path | None = None,
    loggers: Sequence[Any] = (),
) -> Training:
    """This checks all that can be checked without training. Lightning's files go to `folder`."""
    config, sizes = settings.config, sizes_of(dataset)
    data = GraphDataModule(dataset, split, fast=config["fast"], test=False)
    if not type(model).__module__.startswith("pgnn.models."):
        # These give lazy layers their size, and check its output and what it declares.
        predict(model.cpu(), InputSource(data.graph, CPU, fast=False).whole())
        source_for(model, data.graph, CPU, config["fast"])
        if dataset.weights is not None and not takes_weights(model):
            warnings.warn(f"{settings.model} takes no edge_weight", Notice, 2)
    selection = build("selection", config["selection"], Selection)
    metric = _build_metric(settings, sizes)
    module = _build_module(settings, model.train(), metric, sizes)
    if selection.needs_validation and module is not model and not module.objective.validates:
        raise InputError(
            f"objective={settings.objective} has no validation score to watch; set "
            "selection.keep=train_loss selection.stop=train_loss"
        )
    named = in_folder(config.get("callbacks") or {}, folder).items()
    callbacks = [build(f"callbacks.{name}", each) for name, each in named if each is not None]
    given = in_folder(config["trainer"], folder)
    try:
        arguments = {"default_root_dir": folder} | (
            instantiate(given, _convert_="all") if "_target_" in str(given) else given
        )
        arguments["accelerator"] = choose_accelerator(arguments["accelerator"])
        return Training(module, data, selection, metric, arguments, callbacks, loggers)
    except Exception as error:
        raise InputError(f"cannot build the trainer: {error}") from error


def rehearse(settings: Settings, dataset: Dataset, split: Split) -> Training:
    """Build all that a run would, for the sake of the checks."""
    config, dataset = settings.config, as_model_sees(dataset, settings.config)
    with runtime(config["seed"], config["threads"], config["fast"]):
        return build_training(settings, build_model(config, sizes_of(dataset)), dataset, split)


def own_steps(kind: Any) -> set[str]:
    """Which of the two hooks that make a LightningModule its own this class defines."""
    if not (isinstance(kind, type) and issubclass(kind, LightningModule)):
        return set()
    hooks = "training_step", "configure_optimizers"
    return {hook for hook in hooks if getattr(kind, hook) is not getattr(LightningModule, hook)}


def _build_module(settings: Settings, model: Any, metric: Metric, sizes: dict[str, int]) -> Any:
    """A `NodeClassifier` supplies whichever of the two hooks the model lacks."""
    config, own = settings.config, own_steps(type(model))
    objective = _build_objective(config["objective"], sizes)
    objective.check(model)
    augment = build("augment", config["augment"], Augment)
    replaced: dict[str, dict[str, Any]] = {
        "training_step": {
            "objective": settings.objective != "supervised",
            "augment": any(vars(augment).values()),
            "features.batch_norm": feature_settings(config).batch_norm,
        },
        "configure_optimizers": {"scheduler": config.get("scheduler")},
    }
    for hook, key in ((h, key) for h in own for key, used in replaced[h].items() if used):
        raise InputError(f"{key} would have no effect, as the model has its own {hook}; unset it")

    optimizer = _build_optimizer(config, model, objective)
    scheduler = config.get("scheduler") and build(
        "scheduler", config["scheduler"], optimizer=optimizer
    )
    schedule = (lambda _: scheduler) if scheduler else None
    module: Any = NodeClassifier(model, objective, lambda _: optimizer, schedule, metric, augment)
    if "configure_optimizers" in own:
        module.configure_optimizers = model.configure_optimizers
        if any(argument.lstrip("+").startswith("optimizer.") for argument in settings.overrides):
            note = f"{settings.model} has its own configure_optimizers, which optimizer.* reaches"
            warnings.warn(f"{note} only by interpolation in its config", Notice, 2)
    if "training_step" in own:
        model.configure_optimizers = module.configure_optimizers
        return model
    return module


def _build_objective(section: dict[str, Any], sizes: dict[str, int]) -> Objective:
    made = _object_or_function("objective", section, sizes)
    if hasattr(made, "loss") and hasattr(made, "validates"):
        return made
    objective: Any = Supervised()
    objective.function = made
    return objective


def _build_metric(settings: Settings, sizes: dict[str, int]) -> Metric:
    if settings.metric in METRICS:
        return Metric.built_in(settings.metric)
    function = _object_or_function("metric", settings.config.get("metric"), sizes)
    if getattr(function, "higher_is_better", True) is False or settings.metric == "loss":
        raise InputError(f"metric={settings.metric} must be a score of which more is better")
    return Metric(settings.metric, function)


def _object_or_function(name: str, section: Any, sizes: dict[str, int]) -> Any:
    """A function of logits and labels is not called yet; the section holds its other arguments."""
    if not section:
        raise InputError(f"{name} needs a _target_: a class, or a function of logits and labels")
    is_function = list(arguments_of(name, section))[:1] in (["logits"], ["input"], ["preds"])
    made = build_sized(name, section | {"_partial_": True} if is_function else section, sizes)
    if not (callable(made) or hasattr(made, "loss")):
        raise InputError(f"{name}._target_ gave a {type(made).__name__}, which cannot be called")
    return made


def _build_optimizer(config: dict[str, Any], model: nn.Module, objective: Any) -> Optimizer:
    section = dict(config["optimizer"])
    owner = getattr(objective, "function", objective)
    others = owner.parameters() if isinstance(owner, nn.Module) else ()
    groups = parameter_groups(model, named := section.pop("groups"), others)
    # A fused step unscales the gradients itself, so mixed precision could not clip them first.
    can_fuse = config["fast"] and "precision" not in config["trainer"]
    if can_fuse and section["_target_"] in ("torch.optim.Adam", "torch.optim.AdamW"):
        section.setdefault("fused", True)
    optimizer = build("optimizer", section, params=groups)
    for name, group in named.items():
        for key in group.keys() - optimizer.defaults.keys() - {"match"}:
            hint = suggestion(key, optimizer.defaults)
            raise InputError(f"optimizer.groups.{name}.{key} is not an optimiser setting{hint}")
    return optimizer


def choose_accelerator(accelerator: str) -> str:
    if accelerator == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    return "cuda" if accelerator == "gpu" else accelerator


def require_device(settings: Settings) -> None:
    wanted = choose_accelerator(settings.config["trainer"]["accelerator"])
    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("trainer=gpu needs a CUDA device, and torch sees none; use trainer=cpu")
