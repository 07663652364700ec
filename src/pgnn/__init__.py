"""Compare graph neural networks on node classification.

The names here, and those that `pgnn.models` exports, are the public Python interface.
"""

import importlib
from typing import TYPE_CHECKING, Any

from pgnn.errors import InputError

if TYPE_CHECKING:
    from pgnn.analysis import load_runs
    from pgnn.api import Result, train

__version__ = "0.1.0"
__all__ = ["InputError", "Result", "load_runs", "train"]

_HOMES = {"Result": "pgnn.api", "train": "pgnn.api", "load_runs": "pgnn.analysis"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without torch."""
    if name not in _HOMES:
        raise AttributeError(f"module 'pgnn' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
