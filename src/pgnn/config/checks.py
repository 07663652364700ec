"""The shape of a config, checked before torch is imported. A class checks its own arguments."""

import math
from difflib import get_close_matches
from typing import Any, Literal

from pydantic import StrictBool

from pgnn.bounds import Count, NotNegative, Positive, Seed, Whole, require
from pgnn.errors import InputError
from pgnn.records.record import flatten

BOUNDS: dict[str, Any] = {
    "seed": Seed,
    "threads": Count,
    **dict.fromkeys(["fast", "force", "fail_fast"], StrictBool),
    **dict.fromkeys(["features", "augment", "selection", "trainer"], dict),
    "callbacks": dict | None,
    "trainer.accelerator": Literal["auto", "cpu", "cuda", "gpu"],
    "trainer.max_epochs": Count | Literal[-1],
    "trainer.min_epochs": Whole,
    "optimizer.lr": Positive,
    "optimizer.weight_decay": NotNegative,
}
BUILT = "model", "dataset", "split", "objective", "optimizer", "logger"
BUILT_IF_GIVEN = "scheduler", "transform", "metric"
KNOWN = [*BOUNDS, *BUILT, *BUILT_IF_GIVEN, "recipe", "output_dir", "data_dir", "data"]


def check_config(config: dict[str, Any]) -> None:
    for section in (*BUILT, *filter(config.get, BUILT_IF_GIVEN)):
        if not isinstance(config.get(section), dict) or "_target_" not in config[section]:
            nested = isinstance(config.get(section), dict) and section in config[section]
            hint = f". A file with a `{section}:` section must begin `# @package _global_`" * nested
            raise InputError(
                f"{section} needs a _target_: the class to build, as module.Class{hint}"
            )
    for key in config.keys() - KNOWN:  # Others may be there to be interpolated.
        for meant in get_close_matches(str(key), KNOWN, 1, cutoff=0.8):
            raise InputError(f"there is no setting {key}; did you mean {meant}?")
    flat, bounds = flatten(config), dict(BOUNDS)
    for name, group in config["optimizer"]["groups"].items():
        prefix = f"optimizer.groups.{name}"
        if not isinstance(group, dict) or not isinstance(group.get("match"), str):
            raise InputError(
                f'{prefix} needs a pattern of parameter names, as in match: "layers.*"'
            )
        bounds |= {f"{prefix}.lr": NotNegative, f"{prefix}.weight_decay": NotNegative}
    for key, value in flat.items():
        if key in bounds:
            require(key, value, bounds[key])
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{key} is {value}, which a record cannot hold; use a finite number")
