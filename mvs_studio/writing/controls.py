"""The keys and the mouse during note entry, and the cursor on the score. The keys are MuseScore's."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from mvs_engine.engraving.mei import in_bass_clef
from mvs_engine.engraving.rendering import SPACE
from mvs_engine.music import CROTCHET, Pitch
from mvs_engine.music.writing import pitch_on_line, stops
from mvs_studio import theme
from mvs_studio.keys import Binding, press
from mvs_studio.score.view import ScoreView
from mvs_studio.writing.hinting import Hinter
from mvs_studio.writing.writer import Writer

VALUES = {
    "3": ("Semiquaver", CROTCHET // 4),
    "4": ("Quaver", CROTCHET // 2),
    "5": ("Crotchet", CROTCHET),
    "6": ("Minim", 2 * CROTCHET),
    "7": ("Semibreve", 4 * CROTCHET),
}
TOP_LINES = Pitch.named("F5").line, Pitch.named("A3").line
"""Of the treble and bass staves."""
LEDGER_STEPS = 7


class Spot(NamedTuple):
    """Where a click would put a note."""

    row: int
    voice: int
    time: int
    line: int
    centre: QPointF


def _each(keys: str, words: str, call: Callable[..., object], *values: object) -> Binding:
    return Binding(words, {key: partial(call, value) for key, value in zip(keys.split(), values, strict=True)})


def entry_keys(writer: Writer, hinter: Hinter) -> list[Binding]:
    def voice(way: int) -> None:
        writer.go(writer.marked, (writer.voice + way) % 4)

    def end(last: bool) -> None:
        notes = writer.score.voices[writer.voice]
        writer.go(notes[-1].end if last and notes else writer.score.bars[0].start, writer.voice)

    return [
        _each("A B C D E F G", "Enter that note, in the nearest octave", writer.letter, *"ABCDEFG"),
        _each(
            " ".join(VALUES),
            "Semiquaver, quaver, crotchet, minim, semibreve",
            writer.set_length,
            *(v for _, v in VALUES.values()),
        ),
        Binding("Dot the value, or not", {".": lambda: writer.set_length(writer.plain, not writer.dotted)}),
        Binding("Enter a rest", {"0": writer.rest}),
        Binding("Tie the last note on, by the chosen value", {"T": writer.tie}),
        _each("Up Down", "Move the note by a semitone", writer.semitone, 1, -1),
        _each("Ctrl+Up Ctrl+Down", "Move it by an octave", writer.octave, 1, -1),
        Binding("Respell it", {"J": writer.respell}),
        _each("Del Backspace", "Delete it", writer.erase, False, True),
        _each("Left Right", "Go to the note before or after", writer.step, -1, 1),
        _each("Home End", "Go to the start or the end of the voice", end, False, True),
        _each("Alt+Up Alt+Down", "Go to the voice above or below", voice, -1, 1),
        Binding("Ask for a hint; again for the notes", {"H": hinter.ask}),
        Binding("Stop writing", {"Esc": writer.stop}),
    ]


class Controls(QObject):
    def __init__(self, view: ScoreView, writer: Writer, hinter: Hinter) -> None:
        super().__init__(view)
        self.view, self.writer, self.keys = view, writer, entry_keys(writer, hinter)
        self._shadow: Spot | None = None
        view.installEventFilter(self)
        view.viewport().installEventFilter(self)
        view.viewport().setMouseTracking(True)
        view.overlays.append(self._paint)
        writer.changed.connect(self._refresh)
        view.engraved.connect(self._reveal)

    def _refresh(self) -> None:
        self._shadow = self._shadow if self.writer.active else None
        if self.view.display.both_staves != (both := self.writer.active and self.writer.voice > 0):
            self.view.set_display(both_staves=both)
        self._reveal()

    def _reveal(self) -> None:
        if self.writer.active and self.view.sheet:
            self.view.reveal(self.view.sheet.x_of(self.writer.time))
        self.view.viewport().update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.writer.active:
            return False
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return press(self.keys, event)
        if event.type() == QEvent.Type.Leave:
            self._shadow = None
            self.view.viewport().update()
        if not isinstance(event, QMouseEvent) or event.position().y() < self.view.ruler:
            return False
        self._shadow = spot = self._spot(event.position())
        self.view.viewport().update()
        if spot and event.type() == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self.view.setFocus()
            self.writer.go(spot.time, spot.voice, spot.row)
            self.writer.enter([pitch_on_line(self.writer.score, spot.voice, spot.time, spot.line)])
        return True

    def _spot(self, position: QPointF) -> Spot | None:
        sheet, point = self.view.sheet, self.view.in_music(position)
        if not sheet or position.x() < self.view.gutter or len(sheet.rows) != len(self.writer.studio.document.rows):
            return None
        row = sheet.row_at(point.y())
        score, staves = sheet.rows[row].score, sheet.rows[row].staves
        voices = min(staves, key=lambda voices: abs(sheet.staff_top(row, voices[0]) + 2 * SPACE - point.y()))
        voice = self.writer.voice if self.writer.voice in voices else 3 * (3 in voices)
        top = sheet.staff_top(row, voices[0])
        steps, times = round((top - point.y()) / (SPACE / 2)), sorted({*stops(score, voice), self.writer.time})
        if not -8 - LEDGER_STEPS <= steps <= LEDGER_STEPS:
            return None
        time = times[int(abs(sheet.xs_of(times) - point.x()).argmin())]
        line = TOP_LINES[in_bass_clef(score, voices)] + steps
        return Spot(row, voice, time, line, QPointF(sheet.x_of(time), top - steps * SPACE / 2))

    def _paint(self, painter: QPainter) -> None:
        writer, sheet = self.writer, self.view.sheet
        if not writer.active or not sheet or writer.row >= len(sheet.rows):
            return
        x, top = sheet.x_of(writer.time), sheet.staff_top(writer.row, writer.voice)
        painter.fillRect(QRectF(x - SPACE, top - SPACE, 2.2 * SPACE, 6 * SPACE), theme.faded(theme.CURSOR, 0.22))
        painter.fillRect(QRectF(x - SPACE, top - SPACE, SPACE / 4, 6 * SPACE), theme.CURSOR)
        if self._shadow:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(theme.CURSOR, 0.7))
            painter.drawEllipse(self._shadow.centre, 0.65 * SPACE, 0.48 * SPACE)
