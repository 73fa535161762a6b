"""Making a viewpoint, by picking or typing, with each primitive's values on the open tune."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from mvs_engine.errors import InputError
from mvs_engine.explanation.values import Values, values_of
from mvs_engine.models.spec import Stage
from mvs_engine.music import VOICE_NAMES, VOICES, Score
from mvs_engine.viewpoints.foresight import FORESIGHT
from mvs_engine.viewpoints.notation import Viewpoint, parse_term
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES, PRIMITIVES, THREADS
from mvs_studio.panels.widgets import VALUE, across, button, choice, down, having, label
from mvs_studio.state.studio import Studio

MOST_CHORDS = 200
TIMES = {
    f"{n:+}" * bool(n): f"{abs(n)} {'ahead' if n > 0 else 'back'}" if n else "now" for n in range(-4, FORESIGHT + 1)
}


class Builder(QWidget):
    offered = Signal(object)
    refused = Signal(str)

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self.primitives = having(QListWidget(), accessibleName="Primitive viewpoints")
        for name, primitive in PRIMITIVES.items():
            QListWidgetItem(f"{primitive.words.capitalize()} ({name})", self.primitives).setData(VALUE, name)
        self.thread_at = choice("Threading", {"": "at every chord"} | THREADS, lambda _: self.describe())
        self.voices = {
            voice: having(QCheckBox(voice), accessibleName=name)
            for voice, name in zip(VOICES, VOICE_NAMES, strict=True)
        }
        self.link = button("Link in", self._link, "Link this primitive, on the ticked voices, into the viewpoint below")
        self.when = choice("When", TIMES, lambda _: None, "The chord or melody note that the primitive reads")
        self.when.setCurrentIndex(self.when.findData(""))
        self.context = button(
            "As context", lambda: self._link(True), "Add it to the longest context, to make a longer one"
        )
        self.about, self.words = label(wrap=True), label(wrap=True)
        self.values = having(QTableWidget(), accessibleName="Values on the open tune", cornerButtonEnabled=False)
        self.values.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.values.verticalHeader().setDefaultSectionSize(line := self.fontMetrics().height() + 6)
        self.values.setFixedHeight(6 * line + 8)
        self.notation = QLineEdit(placeholderText="or type one: (Cont*ScaleDegree)SB", clearButtonEnabled=True)
        self.notation.setAccessibleName("Viewpoint")
        self.add = button("Add", self._offer, "Add this viewpoint to the system")
        picking = down(
            across(self.thread_at, self.when), across(*self.voices.values(), None, self.context, self.link), margin=0
        )
        typing = across(self.notation, self.add)
        self.setLayout(down(self.primitives, self.about, self.values, picking, typing, self.words, margin=0))
        self.primitives.currentRowChanged.connect(self.describe)
        self.primitives.itemActivated.connect(lambda: self._link())
        self.notation.textChanged.connect(self._read)
        self.notation.returnPressed.connect(self._offer)
        self.primitives.setCurrentRow(list(PRIMITIVES).index("ScaleDegree"))
        self._stage = ("", "")
        self._read()

    @property
    def _primitive(self) -> str:
        return "@".join(filter(None, [self.primitives.currentItem().data(VALUE), self.thread_at.currentData()]))

    def set_stage(self, stage: Stage) -> None:
        if self._stage != (stage.given, stage.predicted):
            self._stage = stage.given, stage.predicted
            for voice, box in self.voices.items():
                box.setEnabled(voice in stage.voices)
                box.setChecked(voice in stage.predicted)

    def describe(self) -> None:
        primitive, take, corpus = self._primitive, self.studio.take, self.studio.corpus
        known = PRIMITIVES[primitive.partition("@")[0]]
        power = f"It can predict {known.source}." if known.source in ALL_ATTRIBUTES else "It must be linked."
        self.about.setText(f"{known.description} {power}" + " Open a tune to see its values." * (take is None))
        self.values.setColumnCount(0)
        if take:
            score = take.score
            self.studio.jobs.start(
                self,
                "explain",
                lambda _: values_of(primitive, score, corpus),
                lambda values: self._show(score, values),
                lambda cause: self.about.setText(f"{cause}."),
            )

    def _show(self, score: Score, values: Values) -> None:
        self.values.setRowCount(len(values.lines))
        self.values.setColumnCount(min(len(values.ticks), MOST_CHORDS))
        self.values.setVerticalHeaderLabels(list(values.lines))
        self.values.setHorizontalHeaderLabels(
            ["{}:{:g}".format(*score.place(tick)) for tick in values.ticks[:MOST_CHORDS]]
        )
        for row, line in enumerate(values.lines.values()):
            for column, text in enumerate(line[:MOST_CHORDS]):
                self.values.setItem(row, column, QTableWidgetItem(text))
        self.values.resizeColumnsToContents()

    def _link(self, as_context: bool = False) -> None:
        text, primitive = self.notation.text().strip(), self._primitive + self.when.currentData()
        try:
            old = Viewpoint.parse(text) if text else Viewpoint(())
            terms = [parse_term(voice, primitive) for voice, box in enumerate(self.voices.values()) if box.isChecked()]
            if as_context and not (old.terms and terms):
                raise InputError("a context needs a ticked voice, and a viewpoint to belong to: link one in first")
        except InputError as error:
            self.refused.emit(str(error))
            return
        if as_context:
            longer = Viewpoint.of([*(term for context in old.contexts[-1:] for term in context.terms), *terms])
            self.notation.setText(str(replace(old, contexts=(*old.contexts, longer))))
        else:
            self.notation.setText(str(replace(old, terms=Viewpoint.of([*old.terms, *terms]).terms)))

    def _read(self) -> Viewpoint | None:
        viewpoint = None
        try:
            viewpoint = Viewpoint.parse(self.notation.text()) if self.notation.text().strip() else None
            self.words.setText(viewpoint.words.capitalize() if viewpoint else "")
        except InputError as error:
            self.words.setText(f"⚠ {error}")
        self.add.setEnabled(viewpoint is not None)
        return viewpoint

    def _offer(self) -> None:
        if viewpoint := self._read():
            self.offered.emit(viewpoint)
