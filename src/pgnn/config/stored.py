"""The one check that a stored file gets on reading: its format, and then its typed schema."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from pgnn.errors import InputError

Schema = TypeVar("Schema")


def validated(schema: type[Schema], stored: object, version: int, path: object, fix: str) -> Schema:
    """Build `schema` from what a file held, or else name the file and its first fault.

    Args:
        version: The format that this release writes. A file that states none is taken to have it.
        fix: What to do about a damaged file.
    """
    if not isinstance(stored, dict):
        raise InputError(f"{path} is damaged: it holds no keys and values; {fix}")
    stated = stored.get("format", version)
    if type(stated) is not int or stated < version:
        raise InputError(f"{path} is damaged: its format is {stated!r}, not {version}; {fix}")
    if stated > version:
        raise InputError(f"{path} has format {stated}, not {version}; upgrade pgnn to read it")
    try:
        return _adapter(schema).validate_python({k: v for k, v in stored.items() if k != "format"})
    except ValidationError as error:
        first = error.errors()[0]
        where, fault = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise InputError(
            f"{path} is damaged: {': '.join(filter(None, [where, fault]))}; {fix}"
        ) from error


_adapter: Callable[[type], Any] = cache(TypeAdapter)
