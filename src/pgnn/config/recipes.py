"""Recipes: the settings for one model on one dataset, each naming its source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, Literal

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pgnn.atomic import write_text
from pgnn.bounds import require
from pgnn.errors import InputError

FORMAT = 1
Kind = Literal["published", "tuned", "preset"]
SECTIONS = (
    *("model", "objective", "features", "augment"),
    *("optimizer", "scheduler", "selection", "trainer"),
)
TUNED_ON_SPARE = "tuned+spare"
LABELS = "published", TUNED_ON_SPARE, "tuned", "preset"
FOLDERS = "recipe", "tuned", "tuned_on_spare"


@dataclass(frozen=True)
class Recipe:
    """`kind` is published (by the method's authors), tuned (by a search), preset or none.

    `search` is what a search noted of itself.
    """

    kind: str
    settings: dict[str, Any]
    search: dict[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """What tables call it. Settings that were chosen on the spare nodes' labels say so."""
        return TUNED_ON_SPARE if self.search.get("labels") == "spare" else self.kind

    def for_objective(self, target: str) -> dict[str, Any]:
        """The settings, less those that were meant for another objective."""
        meant_for = self.settings.get("objective", {}).get("_target_", target)
        return {k: v for k, v in self.settings.items() if k != "objective" or meant_for == target}


def file_name(dataset: str, objective: str) -> str:
    return f"{dataset}.yaml" if objective == "supervised" else f"{dataset}-{objective}.yaml"


def find_recipe(
    choice: str, model: str, dataset: str, objective: str, roots: Sequence[Path], output_dir: Path
) -> Recipe:
    """`auto` looks in the user's configs before ours, and takes the first of `LABELS` there.

    Only the tuned choices look where `pgnn tune` writes, so a search never changes a default.
    """
    if choice == "none":
        return Recipe("none", {})
    if choice not in ("auto", *LABELS):
        if not Path(choice).is_file():
            raise InputError(f"recipe is {choice!r}; use auto, {', '.join(LABELS)}, none or a file")
        return read_recipe(Path(choice))
    roots = [output_dir, *roots] if choice.startswith("tuned") else roots
    wanted = {"auto": LABELS, "tuned": ("tuned", TUNED_ON_SPARE)}.get(choice, [choice])
    names = file_name(dataset, objective), f"{dataset}.yaml", "default.yaml"
    for name, root in product(names, roots):
        paths = [root / folder / model / name for folder in FOLDERS]
        found = {each.label: each for each in map(read_recipe, filter(Path.is_file, paths[::-1]))}
        for label in filter(found.__contains__, wanted):
            return found[label]
    if choice == "auto":
        return Recipe("none", {})
    raise InputError(
        f"{model} has no {choice} recipe for {dataset}; use recipe=auto, or make one with "
        f"`pgnn tune model={model} dataset={dataset}`"
    )


def read_recipe(path: Path) -> Recipe:
    try:
        stored = OmegaConf.load(path)
    except (yaml.YAMLError, OmegaConfBaseException, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(stored, DictConfig) or stored.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path} is not a recipe of format {FORMAT}; a newer pgnn may read it")
    settings: Any = OmegaConf.to_container(stored)
    kind = settings.pop("kind", "preset")
    require(f"kind in {path}", kind, Kind)
    search = settings.pop("search", None)
    for key in ("format", "source"):
        settings.pop(key, None)
    for key, section in settings.items():
        if key not in SECTIONS or not isinstance(section, dict):
            raise InputError(f"{path} sets {key!r}; a recipe's sections are {', '.join(SECTIONS)}")
    return Recipe(kind, settings, search if isinstance(search, dict) else {})


def write_recipe(path: Path, config: dict[str, Any], source: str, search: dict[str, Any]) -> None:
    sections = {key: dict(config[key]) for key in SECTIONS if config.get(key)}
    del sections["model"]["_target_"], sections["trainer"]["accelerator"]
    if sections.get("scheduler", {}).get("T_max") == config["trainer"]["max_epochs"]:
        sections["scheduler"]["T_max"] = "${trainer.max_epochs}"  # A longer run stretches it.
    stored = {"format": FORMAT, "kind": "tuned", "source": source, "search": search, **sections}
    write_text(path, OmegaConf.to_yaml(stored))
