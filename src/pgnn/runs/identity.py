"""What makes two runs the same run: their settings, seed, data and mathematics. Bits may differ.

A built-in part declares a `revision`, which is raised when its mathematics changes. A user's own
code counts by its text.
"""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib import metadata
from pkgutil import resolve_name
from typing import Any

from pgnn.config.build import locate
from pgnn.config.recipes import SECTIONS
from pgnn.config.settings import Settings
from pgnn.datasets import Dataset, Split
from pgnn.records.record import Job, digest, flatten
from pgnn.runs import first_release
from pgnn.runs.assembly import choose_accelerator, own_steps
from pgnn.runs.own_code import closure, read_own, typed_in
from pgnn.training.fit import Training

DECIDING = *SECTIONS, "split", "transform", "callbacks", "metric", "fast", "threads"
"""With the data and the seed, these keys decide a result."""

LATER_SETTINGS: dict[str | None, dict[str, Any]] = {
    None: {"features.row_length": None, "features.batch_norm": False},
    "pgnn.training.Consistency": {
        "objective.confidence": 0,
        "objective.balance": 0,
        "objective.balance_above": 0,
        "objective.teacher_decay": None,
    },
}
"""Settings added since the first release, by `_target_`. At these values they change nothing."""

STEADY_LIBRARIES = "torch", "pytorch_lightning", "torchmetrics", "hydra"
"""An upgrade of these is taken to keep the mathematics. PyG's classes count by its version."""


class Code:
    """The code that a config runs, and its `hash`."""

    def __init__(self, config: dict[str, Any]) -> None:
        self._model = config["model"]["_target_"]
        self._modules: list[str] = []
        self._projects: set[str] = set()
        self._libraries: dict[str, str] = {}
        names: set[str] = set()
        texts: dict[str, str] = {}
        for target in _targets([config.get(key) for key in DECIDING]):
            root, named_module = target.partition(".")[0], target.rpartition(".")[0]
            if root == "torch_geometric":
                self._libraries[root] = metadata.version(root).partition("+")[0]
            elif root == "__main__":
                texts |= typed_in(locate("model", target))
            elif root == "pgnn":
                names.add(target)
                if not target.startswith("pgnn.datasets."):
                    self._modules.append(locate("model", target).__module__)
            elif root not in (*STEADY_LIBRARIES, *sys.stdlib_module_names):
                # It may be an alias or a partial, made in the module named.
                home = getattr(locate("model", target), "__module__", named_module)
                self._modules += [home, named_module]
                self._projects.add(root)
        own, imported = closure(self._modules, self._projects, read_own)
        self._raised = _raised_revisions(names | imported)
        parts = self._raised | self._libraries | own | texts
        first = first_release.HASHES.get(self._model.removeprefix("pgnn.models."))
        self.hash = first if first and not parts else digest(parts)

    def matches(self, code_hash: str) -> bool:
        """Whether a stored run has the mathematics that this code has."""
        return code_hash == self.hash or code_hash in self.earlier_hashes

    @cached_property
    def earlier_hashes(self) -> set[str]:
        # The first release trained a LightningModule without the steps that it defines.
        if self._raised or own_steps(locate("model", self._model)):
            return set()
        return first_release.hashes(self._modules, self._projects, self._libraries)


def identify(
    settings: Settings, dataset: Dataset, split: Split, code_hash: str, command: str = ""
) -> Job:
    given = settings.config
    config = {key: given[key] for key in ("dataset", *DECIDING) if given.get(key) not in (None, {})}
    accelerator = choose_accelerator(config["trainer"]["accelerator"])
    config["trainer"] = config["trainer"] | {"accelerator": accelerator}
    flat = flatten(config)
    targets = (None, *(value for key, value in flat.items() if key.endswith("_target_")))
    idle = [item for target in targets for item in LATER_SETTINGS.get(target, {}).items()]
    deciding = {
        key: float(value) if type(value) is int else value  # 0 and 0.0 are one setting.
        for key, value in flat.items()
        # The data's hash stands for the dataset's settings, and so for its paths.
        if not key.startswith("dataset.")
        and key not in ("split.index", "split.seed")
        and (key, value) not in idle
    }
    names = settings.model, settings.dataset, settings.recipe, settings.metric
    config_id = digest(names, deciding, dataset.fingerprint, code_hash)
    return Job(
        run_id=digest(config_id, given["seed"], _node_hashes(split)),
        config_id=config_id,
        model=settings.model,
        dataset=settings.dataset,
        objective=settings.objective,
        split=split.kind,
        split_index=split.index,
        seed=given["seed"],
        recipe=settings.recipe,
        edits=settings.edits,
        metric=settings.metric,
        config=config,
        data_hash=dataset.fingerprint[:16],
        code_hash=code_hash,
        overrides=settings.overrides,
        command=command,
    )


def split_hash(split: Split) -> str:
    return digest(_node_hashes(split))


def _node_hashes(split: Split) -> list[str]:
    return [hashlib.sha256(x.tobytes()).hexdigest() for x in (split.train, split.val, split.test)]


def _targets(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and "_target_" in node:
        names_another = node["_target_"].startswith("hydra.utils.get_")
        yield node["path" if names_another and "path" in node else "_target_"]
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _targets(child)


def _raised_revisions(names: set[str]) -> dict[str, int]:
    """Of the training loop, and of the built-in classes among these names."""
    parts: list[Any] = [Training]
    for name in names:
        with suppress(ImportError, AttributeError, ValueError):
            parts += [resolve_name(name)] if name.startswith("pgnn.") else []
    return {part.__name__: part.revision for part in parts if getattr(part, "revision", 1) > 1}
