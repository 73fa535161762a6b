"""What is drawn with the notes, in the engraving's coordinates. None of it needs a new engraving."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mvs_engine.engraving.rendering import SPACE, Head
from mvs_engine.music import VOICES, Voice
from mvs_engine.music.score import sounding
from mvs_engine.theory.checker import Finding
from mvs_studio import theme
from mvs_studio.score.geometry import Geometry
from mvs_studio.score.sheet import Sheet
from mvs_studio.state.document import Selection

LINE = SPACE / 5


class Marks:
    """Only what lies between the times `start` and `end` is drawn."""

    def __init__(self, painter: QPainter, sheet: Geometry, start: int, end: int) -> None:
        self.painter, self.sheet, self.start, self.end = painter, sheet, start, end

    def _seen(self, times: Iterable[int]) -> list[int]:
        return [time for time in times if self.start <= time <= self.end]

    def _ink(self, outline: QColor | None, fill: QColor | None, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
        self.painter.setPen(QPen(outline, LINE, style) if outline else Qt.PenStyle.NoPen)
        self.painter.setBrush(fill or Qt.BrushStyle.NoBrush)

    def _ring(self, head: Head | None, radius: float = 0.95) -> None:
        if head:
            self.painter.drawEllipse(QPointF(head.x, head.y), 1.15 * radius * SPACE, radius * SPACE)

    def selection(self, selection: Selection) -> None:
        """Strong in its own row, and faint at the same place in the others."""
        left = self.sheet.x_of(selection.start) - 1.2 * SPACE
        right = self.sheet.x_of(self.sheet.chord(selection.row, selection.end - 1)[0]) + 1.2 * SPACE
        for row, (top, bottom) in enumerate(self.sheet.staves):
            own = row == selection.row
            self._ink(theme.SELECTION if own else None, theme.faded(theme.SELECTION, 0.2 if own else 0.08))
            self.painter.drawRoundedRect(QRectF(left, top - 2 * SPACE, right - left, bottom - top + 4 * SPACE), 60, 60)
        if selection.voice is not None:
            self._ink(None, theme.faded(theme.SELECTION, 0.75))
            for time in self._seen(self.sheet.onsets[selection.row]):
                if selection.start <= time < selection.end:
                    self._ring(self.sheet.head(selection.row, selection.voice, time))

    def faults(self, row: int, findings: Iterable[Finding]) -> None:
        """A ring on each note concerned, and a line along each voice."""
        self._ink(theme.FAULT, None)
        for finding in findings:
            for voice in map(
                VOICES.index, finding.voices if finding.end >= self.start and finding.start <= self.end else ""
            ):
                first, last = (self.sheet.head(row, voice, time) for time in (finding.start, finding.end))
                self._ring(first)
                if first and last and first != last:
                    self._ring(last)
                    self.painter.drawLine(QPointF(first.x + SPACE, first.y), QPointF(last.x - SPACE, last.y))

    def lit(self, row: int, notes: Iterable[tuple[int, int]]) -> None:
        self._ink(QColor("#009e73"), theme.faded(QColor("#00c896"), 0.5))
        for voice, time in notes:
            self._ring(self.sheet.head(row, voice, time), 1.05)

    def cursor(self, row: int, time: int) -> None:
        x, (top, bottom) = self.sheet.x_of(time), self.sheet.bands[row]
        self.painter.setPen(QPen(theme.faded(theme.SELECTION, 0.4), LINE))
        self.painter.drawLine(QPointF(x, 0), QPointF(x, self.sheet.engraving.height))
        self.painter.setPen(QPen(theme.SELECTION, 2.5 * LINE))
        self.painter.drawLine(QPointF(x, top), QPointF(x, bottom))


class TakeMarks(Marks):
    """Those that need to know where a row came from."""

    sheet: Sheet

    def surprise(self, row: int) -> None:
        """A halo on each note that the model chose: deeper and wider the more surprising its chord."""
        outcome = self.sheet.shown[row].outcome
        if not outcome or not outcome.profile:
            return
        voices = {VOICES.index(voice) for task in outcome.profile.tasks for voice in task.predicted}
        for time, bits in zip(outcome.profile.ticks.tolist(), outcome.profile.surprise.sum(axis=0), strict=True):
            if self.start <= time <= self.end:
                self._ink(None, theme.heat(bits))
                for voice in voices:
                    self._ring(self.sheet.heads.get((row, voice, time)), 0.8 + 0.5 * min(bits / theme.MOST_SURPRISE, 1))

    def locks(self, row: int, locks: Sequence[Voice]) -> None:
        self._ink(theme.LOCK, theme.faded(theme.LOCK, 0.25))
        for voice, notes in enumerate(locks):
            for note in notes:
                shown = self.start <= note.onset <= self.end and sounding(
                    self.sheet.shown[row].score.voices[voice], note.onset
                )
                if shown and shown.pitch == note.pitch and (head := self.sheet.head(row, voice, note.onset)):
                    self.painter.drawRect(QRectF(head.x - SPACE, head.y - 0.8 * SPACE, 2 * SPACE, 1.6 * SPACE))

    def strays(self, row: int) -> None:
        outcome = self.sheet.shown[row].outcome
        self._ink(QColor("gray"), None, Qt.PenStyle.DotLine)
        for label in outcome.labels if outcome else ():
            for stray in label.strays if self.start <= label.start <= self.end else ():
                self._ring(self.sheet.head(row, stray.voice, stray.time))

    def differences(self, row: int, other: int, colour: QColor) -> None:
        self._ink(colour, None)
        self._signs(row, self.sheet.differences[row][other], [(0, -1), (1, 0), (0, 1), (-1, 0)])

    def changes(self, row: int) -> None:
        self._ink(None, theme.CHANGE)
        self._signs(row, self.sheet.changes[row], [(0, -1), (1.1, 0.9), (-1.1, 0.9)])

    def _signs(self, row: int, times: Iterable[int], corners: Sequence[tuple[float, float]]) -> None:
        """Above the row, clear of the stems."""
        y = self.sheet.staves[row][0] - 2 * SPACE
        for x in self.sheet.xs_of(self._seen(times)) - 0.6 * SPACE:
            self.painter.drawPolygon([QPointF(x + dx * 0.5 * SPACE, y + dy * 0.5 * SPACE) for dx, dy in corners])
