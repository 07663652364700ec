"""The exceptions that end a command without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""


class Notice(UserWarning):
    """Something that the user should know of before a sweep starts."""


class Interrupted(BaseException):
    """A signal, by its number. Not a `KeyboardInterrupt`, which Lightning would swallow."""

    @property
    def status(self) -> int:
        return 128 + self.args[0]


def suggestion(word: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {match}?" for match in get_close_matches(word, list(known), 1))
