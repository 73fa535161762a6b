"""The rows as they were engraved, and where everything on them is."""

import itertools
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF

from mvs_engine.arrays import Floats
from mvs_engine.engraving.engraver import SPACE, Engraving, Head
from mvs_engine.engraving.mei import Row, captions_for
from mvs_engine.music import Score
from mvs_engine.music.notation import CLOSED_SCORE
from mvs_engine.music.score import sounding
from mvs_studio.state.document import Outcome, Take


class Shown(NamedTuple):
    take: Take
    score: Score
    outcome: Outcome | None

    def row(self, dialect: str, words: bool) -> Row:
        """`dialect` is empty for no labels."""
        labels = self.outcome.labels if self.outcome and dialect else ()
        below, above = captions_for(self.score, labels, dialect)
        staves = CLOSED_SCORE if self.take.settings or any(self.score.voices[1:]) else ((0,),)
        unfinished = not (self.outcome and self.take.settings) and not all(self.score.voices)
        return Row(self.score, staves, below, above, words, unfinished)


class Sheet:
    """It is made in a background thread, and only read afterwards."""

    def __init__(self, shown: Sequence[Shown], rows: Sequence[Row], engraving: Engraving) -> None:
        self.shown, self.engraving = shown, engraving
        self.heads = {(head.row, head.voice, head.onset): head for head in engraving.heads}
        columns = {head.onset: head.x for head in sorted(engraving.heads, key=lambda head: -head.x)}
        columns[shown[0].score.bars[-1].end] = engraving.barlines[-1] + SPACE
        self._ticks = np.array(sorted(columns))
        self._xs = np.maximum.accumulate([columns[tick] for tick in self._ticks])
        self.onsets = [sorted({note.onset for voice in row.score.voices for note in voice}) for row in shown]
        firsts = np.cumsum([0, *(len(row.staves) for row in rows)])
        staves = engraving.staves
        self.staves = [(staves[a], staves[b - 1] + 4 * SPACE) for a, b in itertools.pairwise(firsts)]
        # Labels hang below their row, so more of the gap belongs to the row above.
        edges = [0.35 * above[1] + 0.65 * below[0] for above, below in zip(self.staves, self.staves[1:], strict=False)]
        self.bands = list(zip([-SPACE, *edges], [*edges, engraving.height + SPACE], strict=True))
        self.differences = [[_differences(row, other) for other in shown] for row in shown]
        self.changes = [_changes(row, onsets) for row, onsets in zip(shown, self.onsets, strict=True)]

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
        note = sounding(self.shown[row].score.voices[voice], time)
        return self.heads.get((row, voice, time)) or self.heads.get((row, voice, note.onset)) if note else None

    def chord(self, row: int, time: int, steps: int = 0) -> tuple[int, int]:
        """When the chord at `time`, or one some `steps` away, starts and ends."""
        onsets, voices = self.onsets[row], self.shown[row].score.voices
        index = min(max(max(bisect_right(onsets, time) - 1, 0) + steps, 0), len(onsets) - 1)
        ends = [note.end for voice in voices if (note := sounding(voice, onsets[index]))]
        return onsets[index], min([*ends, *onsets[index + 1 : index + 2]])

    def nearest_chord(self, row: int, x: float) -> tuple[int, int]:
        return self.chord(row, self.onsets[row][int(np.abs(self.xs_of(self.onsets[row]) - x).argmin())])

    def voice_at(self, row: int, time: int, point: QPointF) -> int | None:
        """Of two in unison, the upper is taken above the notehead's centre."""
        heads = [head for voice in range(4) if (head := self.head(row, voice, time))]
        near = [
            head for head in heads if abs(head.x - point.x()) < 1.2 * SPACE and abs(head.y - point.y()) < 0.7 * SPACE
        ]
        return min(near, key=lambda head: abs(head.y + head.voice - point.y())).voice if near else None


def _differences(row: Shown, other: Shown) -> list[int]:
    """The beats on which one row has another chord or inversion than the other."""
    if not row.outcome or not other.outcome or not other.outcome.labels:
        return []
    theirs, times = other.outcome.labels, []
    for label in row.outcome.labels:
        match = theirs[max(bisect_right(theirs, label.start, key=lambda label: label.start) - 1, 0)]
        on_beat = row.score.place(label.start)[1] % 1 == 0
        if on_beat and (match.root, match.fifths[1], match.inversion) != (label.root, label.fifths[1], label.inversion):
            times.append(label.start)
    return times


def _changes(row: Shown, onsets: Sequence[int]) -> list[int]:
    """The chords whose notes are not those of the take that this one replaced."""

    def pitches(score: Score, time: int) -> list[int | None]:
        return [note.pitch.midi if (note := sounding(voice, time)) else None for voice in score.voices]

    before = row.take.before
    if not before or not row.outcome or not all(before.voices):
        return []
    return [time for time in onsets if pitches(before, time) != pitches(row.score, time)]
