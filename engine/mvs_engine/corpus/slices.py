"""A score as the models see it: cut at every onset, in 24ths of a pulse."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvs_engine.music import Score
from mvs_engine.music.pulse import Pulse, find_pulses

PULSE = 24
SLICE = np.dtype(
    [
        ("tick", np.int32),
        ("onset", np.int32),
        ("duration", np.int32),
        ("cont", np.int8),  # a bit to a voice, soprano lowest: set where the voice holds its note
        ("pitch", np.int32),  # a byte to a voice, soprano lowest: 0 where the voice rests
        ("position", np.int32),
        ("bar_length", np.int32),
        ("pulses", np.int16),
        ("tonic", np.int8),
        ("minor", np.int8),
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
    return (chords[..., None] >> 8 * np.arange(4) & 255).astype(np.int32)


def pack(pitches: NDArray[Any]) -> NDArray[np.int32]:
    return np.asarray((pitches << 8 * np.arange(4)).sum(axis=-1), np.int32)


def slice_score(
    score: Score, cuts: Iterable[int] = (), pulses: Sequence[Pulse] | None = None, unit: int | None = None
) -> Slices:
    """A slice wherever a voice starts or stops, and at each of `cuts`, while the melody sounds.

    `pulses` and `unit` (in ticks) overrule the pulse that would be found and its division into 24.
    """
    voices = [np.array([(n.onset, n.end, n.pitch.midi) for n in v], np.int64).reshape(-1, 3) for v in score.voices]
    ticks = np.unique(np.concatenate([np.fromiter(cuts, np.int64), *(notes[:, :2].ravel() for notes in voices)]))
    bars = np.array([(bar.start, bar.end, bar.lead) for bar in score.bars])
    pulse, group = np.array(pulses or find_pulses(score)).T
    rate = np.full(len(bars), 1 / unit) if unit else PULSE / pulse
    starts = np.cumsum(np.r_[bars[0, 2] * rate[0], (bars[:, 1] - bars[:, 0]) * rate])
    bar = np.maximum(np.searchsorted(bars[:, 0], ticks, "right") - 1, 0)
    onsets = np.rint(starts[bar] + (ticks - bars[bar, 0]) * rate[bar]).astype(np.int64)
    # Very short notes must not round onto one another.
    onsets = np.maximum.accumulate(onsets - np.arange(len(onsets))) + np.arange(len(onsets))

    slices = np.zeros(len(ticks), SLICE)
    slices["tick"], slices["onset"], slices["duration"] = ticks, onsets, np.diff(onsets, append=onsets[-1])
    slices["pulses"], slices["bar_length"] = group[bar], np.rint(group * pulse * rate)[bar]
    slices["position"] = (onsets - np.rint(starts[:-1] - bars[:, 2] * rate)[bar]) % slices["bar_length"]
    keys = np.array([(time, key.tonal.pitch_class, key.minor) for time, key in score.keys])
    _, slices["tonic"], slices["minor"] = keys[np.maximum(np.searchsorted(keys[:, 0], ticks, "right") - 1, 0)].T
    for voice, notes in enumerate(voices):
        if len(notes):
            onset, end, pitch = notes[np.searchsorted(notes[:, 0], ticks, "right") - 1].T
            sounds = (onset <= ticks) & (ticks < end)
            slices["pitch"] |= np.where(sounds, pitch << 8 * voice, 0).astype(np.int32)
            slices["cont"] |= ((sounds & (onset < ticks)) << voice).astype(np.int8)

    melody, ends = voices[0], np.array(score.phrase_ends)
    index = np.searchsorted(melody[:, 0], ticks, "right") - 1
    slices["phrase"] = np.where(np.isin(index, ends), -1, np.isin(ticks, melody[np.r_[0, ends[:-1] + 1], 0]))
    slices["piece"] = np.where(index == len(melody) - 1, -1, ticks == melody[0, 0])
    return slices[voice_pitch(slices["pitch"], 0) > 0]
