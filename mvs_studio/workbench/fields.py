"""A form with a control for each of some fields of a frozen dataclass."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from mvs_studio.panels.widgets import having


class Number(NamedTuple):
    most: float
    step: float
    decimals: int


class Field(NamedTuple):
    title: str
    tip: str
    kind: Mapping[Any, str] | Number | None = None
    """The text of each value, a number, or for None a switch."""


class Fields(QWidget):
    """`chosen` hears a field's name and value, and only of what the user does."""

    def __init__(self, fields: Mapping[str, Field], chosen: Callable[[str, Any], object]) -> None:
        super().__init__()
        self._fields, self.controls, layout = fields, dict[str, QWidget](), QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(4)
        for name, (title, tip, kind) in fields.items():
            control: QWidget
            if kind is None:
                control = QCheckBox(title)
                control.toggled.connect(partial(chosen, name))
                layout.addRow(control)
            elif isinstance(kind, Number):
                control = having(QDoubleSpinBox(), decimals=kind.decimals, maximum=kind.most, singleStep=kind.step)
                control.setKeyboardTracking(False)
                control.valueChanged.connect(partial(chosen, name))
                layout.addRow(title, control)
            else:
                control = QComboBox()
                control.addItems(list(kind.values()))
                control.activated.connect(
                    partial(lambda key, values, index: chosen(key, values[index]), name, list(kind))
                )
                layout.addRow(title, control)
            self.controls[name] = having(control, accessibleName=title, toolTip=f"<p>{tip}")

    def show_values(self, values: Mapping[str, Any]) -> None:
        for name, control in self.controls.items():
            kind = self._fields[name].kind
            with QSignalBlocker(control):
                if isinstance(kind, Mapping):
                    control.setProperty("currentIndex", list(kind).index(values[name]))
                else:
                    control.setProperty("value" if kind else "checked", values[name])
