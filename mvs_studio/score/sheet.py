"""The rows as they were engraved, and how they differ."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from mvs_engine.engraving.engraver import Engraving
from mvs_engine.engraving.mei import Row, captions_for
from mvs_engine.music import Score
from mvs_engine.music.notation import CLOSED_SCORE
from mvs_engine.music.score import sounding
from mvs_engine.theory.analysis import analyse
from mvs_studio.score.geometry import Geometry
from mvs_studio.state.document import Outcome, Take


class Shown(NamedTuple):
    take: Take
    score: Score
    outcome: Outcome | None

    def row(self, dialect: str, words: bool, both_staves: bool) -> Row:
        """`dialect` is empty for no labels. What is being written has its labels at once, so that they do not blink."""
        harmonised = any(self.score.voices[1:])
        labels = self.outcome.labels if self.outcome else analyse(self.score) if harmonised else ()
        below, above = captions_for(self.score, labels if dialect else (), dialect)
        staves = CLOSED_SCORE if self.take.settings or harmonised or both_staves else ((0,),)
        unfinished = not (self.outcome and self.take.settings) and (both_staves or not all(self.score.voices))
        return Row(self.score, staves, below, above, words, unfinished)


class Sheet(Geometry):
    def __init__(self, shown: Sequence[Shown], rows: Sequence[Row], engraving: Engraving) -> None:
        super().__init__(rows, engraving)
        self.shown = shown
        self.differences = [[_differences(row, other) for other in shown] for row in shown]
        self.changes = [_changes(row, onsets) for row, onsets in zip(shown, self.onsets, strict=True)]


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
