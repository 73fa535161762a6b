"""A score laid out in seconds."""

from dataclasses import dataclass

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.music import CROTCHET, VOICES, Score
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
    """The place in the score at each of `seconds`."""
    instrument: str

    @property
    def length(self) -> float:
        return float(self.seconds[-1])

    def tick_at(self, second: float) -> int:
        return round(np.interp(second, self.seconds, self.ticks))

    def second_at(self, tick: int) -> float:
        return float(np.interp(tick, self.ticks, self.seconds))


def perform(score: Score, manner: Manner, span: tuple[int, int] | None = None) -> Performance:
    """The whole score, or the part of it within `span`."""
    start, end = span or (score.bars[0].start, score.bars[-1].end)
    pauses = [score.melody[index] for index in score.phrase_ends]
    marks = [start, end, *(bar.start for bar in score.bars), *(time for n in pauses for time in (n.onset, n.end))]
    ticks = np.unique(np.clip(marks, start, end)).astype(float)
    pulses = np.maximum([pulse.ticks for pulse in find_pulses(score)], CROTCHET)
    beats = np.diff(ticks) / pulses[np.searchsorted([bar.start for bar in score.bars[1:]], ticks[:-1], "right")]
    beats += PAUSE * manner.pauses * np.isin(ticks[1:], [note.end for note in pauses])
    seconds = np.r_[0, np.cumsum(beats)] * 60 / manner.tempo
    heard = sorted(
        (note.onset, note.end, note.pitch.midi, voice)
        for voice, notes in enumerate(score.voices)
        for note in notes
        if VOICES[voice] in manner.voices and note.end > start and note.onset < end
    )
    onsets, ends, pitches, voices = np.array(heard, np.int64).reshape(-1, 4).T
    starts, stops = np.interp(onsets, ticks, seconds), np.interp(ends, ticks, seconds)
    gaps = np.where(np.isin(ends, [note.end for note in pauses]), BREATH, GAP)
    return Performance(
        starts, stops - np.minimum(gaps, (stops - starts) / 4), pitches, voices, seconds, ticks, manner.instrument
    )
