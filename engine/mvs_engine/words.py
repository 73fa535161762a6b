"""Small turns of English."""

from collections.abc import Sequence


def listed(items: Sequence[str], word: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def sentence(phrase: str) -> str:
    """With a capital and a full stop, unless it is empty."""
    return f"{phrase[:1].upper()}{phrase[1:].removesuffix('.')}." if phrase else ""
