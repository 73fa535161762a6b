"""How long work reports to its caller."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Told what is being done and the share finished. It may raise `Cancelled`."""


def quietly(activity: str, share: float) -> None:
    """The default: tell nobody."""
