"""Opening tunes and projects, saving projects, and seeing that no work is dropped unasked."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from mvs_engine.formats import READERS, read_source
from mvs_engine.formats.draft import Source
from mvs_engine.models.files import load_model
from mvs_engine.models.spec import Model
from mvs_engine.storage import write_file
from mvs_studio.dialogs import ask_for_file, unused
from mvs_studio.state import edits
from mvs_studio.state.document import Document
from mvs_studio.state.preferences import recalled, remember
from mvs_studio.state.project import SUFFIX, encode, read_project
from mvs_studio.state.studio import Studio

MODEL_TYPES = ["Model files (*.json)", "Plain arrays (*.npz)"]
PROJECT_TYPES = [f"MVS Studio projects (*{SUFFIX})"]
SCORE_PATTERNS = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in READERS)
RECENT = 10
Button = QMessageBox.StandardButton


class Files:
    def __init__(self, window: QWidget, studio: Studio) -> None:
        self._window, self.studio = window, studio

    def open(self) -> None:
        types = [f"Scores and projects (*{SUFFIX} *{SUFFIX.upper()} {SCORE_PATTERNS})", "All files (*)"]
        ask_for_file(self._window, "Open", types, lambda path, _: self.open_path(path))

    def open_path(self, path: Path) -> None:
        def done(found: Document | Source) -> None:
            _note_recent(path)
            if isinstance(found, Source):
                self.studio.open_tune(found.score, source=found)
            else:
                self.studio.replace_work(f"Open {path.name}", lambda _: found)

        read = read_project if path.suffix.lower() == SUFFIX else read_source
        self.studio.jobs.start("open", "files", lambda _: read(path.absolute()), done)

    def save(self, then: Callable[[], object] = lambda: None, afresh: bool = False) -> None:
        """`then` is called once the file is safely written, and otherwise not at all."""
        origin, tune = self.studio.document.origin, self.studio.document.tune
        if origin.path and not afresh:
            self._save(origin.path, then)
        elif tune:
            ask_for_file(
                self._window, "Save the project", PROJECT_TYPES, lambda path, _: self._save(path, then), tune.title
            )

    def _save(self, path: Path, then: Callable[[], object]) -> None:
        document = self.studio.document
        # Under any other ending it could not be opened again, and might replace a score.
        path = path if path.suffix.lower() == SUFFIX else unused(path.with_name(path.name + SUFFIX))

        def done(_: None) -> None:
            document.origin.path, document.origin.saved = path, document
            _note_recent(path)
            self.studio.changed.emit()
            self.studio.said.emit(f"Saved {path.name}.", False)
            if self.studio.document is document:
                then()

        self.studio.jobs.start(path, "files", lambda _: write_file(path, encode(document)), done)

    def before_leaving(self, leave: Callable[[], object]) -> None:
        document = self.studio.document
        if not document.unsaved or not document.tune:
            leave()
            return
        question = f"Save your work on “{document.tune.title}”?"
        box = QMessageBox(QMessageBox.Icon.Question, "MVS Studio", question, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        box.setDefaultButton(Button.Save)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        answers: dict[int, Callable[[], object]] = {
            Button.Save.value: partial(self.save, leave),
            Button.Discard.value: leave,
        }
        box.finished.connect(lambda answer: answers[answer]() if answer in answers else None)
        box.open()

    def add_model(self) -> None:
        def add(model: Model) -> None:
            self.studio.edit("Add a model", partial(edits.with_model, model=self.studio.shelve(model)))

        open_model(self._window, self.studio, add, self.studio.complain)


def open_model(
    parent: QWidget, studio: Studio, opened: Callable[[Model], object], failed: Callable[[str], object]
) -> None:
    def read(path: Path, _: str) -> None:
        studio.jobs.start("model", "files", lambda _: load_model(path), opened, failed)

    ask_for_file(parent, "Open a model", ["Model files (*.json *.npz)"], read)


def _note_recent(path: Path) -> None:
    remember("recent", list(dict.fromkeys([str(path.absolute()), *recalled("recent")]))[:RECENT])
