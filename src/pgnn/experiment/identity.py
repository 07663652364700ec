"""What makes two runs the same run: their settings, seed, data and code, and nothing else."""

import ast
import hashlib
import importlib.util
import json
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from pgnn.datasets import Dataset, Split
from pgnn.experiment import build
from pgnn.experiment.spec import TRAINING_KEYS, Spec
from pgnn.records.record import Job, flatten

TRAINING_CODE = "pgnn.training.fit"


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def identify(spec: Spec, dataset: Dataset, split: Split, command: str) -> Job:
    config = {key: spec.config[key] for key in ("dataset", "split", *TRAINING_KEYS)}
    accelerator = build.choose_accelerator(config["trainer"]["accelerator"])
    config["trainer"] = config["trainer"] | {"accelerator": accelerator}
    settings = flatten(config)
    code = code_hash(config)
    # The data's hash stands for the dataset's settings, and so for its paths.
    deciding = {
        key: float(value) if type(value) is int else value  # 0 and 0.0 are one setting.
        for key, value in settings.items()
        if not key.startswith("dataset.") and key not in ("split.index", "split.seed")
    }
    names = spec.model, spec.dataset, spec.recipe, spec.metric
    config_id = digest(names, deciding, dataset.fingerprint, code)
    nodes = [hashlib.sha256(x.tobytes()).hexdigest() for x in (split.train, split.val, split.test)]
    return Job(
        run_id=digest(config_id, spec.config["seed"], nodes),
        config_id=config_id,
        model=spec.model,
        dataset=spec.dataset,
        objective=spec.objective,
        split=split.kind,
        split_index=split.index,
        seed=spec.config["seed"],
        recipe=spec.recipe,
        edits=spec.edits,
        metric=spec.metric,
        config=config,
        data_hash=dataset.fingerprint[:16],
        code_hash=code,
        overrides=spec.overrides,
        command=command,
    )


def code_hash(config: dict[str, Any]) -> str:
    """Hash the modules that define the targets, and all that those import from their own project.

    Comments, docstrings and layout don't count. torch and PyG count by their versions.
    """
    sections = [config[name] for name in ("model", "objective", "optimizer", "split")]
    return _hash_code(tuple(_targets(sections)))


def _targets(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and "_target_" in node:
        names_another = node["_target_"].startswith("hydra.utils.get_")
        yield node["path" if names_another and "path" in node else "_target_"]
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _targets(child)


@cache
def _hash_code(targets: tuple[str, ...]) -> str:
    queue, own = [TRAINING_CODE], {"pgnn"}
    found: dict[str, str] = {}
    for target in targets:
        root, named_module = target.partition(".")[0], target.rpartition(".")[0]
        if root in ("torch", "torch_geometric"):
            found[root] = metadata.version(root).partition("+")[0]
        elif root not in sys.stdlib_module_names and not target.startswith("pgnn.datasets."):
            own.add(root)
            queue.append(getattr(build.locate("model", target), "__module__", named_module))
            if root != "pgnn":  # It may be an alias or a partial, made in the module named.
                queue.append(named_module)
    while queue:
        name = queue.pop()
        root = name.partition(".")[0]
        if name not in found and (root in own or _is_local(root)) and (file := _source_file(name)):
            tree = ast.parse(file.read_bytes())
            queue += _imports(tree, name if file.stem == "__init__" else name.rpartition(".")[0])
            found[name] = "" if name == "pgnn" else _without_docstrings(tree)
    return digest(found)


def _source_file(module: str) -> Path | None:
    """A module that is imported only inside a function may not have been loaded yet."""
    if module in sys.modules:
        file = getattr(sys.modules[module], "__file__", None)
    else:
        try:
            file = getattr(importlib.util.find_spec(module), "origin", None)
        except (ImportError, ValueError, AttributeError):
            return None
    return Path(file) if file and file.endswith(".py") else None


def _is_local(package: str) -> bool:
    if package in sys.stdlib_module_names:
        return False
    file = _source_file(package)  # A folder without an __init__.py has none.
    return file is None or {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _without_docstrings(tree: ast.AST) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                statement
                for statement in node.body
                if not (isinstance(statement, ast.Expr) and type(statement.value) is ast.Constant)
            ]
    return ast.unparse(tree)
