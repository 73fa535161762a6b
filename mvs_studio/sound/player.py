"""Playing the current row, and keeping the place when the row or the manner changes."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from mvs_engine.errors import InputError
from mvs_engine.music import Score
from mvs_engine.music.editing import phrase_at
from mvs_engine.sound.performance import Manner, Performance, perform
from mvs_studio.sound.outputs import Output
from mvs_studio.state.studio import Studio

FRAME_MS = 33
RING_SECONDS = 0.1


class Player(QObject):
    moved = Signal(object)
    """With the place in the score, or None."""
    auditioned = Signal(object)
    """The same, for an excerpt."""
    changed = Signal()

    def __init__(self, studio: Studio, output: Output) -> None:
        super().__init__(studio)
        self.studio, self.output, self.manner, self.loops = studio, output, Manner(), False
        self.performance: Performance | None = None
        self.score: Score | None = None
        """The row being played. It is None for an excerpt, which has no cursor."""
        self._span: tuple[int, int] | None = None
        self._clock = QTimer(self, interval=FRAME_MS)
        self._clock.timeout.connect(self._tick)
        studio.changed.connect(self._follow)
        studio.selected.connect(self._follow)

    def toggle(self) -> None:
        if self.score:
            self.stop()
        elif self.studio.take:
            self._play_row(self.studio.selection.start if self.studio.selection else 0, True)

    def audition(self, score: Score, span: tuple[int, int] | None = None, pauses: bool = False) -> None:
        """Play a few chords, unless the piece itself is playing."""
        if not self.score:
            self._start(perform(score, replace(self.manner, pauses=self.manner.pauses and pauses), span), 0, False)

    def stop(self) -> None:
        self.output.stop()
        self._clock.stop()
        self.performance = self.score = None
        self.moved.emit(None)
        self.auditioned.emit(None)
        self.changed.emit()

    def set_output(self, output: Output) -> None:
        self.stop()
        self.output = output

    def set_manner(self, **changes: Any) -> None:
        self.manner = replace(self.manner, **changes)
        self._carry_on(False)

    def set_loop(self, loops: bool) -> None:
        self.loops = loops
        self._carry_on(True)

    def place(self) -> int:
        if not self.performance:
            return 0
        second = self.output.position()
        return self.performance.tick_at(second % self.performance.length if self._span else second)

    def _follow(self) -> None:
        take = self.studio.take
        if self.score and (not take or take.score.bars != self.score.bars):
            self.stop()
        elif self.score and take and take.score.voices != self.score.voices:
            self._carry_on(False)

    def _carry_on(self, new_span: bool) -> None:
        if self.score and self._tick():
            self._play_row(self.place(), new_span, None if new_span or self._span else self.performance)

    def _play_row(self, time: int, new_span: bool, earlier: Performance | None = None) -> None:
        """From a place on the page, or from where an `earlier` performance has got to, which may be in a repeat."""
        if not (take := self.studio.take):
            return
        self.score, selection = take.score, self.studio.selection
        if new_span:
            several = selection and sum(selection.start <= note.onset < selection.end for note in take.score.melody) > 1
            span = (selection.start, selection.end) if selection and several else phrase_at(take.score, time)
            self._span = span if self.loops else None
        performance = perform(take.score, self.manner, self._span)
        second = performance.second_like(earlier, self.output.position()) if earlier else performance.second_at(time)
        self._start(performance, second, self.loops)

    def _start(self, performance: Performance, second: float, loop: bool) -> None:
        self.performance, self._span = performance, self._span if loop else None
        try:
            self.output.play(performance, second, loop)
        except InputError as error:
            self._give_up(error)
            return
        self._clock.start()
        self.changed.emit()

    def _give_up(self, error: InputError) -> None:
        self.stop()
        self.studio.complain(str(error))

    def _tick(self) -> bool:
        """Returns whether it is still playing."""
        try:
            if self.performance and not self._span and self.output.position() > self.performance.length + RING_SECONDS:
                self.stop()
            elif self.performance:
                (self.moved if self.score else self.auditioned).emit(self.place())
        except InputError as error:
            self._give_up(error)
        return self.performance is not None
