"""Checks of settings, and of sizes, that are made before the work that they guard."""

from pgnn.errors import InputError


def require_integer(key: str, value: object, least: int, most: int | None = None) -> None:
    """Refuse a setting that is not a whole number in range."""
    if type(value) is not int or value < least or (most is not None and value > most):
        bounds = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{key} is {value!r}; give a whole number {bounds}.")
