"""How long work reports to its caller."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Told what is being done and the share finished. It may raise `Cancelled`."""


def quietly(activity: str, share: float) -> None:
    """The default: tell nobody."""


def time_left(seconds: float, share: float) -> str:
    """In words, once enough has been done to tell."""
    if seconds < 3 or not 0.02 < share < 1:
        return ""
    left = seconds * (1 - share) / share
    return f"about {round(left / 60)} minutes left" if left > 90 else f"about {5 * round(left / 5) or 5} seconds left"
