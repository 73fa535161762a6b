"""A score as the models and the rules see it: cut at every onset, in 24ths of a pulse."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvs_engine.music.metre import CROTCHET
from mvs_engine.music.pulse import Pulse, find_pulses
from mvs_engine.music.score import Score

PULSE = 24
SLICE = np.dtype(
    [
        ("tick", np.int32),
        ("ticks", np.int32),
        ("onset", np.int32),
        ("duration", np.int32),
        ("cont", np.int8),  # a bit to a voice, soprano lowest: set where the voice holds its note
        ("pitch", np.int32),  # a byte to a voice, soprano lowest: 0 where the voice rests
        ("fifths", np.int8, 4),
        ("bar", np.int32),
        ("position", np.int32),
        ("bar_length", np.int32),
        ("pulses", np.int16),
        ("beat", np.int16),  # a pulse, or three of them in quick compound time
        ("accent", np.int8),  # 3 on a downbeat, 2 at the half bar, 1 on other beats and 0 off the beat
        ("tonic", np.int8),  # in fifths
        ("minor", np.int8),
        ("modal", np.int8),
        ("phrase", np.int8),  # 1 on a phrase's first chord, -1 on every chord under its last note
        ("piece", np.int8),
    ]
)
Slices = NDArray[np.void]


def voice_pitch(chords: Any, voice: int) -> Any:
    """One voice's MIDI pitch, from a packed chord or an array of them."""
    return chords >> 8 * voice & 255


def unpack(chords: NDArray[Any]) -> NDArray[np.int32]:
    """Packed chords as rows of four pitches."""
    return np.asarray((chords[..., None] >> 8 * np.arange(4) & 255).astype(np.int32))


def pack(pitches: NDArray[Any]) -> NDArray[np.int32]:
    return np.asarray((pitches << 8 * np.arange(4)).sum(axis=-1), np.int32)


def scale_degrees(slices: Slices) -> NDArray[np.int64]:
    """By slice and voice, the semitones above the tonic."""
    return np.asarray((unpack(slices["pitch"]) - 7 * slices["tonic"].astype(int)[..., None]) % 12)


def slice_score(
    score: Score, cuts: Iterable[int] = (), pulses: Sequence[Pulse] | None = None, unit: int | None = None
) -> Slices:
    """A slice wherever a voice starts or stops, and at each of `cuts`, while anything sounds.

    `pulses` and `unit` (in ticks) overrule the pulse that would be found and its division into 24.
    """
    voices = [
        np.array([(note.onset, note.end, *note.pitch) for note in voice], np.int64).reshape(-1, 4)
        for voice in score.voices
    ]
    ticks = np.unique(np.concatenate([np.fromiter(cuts, np.int64), *(notes[:, :2].ravel() for notes in voices)]))
    slices = np.zeros(len(ticks), SLICE)
    slices["tick"], slices["ticks"] = ticks, np.diff(ticks, append=ticks[-1])
    _measure(slices, score, pulses or find_pulses(score), unit)
    keys = np.array([(time, key.tonal.tonic, key.minor, key != key.tonal) for time, key in score.keys])
    in_force = keys[np.maximum(np.searchsorted(keys[:, 0], ticks, "right") - 1, 0)]
    _, slices["tonic"], slices["minor"], slices["modal"] = in_force.T
    for voice, notes in enumerate(voices):
        if len(notes):
            onset, end, pitch, fifths = notes[np.searchsorted(notes[:, 0], ticks, "right") - 1].T
            sounds = (onset <= ticks) & (ticks < end)
            slices["pitch"] |= np.where(sounds, pitch << 8 * voice, 0).astype(np.int32)
            slices["fifths"][:, voice] = fifths * sounds
            slices["cont"] |= ((sounds & (onset < ticks)) << voice).astype(np.int8)
    melody, ends = voices[0], np.array(score.phrase_ends)
    index = np.searchsorted(melody[:, 0], ticks, "right") - 1
    # A melody that breaks off, while other voices go on, has not come to its cadence.
    last = (index == len(melody) - 1) & (not score.outlasts_melody)
    closing = np.isin(index, ends[:-1]) | last
    slices["phrase"] = np.where(closing, -1, np.isin(ticks, melody[np.r_[0, ends[:-1] + 1], 0]))
    slices["piece"] = np.where(last, -1, ticks == melody[0, 0])
    return np.asarray(slices[slices["pitch"] != 0])


def _measure(slices: Slices, score: Score, pulses: Sequence[Pulse], unit: int | None) -> None:
    """Fill in each slice's time, and its place in the bar."""
    ticks = slices["tick"]
    bars = [(bar.start, bar.end, bar.lead, bar.beat, bar.number) for bar in score.bars]
    start, end, lead, written_beat, number = np.array(bars).T
    pulse, group = np.array(pulses).T
    rate = np.full(len(start), 1 / unit) if unit else PULSE / pulse
    starts = np.cumsum(np.r_[lead[0] * rate[0], (end - start) * rate])
    bar = np.maximum(np.searchsorted(start, ticks, "right") - 1, 0)
    onsets = np.rint(starts[bar] + (ticks - start[bar]) * rate[bar]).astype(np.int64)
    # Very short notes must not round onto one another.
    onsets = np.maximum.accumulate(onsets - np.arange(len(onsets))) + np.arange(len(onsets))
    slices["onset"], slices["duration"] = onsets, np.diff(onsets, append=onsets[-1])
    slices["bar"] = number[bar]
    slices["pulses"], slices["bar_length"] = group[bar], np.rint(group * pulse * rate)[bar]
    since_barline = onsets - np.rint(starts[:-1] - lead * rate)[bar]
    slices["position"] = position = since_barline % slices["bar_length"]
    quick = (written_beat == 3 * pulse) & (pulse < CROTCHET)
    slices["beat"] = np.maximum(np.rint(np.where(quick, written_beat, pulse) * rate), 1)[bar]
    half_bar = (position == 0) | ((group[bar] == 4) & (2 * position == slices["bar_length"]))
    weights = [position % slices["beat"] != 0, since_barline == 0, half_bar & ~quick[bar]]
    slices["accent"] = np.select(weights, [0, 3, 2], 1)
