"""The one error that users are meant to see."""


class InputError(ValueError):
    """A setting, file or returned value is wrong. The message names the cause and the cure."""
