"""The Models window, which only puts its pages together."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QLineEdit, QTabWidget, QToolButton, QWidget

from mvs_engine.errors import InputError
from mvs_engine.generation.harmonising import check_harmonises
from mvs_engine.models.files import save_model
from mvs_engine.models.spec import Model
from mvs_studio.dialogs import ask_for_file
from mvs_studio.files import MODEL_TYPES, open_model
from mvs_studio.panels.status import ProgressView
from mvs_studio.panels.widgets import across, button, choice, down, having, label, offer
from mvs_studio.state import edits
from mvs_studio.state.studio import Studio
from mvs_studio.workbench.classifier import ClassifierPage
from mvs_studio.workbench.comparer import Comparer
from mvs_studio.workbench.draft import Draft
from mvs_studio.workbench.editor import Editor
from mvs_studio.workbench.selector import Selector
from mvs_studio.workbench.trainer import Trainer


class Workbench(QWidget):
    def __init__(self, parent: QWidget, studio: Studio) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Models – MVS Studio")
        self.studio, self.draft = studio, Draft(studio)
        self.models = choice("Start from", {}, self._start_from)
        self.title, self.version = having(QLineEdit(maxLength=60), accessibleName="Title"), label()
        self.title.editingFinished.connect(self._rename)
        history = self.draft.history
        self.undo, self.redo = QToolButton(), QToolButton()
        for tool, action, keys in (
            (self.undo, history.createUndoAction(self), QKeySequence.StandardKey.Undo),
            (self.redo, history.createRedoAction(self), QKeySequence.StandardKey.Redo),
        ):
            action.setIconText(keys.name)
            action.setShortcuts(keys)
            tool.setDefaultAction(action)
            self.addAction(action)
        self.open = button("Open…", lambda: open_model(self, studio, self.draft.start_from, self.draft.refused.emit))
        self.save = button("Save…", lambda: self._save(self.draft.model))
        self.use = button(
            "Use on the tune",
            lambda: self._use(self.draft.model),
            "Keep it in your models, and set it beside the other versions",
        )
        self.editor, self.selector, self.comparer = Editor(self.draft), Selector(self.draft), Comparer(self.draft)
        self.trainer, self.classifier, self.tabs = Trainer(studio), ClassifierPage(studio), QTabWidget()
        self.trainer.saving.connect(self._save)
        self.trainer.using.connect(self._use)
        pages = {"&Edit": self.editor, "&Select": self.selector, "&Compare": self.comparer}
        for title, page in (pages | {"&Train": self.trainer, "Sounds &like": self.classifier}).items():
            self.tabs.addTab(page, title)
        self.tabs.setCornerWidget(ProgressView(studio))
        bar, controls = QWidget(), (self.models, self.title, self.version, self.undo, self.redo, self.open, self.save)
        bar.setLayout(down(across(*controls, self.use), margin=0))
        # The last two pages have nothing to do with the model being edited.
        self.tabs.currentChanged.connect(lambda page: bar.setEnabled(page < len(pages)))
        self.setLayout(down(bar, self.tabs))
        self.draft.refused.connect(lambda: self.tabs.setCurrentWidget(self.editor))
        self.draft.changed.connect(self._refresh)
        studio.shelf.changed.connect(self._refresh)
        studio.prepared.connect(self._measure)
        studio.changed.connect(self._describe)
        self.resize(1180, 660)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._measure()
        self._describe()

    def _measure(self) -> None:
        if self.isVisible():
            self.draft.measure()

    def _describe(self) -> None:
        if self.isVisible():
            self.editor.builder.describe()

    def _start_from(self, name: str) -> None:
        if name:
            self.draft.start_from(self.studio.shelf.models[name])

    def _refresh(self) -> None:
        offer(self.models, {"": "Start from…"} | {name: m.title for name, m in self.studio.shelf.models.items()}, "")
        self.title.setText(self.draft.model.title)
        self.version.setText(
            {"neural": "is neural  ", "blend": "is a blend  "}.get(
                version := self.draft.model.version, f"is of version {version}  "
            )
        )

    def _save(self, model: Model) -> None:
        def write(path: Path, _: str) -> None:
            self.studio.jobs.start(
                path, "files", lambda _: save_model(model, path), lambda _: None, self.draft.refused.emit
            )

        ask_for_file(self, "Save the model", MODEL_TYPES[:: -1 if model.trained else 1], write, model.title)

    def _rename(self) -> None:
        self.draft.edit("Rename", lambda model: replace(model, title=self.title.text().strip() or model.title))

    def _use(self, model: Model) -> None:
        try:
            if not model.melodic:
                check_harmonises(model)
        except InputError as error:
            self.draft.refused.emit(str(error))
        else:
            self.studio.edit("Add a model", partial(edits.with_model, model=self.studio.shelve(model)))
