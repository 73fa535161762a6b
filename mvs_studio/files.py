"""Opening and exporting, through the file dialogs."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QFileDialog, QWidget

from mvs_engine.errors import InputError
from mvs_engine.explanation.tables import profile_table
from mvs_engine.formats import READERS, write_score
from mvs_engine.models.files import load_model, save_model
from mvs_engine.models.spec import Model
from mvs_engine.storage import write_whole
from mvs_studio.state import edits
from mvs_studio.state.studio import Studio

SCORE_TYPES = {
    "MusicXML, closed score (*.musicxml)": "closed",
    "MusicXML, four staves (*.musicxml)": "open",
    "Compressed MusicXML (*.mxl)": "closed",
    "MIDI (*.mid)": "closed",
}
MODEL_TYPES = ["Model files (*.json)"]


class Files:
    def __init__(self, window: QWidget, studio: Studio) -> None:
        self._window, self.studio, self._folder = window, studio, Path.cwd()

    def _ask(self, title: str, types: list[str], chosen: Callable[[Path, str], object], name: str = "") -> None:
        """With a `name`, it is for saving. The dialog does not stop the window's work."""
        dialog = QFileDialog(self._window, title, str(self._folder))
        dialog.setNameFilters(types)
        dialog.setFileMode(QFileDialog.FileMode.AnyFile if name else QFileDialog.FileMode.ExistingFile)

        def suit(kind: str) -> None:
            dialog.setDefaultSuffix(kind[kind.rindex(".") + 1 : -1])

        def accepted(path: str) -> None:
            self._folder = Path(path).parent
            chosen(Path(path), dialog.selectedNameFilter())

        if name:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            suit(types[0])
            dialog.filterSelected.connect(suit)
            dialog.selectFile(re.sub(r'[\\/:*?"<>|.\x00-\x1f]', "", name)[:100])
        dialog.fileSelected.connect(accepted)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _write(self, path: Path, write: Callable[[], None], failed: Callable[[str], object] | None = None) -> None:
        def work(_: object) -> None:
            try:
                write()
            except OSError as error:
                raise InputError(f"{path}: {error.strerror}") from error

        self.studio.jobs.start(
            path, "files", work, lambda _: self.studio.said.emit(f"Saved {path.name}.", False), failed
        )

    def open(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in READERS)
        self._ask("Open a tune", [f"Scores ({patterns})", "All files (*)"], lambda path, _: self.studio.open_file(path))

    def open_model(self, opened: Callable[[Model], object], failed: Callable[[str], object] | None = None) -> None:
        def read(path: Path, _: str) -> None:
            self.studio.jobs.start("model", "files", lambda _: load_model(path), opened, failed)

        self._ask("Open a model", MODEL_TYPES, read)

    def add_model(self) -> None:
        self.open_model(
            lambda model: self.studio.edit("Add a model", partial(edits.with_model, model=self.studio.shelve(model)))
        )

    def save_model(self, model: Model, failed: Callable[[str], object]) -> None:
        def write(path: Path, _: str) -> None:
            self._write(path, lambda: save_model(model, path), failed)

        self._ask("Save the model", MODEL_TYPES, write, model.title)

    def export_score(self) -> None:
        take = self.studio.take
        if take and take.outcome:
            score = take.score
            self._ask(
                f"Export {take.title}",
                list(SCORE_TYPES),
                lambda path, kind: self._write(path, lambda: write_score(score, path, SCORE_TYPES[kind])),
                f"{score.title} - {take.title}",
            )
        elif take:
            self.studio.complain(f"{take.title} is not finished, so it cannot be exported yet.")

    def export_profiles(self) -> None:
        document, profiles = self.studio.document, []
        for take in document.rows:
            if take.outcome and take.outcome.profile:
                about: Mapping[str, object] = {
                    "title": take.tune.title,
                    "row": document.name_of(take),
                    "model": take.model.name,
                    "corpus": Path(take.corpus).name,
                }
                made = (
                    {"method": take.settings.method, "seed": take.settings.seed}
                    if take.settings
                    else {"method": "", "seed": ""}
                )
                profiles.append(({**about, **made}, take.score, take.outcome.profile))
        if profiles:
            name = f"{profiles[0][1].title} - profiles"
            self._ask(
                "Export profiles",
                ["CSV (*.csv)"],
                lambda path, _: self._write(path, lambda: write_whole(path, profile_table(profiles))),
                name,
            )
        else:
            self.studio.complain("There is no profile to export until the tune has been harmonised.")

    def export_picture(self, widget: QWidget) -> None:
        """What `widget` shows, at twice the screen's resolution."""
        picture, data = QPixmap(widget.size() * 2), QBuffer()
        picture.setDevicePixelRatio(2)
        picture.fill(widget.palette().window().color())
        with QPainter(picture) as painter:
            widget.render(painter, widget.rect().topLeft())
        picture.save(data, "PNG")
        image = bytes(data.data().data())
        self._ask(
            "Export a picture",
            ["PNG (*.png)"],
            lambda path, _: self._write(path, lambda: write_whole(path, image)),
            "Profiles",
        )
