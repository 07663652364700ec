"""The text of a user's own code, which stands in for the revision that nobody declares for it."""

import ast
import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

Source = tuple[bytes | str, bool]
"""A module's text, and whether the module is a package."""

_loaded: dict[str, tuple[object, Source | None]] = {}


def closure(
    modules: Iterable[str], projects: set[str], read: Callable[[str], Source | None]
) -> dict[str, str]:
    """These modules, and all that they import from the given projects or from local files.

    Their code comes without comments, docstrings or layout.
    """
    queue, found = list(modules), {}
    while queue:
        root = (name := queue.pop()).partition(".")[0]
        if name not in found and (root in projects or _is_local(root)) and (source := read(name)):
            tree = ast.parse(source[0])
            queue += _imports(tree, name if source[1] else name.rpartition(".")[0])
            found[name] = _without_docstrings(tree)
    return found


def read_own(module: str) -> Source | None:
    """A module as it was loaded: an edit counts once the module has been imported again."""
    if module.partition(".")[0] == "pgnn":
        return None
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if spec is None or _loaded.get(module, [None])[0] is not spec:
        file = _source_file(module)
        _loaded[module] = spec, (file.read_bytes(), file.stem == "__init__") if file else None
    return _loaded[module][1]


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
