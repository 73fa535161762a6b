"""Asking for a file or a folder, without stopping the window's work."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from mvs_studio.panels.widgets import choice
from mvs_studio.state.preferences import PAPERS, paper, recalled, remember


def ask_for_file(
    parent: QWidget, title: str, types: Sequence[str], chosen: Callable[[Path, str], object], name: str | None = None
) -> None:
    """With a `name`, it is for saving, and with no `types` it is for a folder."""
    dialog = QFileDialog(parent, title, next(iter(recalled("folder")), str(Path.cwd())))
    dialog.setNameFilters(types)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile if types else QFileDialog.FileMode.Directory)

    def suit(kind: str) -> None:
        dialog.setDefaultSuffix(kind[kind.rindex(".") + 1 : -1])

    def accepted(path: str) -> None:
        remember("folder", [str(Path(path).parent)])
        chosen(Path(path), dialog.selectedNameFilter())

    if name is not None:
        dialog.setFileMode(QFileDialog.FileMode.AnyFile)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        suit(types[0])
        dialog.filterSelected.connect(suit)
        dialog.selectFile(re.sub(r'[\\/:*?"<>|.\x00-\x1f]', "", name)[:100])
    dialog.fileSelected.connect(accepted)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def unused(path: Path) -> Path:
    """For a file or folder that no dialog has asked whether to replace."""
    while path.exists():
        path = path.with_stem(f"{path.stem} copy")
    return path


def paper_choice(changed: Callable[[], object] = lambda: None) -> QComboBox:
    def chosen(name: str) -> None:
        remember("paper", [name])
        changed()

    box = choice("Paper", {name: f"{name} paper" for name in PAPERS}, chosen)
    box.setCurrentIndex(box.findData(paper()))
    return box
