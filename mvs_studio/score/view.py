"""The score: every row on one line, with one selection."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu, QToolTip

from mvs_engine.engraving.engraver import Engraving
from mvs_engine.engraving.mei import Row
from mvs_engine.music import VOICE_NAMES
from mvs_studio import theme
from mvs_studio.score.area import EngravedArea, Pictures
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.margins import paint_headings, paint_ruler
from mvs_studio.score.marks import TakeMarks
from mvs_studio.score.sheet import Sheet, Shown
from mvs_studio.state import edits
from mvs_studio.state.document import Selection
from mvs_studio.state.jobs import Job
from mvs_studio.state.studio import Studio


@dataclass(frozen=True)
class Display:
    dialect: str = "uk"
    """Empty for no chord labels."""
    words: bool = True
    faults: bool = True
    differences: bool = True
    surprise: bool = False
    strays: bool = False
    both_staves: bool = False
    """Even for a melody alone, so that voices can be written under it."""


class ScoreView(EngravedArea):
    engraved = Signal()
    displayed = Signal()
    """What is drawn with the notes may have changed."""
    picked = Signal()
    """The user has chosen a chord."""

    ruler = 30
    spaces = (5.0, 11.0)

    def __init__(self, studio: Studio, engraver: Engraver) -> None:
        super().__init__()
        self.studio, self._engraver = studio, engraver
        self.gutter = self.fontMetrics().horizontalAdvance("10.0 bits a chord") + 24
        self.display = Display()
        self.sheet: Sheet | None = None
        self.cursor_at: int | None = None
        self.lit: set[tuple[int, int]] = set()
        self.overlays: list[Callable[[QPainter], None]] = []
        self._asked: object = None
        self._latest: tuple[list[Row], Engraving] | None = None
        self._anchor = 0
        self.setAccessibleName("Score")
        studio.changed.connect(self._refresh)
        studio.selected.connect(self._follow)

    def set_display(self, **changes: Any) -> None:
        self.display = replace(self.display, **changes)
        self._refresh()

    def set_cursor(self, time: int | None) -> None:
        self.cursor_at = time
        if self.sheet and time is not None:
            self.reveal(self.sheet.x_of(time))
        self.viewport().update()

    def light(self, notes: Iterable[tuple[int, int]]) -> None:
        self.lit = set(notes)
        self.viewport().update()

    def _refresh(self) -> None:
        self.viewport().update()
        self.displayed.emit()
        shown = [Shown(take, take.score, take.outcome) for take in self.studio.document.rows]
        dialect, words, both = self.display.dialect, self.display.words, self.display.both_staves
        asked = [(row.take, row.outcome is None) for row in shown], dialect, words, both
        # While a slider moves, the old notes stay on show until all their replacements are there.
        replacing = any(row.take.before and row.take in self.studio.jobs.running for row in shown)
        if asked == self._asked or replacing:
            return
        self._asked = asked

        draw = self.drawing_ahead()

        def engrave(job: Job) -> tuple[Sheet | None, Pictures]:
            if not (rows := [row.row(dialect, words and not index, both) for index, row in enumerate(shown)]):
                return None, {}
            if not self._latest or self._latest[0] != rows:
                self._latest = rows, self._engraver(rows)
            sheet = Sheet(shown, *self._latest)
            job.progress("", 0)
            return sheet, draw(sheet.engraving)

        self.studio.jobs.start(self, "engrave", engrave, lambda made: self._show(*made))

    def _show(self, sheet: Sheet | None, pictures: Pictures) -> None:
        old, self.sheet = self.sheet, sheet
        self.show_engraving(sheet.engraving if sheet else None, pictures)
        if sheet and (not old or old.shown[0].score.title != sheet.shown[0].score.title):
            self.horizontalScrollBar().setValue(0)
        self.engraved.emit()

    @property
    def _selection(self) -> Selection | None:
        """The studio's, if its row has been engraved."""
        selection = self.studio.selection
        return selection if selection and self.sheet and selection.row < len(self.sheet.shown) else None

    def _follow(self) -> None:
        if self.sheet and (selection := self._selection):
            shown = self.sheet.shown[selection.row]
            self.setAccessibleDescription(f"{shown.take.title}, {shown.score.where(selection.start)}")
            if (
                selection.end <= self._in_view()[0]
                or selection.start >= self._in_view()[1]
                or selection.end == self.sheet.chord(selection.row, selection.start)[1]
            ):
                self.reveal(self.sheet.x_of(selection.start))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A panel that opens must not push the selection out of sight."""
        super().resizeEvent(event)
        if event.size().width() < event.oldSize().width():
            self._follow()

    def _in_view(self) -> tuple[int, int]:
        if not self.sheet:
            return 0, 0
        left, right = (self.in_music(QPointF(x, 0)).x() for x in (self.gutter - 30, self.viewport().width() + 30))
        return self.sheet.tick_at(left), self.sheet.tick_at(right)

    def paint_under(self, painter: QPainter) -> None:
        if not self.sheet:
            return
        marks = TakeMarks(painter, self.sheet, *self._in_view())
        document = self.studio.document
        selection = self._selection
        current = selection.row if selection else 0
        if selection:
            marks.selection(selection)
        for row, shown in enumerate(self.sheet.shown):
            if self.display.surprise:
                marks.surprise(row)
            if self.display.strays:
                marks.strays(row)
            if self.display.differences and not any(self.sheet.changes):
                marks.differences(row, current, theme.row_colour(row, self))
            if self.display.faults and shown.outcome:
                marks.faults(row, shown.outcome.findings(document.settings.book))
            marks.changes(row)
            marks.locks(row, document.locks)
        marks.lit(current, self.lit)
        if self.cursor_at is not None:
            marks.cursor(current, self.cursor_at)
        for paint in self.overlays:
            paint(painter)

    def paint_over(self, painter: QPainter) -> None:
        if self.sheet:
            current = self._selection.row if self._selection else 0
            paint_headings(painter, self, self.sheet, self.studio.document, self.display.dialect, current)
            paint_ruler(painter, self, self.sheet, *self._in_view())

    def _select(self, row: int, chord: tuple[int, int], voice: int | None, extend: bool) -> None:
        if not self.sheet or row >= len(self.studio.document.rows):
            return
        if extend and self._selection:
            anchor = self.sheet.chord(row, self._anchor)
            chord, voice = (min(anchor[0], chord[0]), max(anchor[1], chord[1])), self._selection.voice
        else:
            self._anchor = chord[0]
        self.studio.select(Selection(row, *chord, voice or None))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.sheet or event.button() != Qt.MouseButton.LeftButton:
            return
        point, selection = self.in_music(event.position()), self._selection
        row = self.sheet.row_at(point.y())
        if event.position().x() < self.gutter:
            self._select(row, self.sheet.chord(row, selection.start if selection else 0), None, False)
        elif event.position().y() < self.ruler:
            self._toggle_phrase_end(point.x())
        else:
            chord = self.sheet.nearest_chord(row, point.x())
            extend = Qt.KeyboardModifier.ShiftModifier in event.modifiers()
            self._select(row, chord, self.sheet.voice_at(row, chord[0], point), extend)
            self.picked.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        dragging = Qt.MouseButton.LeftButton in event.buttons() and event.position().y() > self.ruler
        if self.sheet and (selection := self._selection) and dragging and event.position().x() > self.gutter:
            self._select(
                selection.row, self.sheet.nearest_chord(selection.row, self.in_music(event.position()).x()), None, True
            )

    def _toggle_phrase_end(self, x: float) -> None:
        if self.sheet and (tune := self.studio.document.tune) and tune.melody:
            index = int(abs(self.sheet.xs_of([note.onset for note in tune.melody]) - x).argmin())
            self.studio.edit("Change a phrase end", partial(edits.phrase_end_toggled, time=tune.melody[index].onset))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        along = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -(10**6), Qt.Key.Key_End: 10**6}
        key, modifiers = Qt.Key(event.key()), event.modifiers()
        down = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(key, 0)
        if key == Qt.Key.Key_Escape:
            self.studio.select(None)
        elif not self.sheet or not (down or key in along):
            super().keyPressEvent(event)
        elif not (selection := self._selection):
            self._select(0, self.sheet.chord(0, 0), None, False)
            self.picked.emit()
        elif down and Qt.KeyboardModifier.AltModifier in modifiers:
            self.studio.select(selection._replace(voice=((selection.voice or 0) + down) % 4 or None))
        else:
            row = (selection.row + down) % len(self.sheet.shown)
            extend = Qt.KeyboardModifier.ShiftModifier in modifiers
            moving_end = selection.end - 1 if extend and selection.start >= self._anchor else selection.start
            self._select(
                row, self.sheet.chord(row, moving_end, along.get(key, 0)), selection.voice, extend and not down
            )

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        menu.popup(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self._tip(QPointF(event.pos())), self)
            return True
        return super().viewportEvent(event)

    def _tip(self, position: QPointF) -> str:
        if position.y() < self.ruler:
            return "Click above a melody note to make it end a phrase, or not."
        point = self.in_music(position)
        if not self.sheet or not (outcome := self.sheet.shown[row := self.sheet.row_at(point.y())].outcome):
            return ""
        time = self.sheet.nearest_chord(row, point.x())[0]
        lines = [f.sentence for f in outcome.findings(self.studio.document.settings.book) if f.start <= time <= f.end]
        strays = [stray for label in outcome.labels for stray in label.strays if stray.time == time]
        return "\n".join([*lines, *(f"{s.pitch} in the {VOICE_NAMES[s.voice]}: {s.name}" for s in strays)])

    def legend(self) -> str:
        """The marks now on the score, in rich text."""
        if not self.sheet:
            return ""
        document, current = self.studio.document, self._selection.row if self._selection else 0
        faults = any(row.outcome and row.outcome.findings(document.settings.book) for row in self.sheet.shown)
        differs = self.display.differences and any(row[current] for row in self.sheet.differences)
        scale = "".join(
            f"<span style='color:{theme.heat(bits).name(theme.heat(bits).NameFormat.HexArgb)}'>●</span>"
            for bits in (2, 5, 8, 12)
        )
        entries = {
            f"<span style='color:{theme.CHANGE.name()}'>▲</span> changed": any(self.sheet.changes),
            "◇ another chord": differs and not any(self.sheet.changes),
            f"<span style='color:{theme.FAULT.name()}'>◯</span> fault": faults and self.display.faults,
            f"<span style='color:{theme.LOCK.name()}'>▭</span> locked": any(document.locks),
            "◌ outside the chord": self.display.strays,
            f"surprise 0 {scale} {theme.MOST_SURPRISE:g} bits": self.display.surprise,
        }
        return " &nbsp; ".join(text for text, shown in entries.items() if shown)
