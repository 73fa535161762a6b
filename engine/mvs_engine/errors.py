"""The errors that callers are meant to catch."""


class InputError(ValueError):
    """A file, tune, model or corpus cannot be used. The message names the cause in one line."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
