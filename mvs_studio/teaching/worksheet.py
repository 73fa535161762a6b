"""Making a worksheet from the highlighted row, with a preview of the page."""

from pathlib import Path

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QListWidgetItem, QSpinBox, QWidget

from mvs_engine.storage import write_file
from mvs_engine.teaching.handouts import handout_pictures
from mvs_engine.teaching.planting import MOST_FAULTS, USUAL_FAULTS
from mvs_engine.teaching.worksheets import KINDS, Exercise, Worksheet, key_path, make_worksheet
from mvs_engine.theory.numerals import DIALECTS
from mvs_engine.theory.rules import RULES
from mvs_engine.words import listed, sentence
from mvs_studio.dialogs import ask_for_file, paper_choice, unused
from mvs_studio.panels.widgets import VALUE, across, button, choice, down, having, label
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.view import ScoreView
from mvs_studio.state.jobs import Job
from mvs_studio.state.preferences import paper

TYPES = ["PDF (*.pdf)", "MusicXML (*.musicxml)", "Picture, PNG (*.png)"]


class Preview(QWidget):
    """The top of the first page, as wide as there is room for."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Preview", minimumWidth=420)
        self.page = QSvgRenderer(self)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.page.isValid():
            with QPainter(self) as painter:
                box = self.page.viewBoxF()
                self.page.render(painter, QRectF(0, 0, self.width(), self.width() * box.height() / box.width()))


class WorksheetDialog(QDialog):
    def __init__(self, view: ScoreView, engraver: Engraver) -> None:
        super().__init__(view.window())
        self.setWindowTitle("Worksheet")
        self._view, self._engraver, self.studio, self._seed = view, engraver, view.studio, 1
        self.worksheet: Worksheet | None = None
        self.kind = choice("Task", {name: kind.title for name, kind in KINDS.items()}, lambda _: self._make())
        self.dialect, self.paper = choice("Labels", DIALECTS, lambda _: self._make()), paper_choice(self._make)
        self.count = having(QSpinBox(), minimum=1, maximum=MOST_FAULTS, value=5, accessibleName="Faults to plant")
        self.faults = having(QListWidget(), accessibleName="Kinds of fault")
        self.again, self.answers = button("Plant others", self._plant_again), QCheckBox("Show the answer key")
        self.errors, self.problem, self.preview = QWidget(), label(wrap=True), Preview()
        self.errors.setLayout(down(across("Faults", self.count, self.again), self.faults, margin=0))
        self.save = button("Save with its key…", self._ask)
        self.source, left = label(wrap=True), QWidget()
        left.setFixedWidth(290)
        buttons = across(button("Close", self.close), self.save)
        left.setLayout(
            down(
                self.source, self.kind, self.dialect, self.paper, self.answers, self.errors, None, self.problem, buttons
            )
        )
        self.setLayout(layout := across(left, self.preview))
        layout.setStretch(1, 1)
        self.save.setDefault(True)
        for signal in (self.count.valueChanged, self.faults.itemChanged, self.answers.toggled):
            signal.connect(self._make)
        self._from: object = None
        self.studio.changed.connect(self._follow)
        self.studio.selected.connect(self._follow)
        self.resize(960, 640)

    def showEvent(self, event: QShowEvent) -> None:
        self.dialect.setCurrentIndex(max(self.dialect.findData(self._view.display.dialect), 0))
        self._from = None
        self._follow()

    def _follow(self) -> None:
        take, book = self.studio.take, self.studio.document.settings.book
        if self.isVisible() and (source := (take, take and take.outcome is None, book)) != self._from:
            self._from, chosen = source, self._fault_kinds() or USUAL_FAULTS
            with QSignalBlocker(self.faults):
                self.faults.clear()
                for rule in sorted(filter(book.applies, RULES), key=lambda rule: rule.name not in USUAL_FAULTS):
                    (item := QListWidgetItem(rule.title, self.faults)).setData(VALUE, rule.name)
                    item.setCheckState(Qt.CheckState.Checked if rule.name in chosen else Qt.CheckState.Unchecked)
            self._make()

    def _fault_kinds(self) -> tuple[str, ...]:
        items = map(self.faults.item, range(self.faults.count()))
        return tuple(item.data(VALUE) for item in items if item.checkState() == Qt.CheckState.Checked)

    def _plant_again(self) -> None:
        self._seed += 1
        self._make()

    def _make(self) -> None:
        document, kind = self.studio.document, self.kind.currentData()
        self.errors.setVisible(kind == "errors")
        self.save.setEnabled(False)
        if not (take := self.studio.take):
            return
        self.source.setText(f"From {take.score.title}: {document.name_of(take)}. Click another row to use that.")
        chosen = self.dialect.currentData(), self.count.value(), self._fault_kinds(), self._seed
        score = take.score
        exercise = Exercise(kind, *chosen, document.settings.book)
        answers = self.answers.isChecked()
        size = paper()

        def make(job: Job) -> tuple[Worksheet, bytes]:
            worksheet = make_worksheet(score, exercise)
            job.progress("", 0)
            return worksheet, self._engraver.run(handout_pictures, worksheet.key if answers else worksheet.sheet, size)[
                0
            ]

        self.studio.jobs.start(
            self, "music", make, lambda made: self._show(*made, ""), lambda why: self._show(None, b"", why)
        )

    def _show(self, worksheet: Worksheet | None, page: bytes, problem: str) -> None:
        self.worksheet = worksheet
        self.preview.page = QSvgRenderer(page) if page else QSvgRenderer()
        self.preview.update()
        self._say(f"⚠ {sentence(problem)}" if problem else "")
        self.save.setEnabled(worksheet is not None)

    def _say(self, words: str) -> None:
        self.problem.setText(words)

    def _ask(self) -> None:
        if not (worksheet := self.worksheet):
            return

        def save(path: Path, _: str) -> None:
            # The dialog has asked about the sheet alone, so a key is replaced only along with its sheet.
            paths, size = (path, key_path(path) if path.exists() else unused(key_path(path))), paper()

            def write(_: Job) -> None:
                for target, contents in zip(paths, self._engraver.run(worksheet.files, path, size), strict=True):
                    write_file(target, contents)

            said = f"Saved {listed([target.name for target in paths])}."
            self.studio.jobs.start(path, "files", write, lambda _: self._say(said), lambda why: self._say(f"⚠ {why}"))

        ask_for_file(self, "Save the worksheet", TYPES, save, f"{worksheet.sheet.title} - {self.kind.currentText()}")
