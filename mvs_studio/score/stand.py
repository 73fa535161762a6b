"""Any scores, engraved, outside the document: a music stand."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent, QPainter

from mvs_engine.engraving.mei import Row
from mvs_studio.score.area import EngravedArea, Pictures
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.geometry import Geometry
from mvs_studio.score.marks import Marks
from mvs_studio.sound.player import Player
from mvs_studio.state.jobs import Job


class Stand(EngravedArea):
    clicked = Signal(int, int)
    """With the row, and the onset of the nearest chord."""

    def __init__(self, player: Player, engraver: Engraver, name: str, mark: Callable[[Marks], None]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.sheet: Geometry | None = None
        self._jobs, self._engraver, self._mark = player.studio.jobs, engraver, mark
        self._rows: Sequence[Row] = ()
        self._time = 0

    def show_rows(self, rows: Sequence[Row], time: int = 0) -> None:
        """With the place at `time` in view."""
        self._time, draw = time, self.drawing_ahead()

        def engrave(_: Job) -> tuple[Geometry | None, Pictures]:
            sheet = Geometry(rows, self._engraver(rows)) if rows else None
            return sheet, draw(sheet.engraving) if sheet else {}

        def show(made: tuple[Geometry | None, Pictures]) -> None:
            self.sheet = made[0]
            self.show_engraving(self.sheet.engraving if self.sheet else None, made[1])
            self.look_at(self._time)

        if rows != self._rows:
            self._rows = rows
            self._jobs.start(self, "engrave", engrave, show)
        self.look_at(time)

    def look_at(self, time: int) -> None:
        self._time = time
        if self.sheet and time <= self.sheet.onsets[0][0]:
            self.horizontalScrollBar().setValue(0)
        elif self.sheet:
            self.reveal(self.sheet.x_of(time))
        self.viewport().update()

    def paint_under(self, painter: QPainter) -> None:
        if self.sheet:
            self._mark(Marks(painter, self.sheet, 0, self.sheet.rows[0].score.bars[-1].end))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.sheet:
            point = self.in_music(event.position())
            self.clicked.emit(row := self.sheet.row_at(point.y()), self.sheet.nearest_chord(row, point.x())[0])
