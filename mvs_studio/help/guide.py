"""A bar above the score that says what to try next: once on a first run, and through a lesson."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame

from mvs_studio import theme
from mvs_studio.help.lessons import Lesson, lesson_document
from mvs_studio.panels.widgets import across, button, label
from mvs_studio.state.document import Origin, Selection
from mvs_studio.state.preferences import recalled, remember
from mvs_studio.writing.writer import Writer

BEFORE = "Click Harmonise to have this tune set in four parts, or press N to write in it yourself."
WRITING = (
    "Type A to G, click the staff or play a MIDI keyboard. 4 to 7 choose the length, and Up and Down move the note."
)
AFTER = "Click any chord to learn why it was chosen. Space plays the highlighted row, and F1 explains the terms."


class Guide(QFrame):
    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self._writer, studio = writer, writer.studio
        self.studio, self._step, self._new = studio, 0, not recalled("welcomed")
        self._lesson: tuple[Lesson, Origin] | None = None
        self.text = label(wrap=True)
        self.text.setAccessibleName("Guide")
        self.back, self.next = button("Back", lambda: self._turn(-1)), button("Next", lambda: self._turn(1))
        self.done = button("Got it", self._finish)
        layout = across(self.text, self.back, self.next, self.done)
        layout.setStretch(0, 1)
        layout.setContentsMargins(8, 2, 4, 2)
        self.setLayout(layout)
        writer.changed.connect(self._refresh)
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.faded(theme.CURSOR, 0.16))

    def teach(self, lesson: Lesson) -> None:
        def begin() -> None:
            document = lesson_document(lesson, self.studio.shelf.built_in)
            self._lesson, self._step = (lesson, document.origin), 0
            self.studio.replace_work(f"Open {lesson.title}", lambda _: document, ask=False)
            self._turn(0)

        self.studio.before_leaving(begin)

    def chord_clicked(self) -> None:
        if self._new and not self._teaching and self.studio.document.versions:
            self._finish()

    @property
    def _teaching(self) -> Lesson | None:
        return self._lesson[0] if self._lesson and self._lesson[1] is self.studio.document.origin else None

    def _turn(self, way: int) -> None:
        if (lesson := self._teaching) and (tune := self.studio.document.tune):
            self._step += way
            notes = tune.melody[slice(*lesson.steps[self._step].notes)]
            self.studio.select(Selection(0, notes[0].onset, notes[-1].end) if notes else None)
        self._refresh()

    def _finish(self) -> None:
        self._lesson, self._new = None, False
        remember("welcomed", ["yes"])
        self._refresh()

    def _refresh(self) -> None:
        lesson, document = self._teaching, self.studio.document
        self.setVisible(bool(lesson or (self._new and document.tune)))
        self.back.setVisible(bool(lesson))
        self.next.setVisible(bool(lesson))
        self.done.setText("Close" if lesson else "Got it")
        if lesson:
            self.text.setText(f"{self._step + 1} of {len(lesson.steps)}. {lesson.steps[self._step].text}")
            self.back.setEnabled(self._step > 0)
            self.next.setEnabled(self._step < len(lesson.steps) - 1)
        else:
            self.text.setText(WRITING if self._writer.active else AFTER if document.versions else BEFORE)
