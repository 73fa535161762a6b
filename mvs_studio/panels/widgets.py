"""Short ways to make the widgets that the panels share."""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QListWidget,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
VALUE = Qt.ItemDataRole.UserRole


def having(widget: W, **properties: object) -> W:
    """Set Qt properties, which the type stubs do not let a subclass's constructor take."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def label(text: str = "", wrap: bool = False) -> QLabel:
    """Its text is never taken for markup, whatever a title holds."""
    widget = QLabel(text, wordWrap=wrap)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    return widget


def bold(widget: QWidget, scale: float = 1) -> QFont:
    font = widget.font()
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * scale)
    return font


def button(text: str, pressed: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setToolTip(tip)
    widget.clicked.connect(lambda: pressed())
    return widget


def choice(name: str, options: Mapping[str, str], chosen: Callable[[str], object], tip: str = "") -> QComboBox:
    """`options` gives the text for each value. `chosen` hears only what the user does."""
    box = QComboBox(maxVisibleItems=24)
    box.setAccessibleName(name)
    box.setToolTip(tip or name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    offer(box, options)
    box.activated.connect(lambda index: chosen(box.itemData(index)))
    return box


def offer(box: QComboBox, options: Mapping[str, str], current: str | None = None) -> None:
    if [(box.itemData(index), box.itemText(index)) for index in range(box.count())] != list(options.items()):
        box.clear()
        for value, text in options.items():
            box.addItem(text, value)
    if current is not None:
        box.setCurrentIndex(max(box.findData(current), 0))


def paragraphs(name: str) -> QListWidget:
    """A list whose entries are long enough to wrap."""
    listing = having(QListWidget(), accessibleName=name, wordWrap=True, alternatingRowColors=True)
    listing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return listing


def table(name: str, headings: Sequence[str], stretch: int = -1) -> QTreeWidget:
    tree = having(QTreeWidget(), rootIsDecorated=False, alternatingRowColors=True, allColumnsShowFocus=True)
    tree.setAccessibleName(name)
    tree.setHeaderLabels(list(headings))
    tree.header().setStretchLastSection(False)
    tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    tree.header().setSectionResizeMode(stretch % len(headings), QHeaderView.ResizeMode.Stretch)
    tree.header().setMinimumSectionSize(24)
    return tree


def entry(texts: Iterable[str], values: Sequence[object] = ()) -> QTreeWidgetItem:
    """A line of a table. `values` are the exact numbers behind its rounded ones."""
    item = QTreeWidgetItem(list(texts))
    for column, value in enumerate(values):
        item.setData(column, VALUE, value)
    return item


def wrapped(text: str, width: int) -> str:
    """A table does not make its lines taller for text that it wraps itself."""
    return textwrap.fill(text, width)


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QBoxLayout | str | None]) -> QBoxLayout:
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QBoxLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(label(part) if isinstance(part, str) else part)
    return layout


def across(*parts: QWidget | QBoxLayout | str | None) -> QBoxLayout:
    """A string is a label, and None is stretch."""
    return _filled(QHBoxLayout(), parts)


def down(*parts: QWidget | QBoxLayout | str | None, margin: int = 6) -> QBoxLayout:
    layout = _filled(QVBoxLayout(), parts)
    layout.setContentsMargins(margin, margin, margin, margin)
    return layout


class Deferred(QWidget, Generic[W]):
    """Holds the place of a widget that is slow to make, until that is first shown or asked for."""

    def __init__(self, make: Callable[[], W]) -> None:
        super().__init__()
        self._make, self._layout = make, down(margin=0)
        self.setLayout(self._layout)

    @cached_property
    def content(self) -> W:
        self._layout.addWidget(widget := self._make())
        return widget

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()
        self._layout.activate()
