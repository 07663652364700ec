"""A class from a notebook has no file to hash. It counts by its bytecode, and by what that uses."""

import hashlib
import inspect
import re
import sys
from collections.abc import Iterable, Mapping, Set
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from torch import Tensor


def describe(target: Any) -> tuple[dict[str, str], set[str]]:
    """A text for everything that the target reaches in `__main__`, and the modules that it uses."""
    found: dict[str, str] = {}
    modules, seen = set(), {}
    queue = [(target.__name__, target)]
    while queue:
        name, value = queue.pop()
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        modules.add(home)
        if (parts := _parts(value, home == "__main__")) is None:
            found[name] = _text(value)
        elif id(value) not in seen:
            seen[id(value)] = value
            queue += ((f"{name}.{key}", part) for key, part in parts)
    return found, {name for name in modules if isinstance(name, str)} - {"", "__main__"}


def _parts(value: Any, is_local: bool) -> Iterable[tuple[Any, Any]] | None:
    if isinstance(value, CodeType):
        cells = vars(sys.modules["__main__"])
        used = ((name, cells[name]) for name in value.co_names if name in cells)
        return [*enumerate((value.co_code, value.co_names, *value.co_consts)), *used]
    if isinstance(value, Mapping):
        return ((key, part) for key, part in value.items() if key != "__firstlineno__")
    if isinstance(value, list | tuple):
        return enumerate(value)
    if isinstance(value, property):
        return enumerate([value.fget])
    if is_local and hasattr(value, "__wrapped__"):
        return enumerate([value.__wrapped__])
    if is_local and inspect.isfunction(value):
        return enumerate((value.__code__, value.__defaults__, value.__kwdefaults__))
    if is_local:
        kinds = value.__bases__ if inspect.isclass(value) else type(value)
        return enumerate((kinds, getattr(value, "__dict__", None)))
    return None


def _text(value: Any) -> str:
    """It is the same in every process."""
    if isinstance(value, Tensor):
        value = value.detach().cpu().to_dense().double().numpy()
    if isinstance(value, np.ndarray):
        return hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, ModuleType):
        return value.__name__
    return re.sub(
        r" at 0x\w+", "", repr(sorted(map(repr, value)) if isinstance(value, Set) else value)
    )
