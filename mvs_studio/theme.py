"""Colours and fonts. Every colour that carries meaning is paired with a shape."""

from importlib.resources import files

from PySide6.QtGui import QColor, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

# Okabe and Ito's palette, which does not rely on telling red from green.
_ROWS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9")
SYMBOLS = (("o", "●"), ("s", "■"), ("t1", "▲"), ("d", "◆"), ("t", "▼"), ("star", "★"))
FAULT, SELECTION, CHANGE, LOCK = QColor("#d55e00"), QColor("#3d8fd9"), QColor("#b8860b"), QColor("#7b68c8")
CURSOR = QColor("#009e73")
MOST_SURPRISE = 12.0
"""Bits, at which the colour of surprise is deepest."""


def row_colour(row: int, widget: QWidget) -> QColor:
    colour = QColor(_ROWS[row % len(_ROWS)])
    return colour.lighter(140) if is_dark(widget) else colour


def sign(row: int, widget: QWidget) -> str:
    """A row's symbol in its colour, as rich text."""
    return f"<span style='color:{row_colour(row, widget).name()}'>{SYMBOLS[row % len(SYMBOLS)][1]}</span>"


def is_dark(widget: QWidget) -> bool:
    return widget.palette().base().color().lightness() < 128


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def heat(bits: float) -> QColor:
    return faded(QColor("#f0a000"), 0.05 + 0.9 * min(bits / MOST_SURPRISE, 1))


def load_fonts() -> None:
    QFontDatabase.addApplicationFontFromData(
        (files("mvs_resources") / "fonts/LiberationSerif-Regular.ttf").read_bytes()
    )


def use_scheme(scheme: str) -> None:
    """`light`, `dark` or `system`. Not every desktop has a dark palette to ask for, so ours are spelled out."""
    palette = QPalette()
    if scheme != "system":
        dark = scheme == "dark"
        palette = QPalette(QColor("#3a3d42" if dark else "#efefef"), QColor("#2b2d31" if dark else "#efefef"))
        palette.setColor(QPalette.ColorRole.Base, QColor("#1b1c1f" if dark else "white"))
        palette.setColor(QPalette.ColorRole.AlternateBase, QColor("#26282c" if dark else "#f5f5f5"))
        palette.setColor(QPalette.ColorRole.Highlight, QColor("#2f74b5"))
        palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
        palette.setColor(QPalette.ColorRole.PlaceholderText, QColor("#909090"))
        for role in (QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText, QPalette.ColorRole.WindowText):
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8a8a8a"))
    QApplication.setPalette(palette)
