"""One run's settings, fully resolved, in plain types."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

FILE_KEYS = "nodes", "edges", "labels", "features"
RUN_DIR = "<run_dir>"
"""Stands for `${hydra:runtime.output_dir}` until the run's identity has given it a folder."""


@dataclass(frozen=True)
class Settings:
    """A composed config, and what its parts are called.

    Attributes:
        recipe: The kind of recipe, or none.
        tuned_on: The split that a tuned recipe was searched on, as in `public 0`.
        tuned_on_hash: A hash of that split's nodes, if the recipe has one.
        edits: The keys that were changed from the recipe.
        overrides: The arguments that select this job alone.
        import_paths: Folders in which to look for the user's own modules.
    """

    config: dict[str, Any]
    model: str
    dataset: str
    objective: str
    recipe: str
    tuned_on: str | None
    tuned_on_hash: str | None
    edits: list[str]
    overrides: list[str]
    import_paths: list[str]

    @property
    def metric(self) -> str:
        return self.config["dataset"].get("metric", "acc")

    @property
    def output_dir(self) -> Path:
        return Path(self.config["output_dir"])

    def __str__(self) -> str:
        hidden = "output_dir=", "data_dir=", "logger"
        return " ".join(o for o in self.overrides if not o.startswith(hidden)) or self.model


def dataset_name(settings: Any, choice: str) -> str:
    """What tables and recipes call a dataset."""
    target, name = settings.get("_target_"), settings.get("name")
    if target == "pgnn.datasets.Files":
        path = Path(str(settings.get("nodes") or settings.get("edges") or choice))
        choice = re.sub(r"[-_ ]*\*.*", "", path.name).partition(".")[0] or path.parent.name
    elif str(target).startswith("pgnn.datasets."):
        choice = str(settings.get("graph", choice)).lower()
    return slug(str(name or choice))


def in_folder(section: Any, folder: Path | None) -> Any:
    return json.loads(json.dumps(section).replace(RUN_DIR, json.dumps(str(folder or "."))[1:-1]))


def slug(name: str) -> str:
    """Names become folders."""
    return re.sub(r"[^\w.+-]", "_", name).lstrip(".") or "unnamed"


def default_data_dir() -> str:
    return os.environ.get("PGNN_DATA_DIR") or platformdirs.user_cache_dir("pgnn")


def absolute(path: object) -> str:
    return str(Path(str(path)).expanduser().absolute())


def anchor_files(dataset: dict[str, Any]) -> None:
    """Make the paths of a user's files independent of the working folder."""
    if dataset.get("_target_") == "pgnn.datasets.Files":
        dataset.update({key: absolute(dataset[key]) for key in FILE_KEYS if dataset.get(key)})
