"""Keys that belong to one view. Each is declared with its words, from which the list of shortcuts is made."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence


class Binding(NamedTuple):
    words: str
    calls: Mapping[str, Callable[[], object]]
    """By the name of the key."""


def press(bindings: Iterable[Binding], event: QKeyEvent) -> bool:
    """Returns whether the key is one of these. Shift is ignored, since some keyboards need it for digits."""
    modifiers = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
    key = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else Qt.Key(event.key())
    name = QKeySequence(QKeyCombination(modifiers, key)).toString()
    if call := next((binding.calls[name] for binding in bindings if name in binding.calls), None):
        call()
    return call is not None
