"""The one exception that users are meant to read."""


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""
