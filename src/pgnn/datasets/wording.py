"""A user's names and text, shortened for notes and messages."""

from collections.abc import Sequence


def listing(names: Sequence[str], most: int = 8) -> str:
    """The first few names, and the number of the others."""
    others = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + others


def quote(text: str, most: int = 40) -> str:
    """The start of a user's text, fit for a message of one line."""
    return repr(text if len(text) <= most else f"{text[:most]}...")
