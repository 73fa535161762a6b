"""What a desktop expects of an application."""

from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent, QIcon

from mvs_studio.window import Window


def icon() -> QIcon:
    return QIcon(str(files("mvs_resources") / "icon.svg"))


class FileOpener(QObject):
    """macOS sends a file that was double-clicked as an event, and not as an argument."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._files = window.files

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._files.open_path(Path(event.file()))
        return isinstance(event, QFileOpenEvent)
