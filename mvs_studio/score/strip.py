"""A few chords, engraved small."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from mvs_engine.engraving.engraver import Engraving
from mvs_engine.engraving.mei import Row
from mvs_engine.engraving.rendering import SPACE
from mvs_engine.music import Score
from mvs_engine.music.notation import CLOSED_SCORE
from mvs_studio import theme
from mvs_studio.score.area import EngravedArea
from mvs_studio.score.engraving import Engraver
from mvs_studio.state.jobs import Jobs


class Strip(EngravedArea):
    clicked = Signal(int)
    """With the onset of the nearest chord."""

    spaces = (3.5, 6.0)

    def __init__(self, jobs: Jobs, engraver: Engraver, name: str) -> None:
        super().__init__()
        self._jobs, self._engraver, self._marked = jobs, engraver, -1
        self.setFixedHeight(140)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_score(self, score: Score | None, captions: Sequence[tuple[int, str]] = (), bare: bool = False) -> None:
        def done(engraving: Engraving) -> None:
            self.show_engraving(engraving)
            self.mark(self._marked)

        if score:
            row = Row(score, CLOSED_SCORE if any(score.voices[1:]) else ((0,),), captions)
            self._jobs.start(self, "engrave", lambda _: self._engraver([row], bare), done)
        else:
            self._jobs.cancel(self)
            self.show_engraving(None)

    def mark(self, onset: int) -> None:
        self._marked = onset
        if (x := self._x()) is not None:
            self.reveal(x)
        self.viewport().update()

    def _x(self) -> float | None:
        heads = self.engraving.heads if self.engraving else ()
        return min((head.x for head in heads if head.onset == self._marked), default=None)

    def paint_under(self, painter: QPainter) -> None:
        if self.engraving and (x := self._x()) is not None:
            painter.fillRect(
                QRectF(x - 1.6 * SPACE, 0, 3.8 * SPACE, self.engraving.height), theme.faded(theme.SELECTION, 0.2)
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.engraving and self.engraving.heads:
            x = self.in_music(event.position()).x()
            self.clicked.emit(min(self.engraving.heads, key=lambda head: abs(head.x - x)).onset)
