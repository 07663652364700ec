"""Importing torch and Lightning is most of what a short command costs."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def slow_imports() -> Iterator[None]:
    """Keep the garbage collector from walking through the libraries: now, later, and at exit."""
    is_first, was_enabled = "pytorch_lightning" not in sys.modules, gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if is_first:
            gc.freeze()
        if was_enabled:
            gc.enable()
