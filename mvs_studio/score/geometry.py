"""Where everything is on an engraving."""

import itertools
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF

from mvs_engine.arrays import Floats
from mvs_engine.engraving.engraver import Engraving
from mvs_engine.engraving.mei import Row
from mvs_engine.engraving.rendering import SPACE, Head
from mvs_engine.music.score import sounding


class Geometry:
    """It is made in a background thread, and only read afterwards."""

    def __init__(self, rows: Sequence[Row], engraving: Engraving) -> None:
        self.rows, self.engraving = rows, engraving
        self.heads = {(head.row, head.voice, head.onset): head for head in engraving.heads}
        bars = rows[0].score.bars
        columns = {bar.end: x + 2 * SPACE for bar, x in zip(bars, engraving.barlines, strict=True)}
        columns |= {head.onset: head.x for head in sorted(engraving.heads, key=lambda head: -head.x)}
        columns[bars[-1].end] = engraving.barlines[-1] + SPACE
        self._ticks = np.array(sorted(columns))
        self._xs = np.maximum.accumulate([columns[tick] for tick in self._ticks])
        self.onsets = [
            sorted({n.onset for voice in row.score.voices for n in voice}) or [bars[0].start] for row in rows
        ]
        self._firsts = np.cumsum([0, *(len(row.staves) for row in rows)])
        staves = engraving.staves
        self.staves = [(staves[a], staves[b - 1] + 4 * SPACE) for a, b in itertools.pairwise(self._firsts)]
        # Labels hang below their row, so more of the gap belongs to the row above.
        edges = [0.35 * above[1] + 0.65 * below[0] for above, below in zip(self.staves, self.staves[1:], strict=False)]
        self.bands = list(zip([-SPACE, *edges], [*edges, engraving.height + SPACE], strict=True))

    def staff_top(self, row: int, voice: int) -> float:
        staff = next((n for n, voices in enumerate(self.rows[row].staves) if voice in voices), 0)
        return self.engraving.staves[int(self._firsts[row]) + staff]

    def x_of(self, tick: int) -> float:
        return float(np.interp(tick, self._ticks, self._xs))

    def xs_of(self, ticks: Sequence[int] | np.typing.NDArray[np.integer]) -> Floats:
        return np.asarray(np.interp(ticks, self._ticks, self._xs))

    def tick_at(self, x: float) -> int:
        return int(np.interp(x, self._xs, self._ticks))

    def row_at(self, y: float) -> int:
        return min(bisect_right([bottom for _, bottom in self.bands], y), len(self.bands) - 1)

    def head(self, row: int, voice: int, time: int) -> Head | None:
        """That of the note which sounds at `time`."""
        note = sounding(self.rows[row].score.voices[voice], time)
        return self.heads.get((row, voice, time)) or self.heads.get((row, voice, note.onset)) if note else None

    def chord(self, row: int, time: int, steps: int = 0) -> tuple[int, int]:
        """When the chord at `time`, or one some `steps` away, starts and ends."""
        onsets, voices = self.onsets[row], self.rows[row].score.voices
        index = min(max(max(bisect_right(onsets, time) - 1, 0) + steps, 0), len(onsets) - 1)
        ends = [note.end for voice in voices if (note := sounding(voice, onsets[index]))]
        return onsets[index], min([*ends, *onsets[index + 1 : index + 2]], default=onsets[index] + 1)

    def nearest_chord(self, row: int, x: float) -> tuple[int, int]:
        return self.chord(row, self.onsets[row][int(np.abs(self.xs_of(self.onsets[row]) - x).argmin())])

    def voice_at(self, row: int, time: int, point: QPointF) -> int | None:
        """Of two in unison, the upper is taken above the notehead's centre."""
        heads = [head for voice in range(4) if (head := self.head(row, voice, time))]
        near = [
            head for head in heads if abs(head.x - point.x()) < 1.2 * SPACE and abs(head.y - point.y()) < 0.7 * SPACE
        ]
        return min(near, key=lambda head: abs(head.y + head.voice - point.y())).voice if near else None
