"""For copies of the models of pgnn 0.1. New code puts `pgnn.bounds.checked` on its class."""

from typing import Any, get_type_hints

from pgnn.bounds import require
from pgnn.models import PGNN


def check_arguments(arguments: dict[str, Any]) -> None:
    """Hold a constructor's `locals()` to the bounds of PGNN's arguments of the same names."""
    for name, bound in get_type_hints(PGNN.__init__, include_extras=True).items():
        if name in arguments:
            require(name, arguments[name], bound)
