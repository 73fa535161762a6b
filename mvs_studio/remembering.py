"""The layout and the preferences, from one day to the next."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray

from mvs_studio.state.preferences import recalled, remember

if TYPE_CHECKING:
    from mvs_studio.window import Window


def remember_layout(window: "Window") -> None:
    remember("geometry", [window.saveGeometry().toHex().toStdString()])
    remember("plot", [window.music.saveState().toHex().toStdString()])
    remember("panel", [str(dock.width()) for dock in window.docks.values() if dock.isVisible()])
    remember("tempo", [str(window.main_bar.tempo.value())])
    switches = window.menus.preferences
    remember("switches", (f"{'on' if action.isChecked() else 'off'} {name}" for name, action in switches.items()))


def restore_layout(window: "Window") -> None:
    for name, restore in (("geometry", window.restoreGeometry), ("plot", window.music.restoreState)):
        for text in recalled(name):
            restore(QByteArray.fromHex(text.encode()))
    for width in filter(str.isdecimal, recalled("panel")):
        window.panel_width = min(int(width), window.width() // 2)
    for tempo in filter(str.isdecimal, recalled("tempo")):
        window.main_bar.tempo.setValue(int(tempo[:3]))
    for state, _, name in (text.partition(" ") for text in recalled("switches")):
        action, on = window.menus.preferences.get(name), state == "on"
        # One of a group goes off when another goes on.
        if action and action.isChecked() != on and (on or not action.actionGroup()):
            action.trigger()
