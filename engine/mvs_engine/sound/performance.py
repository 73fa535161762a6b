"""A score laid out in seconds."""

from dataclasses import dataclass

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.music import CROTCHET, VOICES, Score
from mvs_engine.music.editing import passages
from mvs_engine.music.pulse import find_pulses

PAUSE = 1.0
"""Pulses that a fermata adds."""
# In seconds: the silence that parts repeated notes, and the breath after a phrase.
GAP, BREATH = 0.04, 0.15


@dataclass(frozen=True)
class Manner:
    tempo: int = 80
    """Pulses a minute. In quick compound time three of them take as long as one and a half."""
    voices: str = VOICES
    pauses: bool = True
    instrument: str = "organ"


@dataclass(frozen=True)
class Performance:
    starts: Floats
    stops: Floats
    pitches: Ints
    voices: Ints
    """For each note, in order of starting."""
    seconds: Floats
    ticks: Floats
    """The place on the page at each of `seconds`. It jumps at a repeat."""
    course: Floats
    """The ticks played by each of `seconds`, which are the same at any tempo."""
    instrument: str

    @property
    def length(self) -> float:
        return float(self.seconds[-1])

    def tick_at(self, second: float) -> int:
        return round(np.interp(second, self.seconds, self.ticks))

    def second_at(self, tick: int) -> float:
        """When a place is first played."""
        within = np.flatnonzero((self.ticks[:-1] <= tick) & (tick < self.ticks[1:]) & (np.diff(self.seconds) > 0))
        return float(np.interp(tick, self.ticks[within[0] :][:2], self.seconds[within[0] :][:2])) if len(within) else 0

    def second_like(self, other: "Performance", second: float) -> float:
        """The same moment as in another performance of the same bars."""
        return float(np.interp(np.interp(second, other.seconds, other.course), self.course, self.seconds))


def perform(score: Score, manner: Manner, span: tuple[int, int] | None = None) -> Performance:
    """The whole score with its repeats, or the part of the page within `span`."""
    pauses = [score.melody[index] for index in score.phrase_ends]
    marks = np.array([*(bar.start for bar in score.bars), *(time for n in pauses for time in (n.onset, n.end))])
    barlines, breaths = np.array([bar.start for bar in score.bars[1:]]), [note.end for note in pauses]
    pulses = np.maximum([pulse.ticks for pulse in find_pulses(score)], CROTCHET)
    heard = sorted(
        (note.onset, note.end, note.pitch.midi, voice)
        for voice, notes in enumerate(score.voices)
        for note in notes
        if VOICES[voice] in manner.voices
    )
    every, second, gone, notes, knots = np.array(heard, np.int64).reshape(-1, 4), 0.0, 0, [], []
    for start, end in [span] if span else passages(score):
        ticks = np.unique(np.clip(np.r_[start, end, marks], start, end)).astype(float)
        beats = np.diff(ticks) / pulses[np.searchsorted(barlines, ticks[:-1], "right")]
        beats += PAUSE * manner.pauses * np.isin(ticks[1:], breaths)
        seconds = second + np.r_[0, np.cumsum(beats)] * 60 / manner.tempo
        onsets, ends, pitches, voices = every[(every[:, 1] > start) & (every[:, 0] < end)].T
        starts, stops = np.interp(onsets, ticks, seconds), np.interp(ends, ticks, seconds)
        stops -= np.minimum(np.where(np.isin(ends, breaths), BREATH, GAP), (stops - starts) / 4)
        notes.append((starts, stops, pitches, voices))
        knots.append((seconds, ticks, gone + ticks - start))
        second, gone = seconds[-1], gone + end - start
    starts, stops, pitches, voices = map(np.concatenate, zip(*notes, strict=True))
    seconds, ticks, course = map(np.concatenate, zip(*knots, strict=True))
    return Performance(starts, stops, pitches, voices, seconds, ticks, course, manner.instrument)
