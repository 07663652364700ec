"""Search spaces: for each config key, a list of choices or a range."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from pgnn.errors import InputError
from pgnn.experiment.composer import Composer
from pgnn.experiment.recipes import SECTIONS
from pgnn.experiment.spec import Spec

Space = dict[str, BaseDistribution]


def find_space(composer: Composer, spec: Spec, file: Path | None, fixed: Collection[str]) -> Space:
    """The given file, or else the model's space and its objective's. Fixed keys are left out."""
    if file is None:
        name = spec.model if spec.model in composer.options("search") else "default"
        files = [composer.file("search", name)]
        if spec.objective in composer.options("search/objective"):
            files.insert(0, composer.file("search/objective", spec.objective))
    else:
        files = [file]
    space = {key: each for path in files for key, each in _read(path).items() if key not in fixed}
    if not space:
        raise InputError(
            "nothing is left to search; set fewer keys, or give a space with space=FILE"
        )
    return space


def extremes(distribution: Any) -> list[Any]:
    """The values to check before a search starts."""
    if isinstance(distribution, CategoricalDistribution):
        return list(distribution.choices)
    return [distribution.low, distribution.high]


def _read(path: Path) -> Space:
    try:
        entries: Any = OmegaConf.to_container(OmegaConf.load(path))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the search space {path}: {error}") from error
    if not isinstance(entries, dict):
        raise InputError(
            f"{path} must give a list or a range for each key, as in model.alpha: [...]"
        )
    return {key: _distribution(path, key, entry) for key, entry in entries.items()}


def _distribution(path: Path, key: str, entry: Any) -> BaseDistribution:
    if str(key).partition(".")[0] not in SECTIONS:
        raise InputError(f"{path}: {key} cannot be searched; a recipe sets {', '.join(SECTIONS)}")
    try:
        if isinstance(entry, list):
            return CategoricalDistribution(entry)
        whole = all(isinstance(x, int) for x in (entry["low"], entry["high"], entry.get("step", 1)))
        return IntDistribution(**entry) if whole else FloatDistribution(**entry)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: {key} needs a list of choices, or low and high with log or step ({error})"
        ) from error
