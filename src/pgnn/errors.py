"""The exceptions that end a command without a traceback."""


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""


class Interrupted(BaseException):
    """A signal, by its number. Not a `KeyboardInterrupt`, which Lightning would swallow."""

    @property
    def status(self) -> int:
        return 128 + self.args[0]
