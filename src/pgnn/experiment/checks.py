"""Refuse a bad config at once, before torch is imported."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from pgnn import limits
from pgnn.errors import InputError
from pgnn.limits import COUNT, MODEL_LIMITS, NOT_NEGATIVE, POSITIVE, RATE, SWITCH, one_of, whole
from pgnn.records.record import flatten

LIMITS = {
    "seed": whole(0, below=2**32),
    "fast": SWITCH,
    "threads": COUNT,
    "force": SWITCH,
    "fail_fast": SWITCH,
    "dataset.metric": one_of("acc", "macro_f1", "roc_auc"),
    "trainer.accelerator": one_of("auto", "cpu", "cuda", "gpu"),
    "trainer.max_epochs": COUNT,
    "trainer.min_epochs": whole(0),
    "optimizer.lr": POSITIVE,
    "optimizer.weight_decay": NOT_NEGATIVE,
    "selection.keep": one_of("metric", "loss", "both", "train_loss", "last"),
    "selection.stop": one_of("metric", "loss", "either", "train_loss", "trend", "never"),
    "selection.patience": COUNT,
    "selection.penalised": SWITCH,
    "augment.drop_edge": RATE,
    "augment.drop_node": RATE,
    "objective.views": COUNT,
    "objective.weight": NOT_NEGATIVE,
    "objective.temperature": POSITIVE,
    "objective.warmup_epochs": whole(0),
    "objective.probe_steps": COUNT,
    "objective.probe_lr": POSITIVE,
}
FOREIGN_MODEL_LIMITS = {"dropout": RATE, "num_layers": COUNT, "hidden_channels": COUNT}
"""In someone else's model, other names may mean anything."""

BUILT = "model", "dataset", "split", "objective", "optimizer", "logger"
CLOSED = "selection", "augment", "trainer"
TRAINER_EXTRAS = "gradient_clip_val", "gradient_clip_algorithm", "detect_anomaly", "profiler"
"""Lightning's other arguments would upset the rule that an epoch is one step and one validation."""
OTHERS = "recipe", "output_dir", "data_dir", "data"


def check_config(config: dict[str, Any]) -> None:
    for section in BUILT:
        if not isinstance(config.get(section), dict) or "_target_" not in config[section]:
            nested = isinstance(config.get(section), dict) and section in config[section]
            hint = f". A file with a `{section}:` section must begin `# @package _global_`" * nested
            raise InputError(
                f"{section} needs a _target_: the class to build, as module.Class{hint}"
            )
    flat = flatten(config)
    known = {*LIMITS, *BUILT, *CLOSED, *OTHERS, *(f"trainer.{key}" for key in TRAINER_EXTRAS)}
    for key in [*config, *(key for key in flat if key.partition(".")[0] in CLOSED)]:
        if key not in known:
            raise InputError(f"there is no setting {key}{suggestion(key, known)}")
    ours = config["model"]["_target_"].startswith("pgnn.models.")
    numbers = {key for key, value in config["model"].items() if isinstance(value, int | float)}
    foreign = {key: limit for key, limit in FOREIGN_MODEL_LIMITS.items() if key in numbers}
    model_limits = MODEL_LIMITS if ours else foreign
    rules = LIMITS | {f"model.{name}": limit for name, limit in model_limits.items()}
    for name, group in config["optimizer"]["groups"].items():
        prefix = f"optimizer.groups.{name}"
        if not isinstance(group, dict) or not isinstance(group.get("match"), str):
            raise InputError(
                f'{prefix} needs a pattern of parameter names, as in match: "layers.*"'
            )
        rules |= {f"{prefix}.lr": NOT_NEGATIVE, f"{prefix}.weight_decay": NOT_NEGATIVE}
    for key, limit in rules.items():
        if key in flat:
            limits.require(key, flat[key], limit)
    for key, value in flat.items():
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{key} is {value}, which a record cannot hold; use a finite number")


def suggestion(word: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {match}?" for match in get_close_matches(word, list(known), 1))
