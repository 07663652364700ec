"""Put the values of a command line into a composed config."""

from collections.abc import Sequence
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf

from pgnn.errors import InputError
from pgnn.experiment.checks import suggestion
from pgnn.records.record import flatten

_ABSENT = object()


def apply_overrides(overrides: Sequence[Override], tree: DictConfig, model: str) -> list[str]:
    """Change the tree, and return the keys whose values now differ."""
    changed = []
    for override in overrides:
        key = override.key_or_group
        before = _value(tree, key)
        if before is _ABSENT and override.get_key_element() == key:
            known = flatten(OmegaConf.to_container(tree))  # type: ignore[arg-type]
            owner = f"model={model} has" if key.startswith("model.") else "there is"
            hint = suggestion(key, known) or "."
            raise InputError(f"{owner} no setting {key}{hint} To add one, write +{key}=...")
        ConfigLoaderImpl._apply_overrides_to_config([override], tree)
        if _value(tree, key) != before:
            changed.append(key)
    _make_room_for_min_epochs(tree, {override.key_or_group for override in overrides})
    return changed


def _value(tree: DictConfig, key: str) -> Any:
    value: Any = OmegaConf.to_container(tree)
    for part in key.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(part, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value


def _make_room_for_min_epochs(tree: DictConfig, typed: set[str]) -> None:
    """What the user typed beats a limit that came from the recipe."""
    least, most = _value(tree, "trainer.min_epochs"), _value(tree, "trainer.max_epochs")
    if "trainer.min_epochs" in typed and type(least) is type(most) is int and least > most:
        if "trainer.max_epochs" in typed:
            raise InputError(f"trainer.min_epochs is {least}, above trainer.max_epochs; lower it")
        tree.trainer.max_epochs = least
