"""A small organ and a piano-like sound, from wavetables. Any stretch can be rendered by itself."""

import io
import wave
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mvs_engine.errors import InputError
from mvs_engine.sound.performance import Performance

RATE = 44100
TABLE = 4096
LEVEL = 0.16
MOST_MINUTES = 60
# Harmonics at the start of a note, those that are left once it has rung, and the seconds of attack and release.
INSTRUMENTS = {
    "organ": ((1, 0.55, 0.3, 0.25, 0.06, 0.1, 0, 0.06), (1, 0.5, 0.25, 0.22, 0.04, 0.08, 0, 0.05), 0.025, 0.06),
    "piano": ((1, 0.7, 0.45, 0.3, 0.22, 0.14, 0.08, 0.05), (1, 0.35, 0.1, 0.03), 0.003, 0.09),
}
# Where each voice stands, from left to right.
PLACES = (0.35, 0.6, 0.4, 0.65)


@cache
def _wave(harmonics: tuple[float, ...]) -> NDArray[np.float64]:
    phases = np.outer(np.arange(1, len(harmonics) + 1), np.arange(TABLE)) * 2 * np.pi / TABLE
    return np.asarray(np.array(harmonics) @ np.sin(phases))


def render(performance: Performance, first: int, count: int) -> NDArray[np.int16]:
    """`count` stereo frames, from frame `first`."""
    bright, mellow, attack, release = INSTRUMENTS[performance.instrument]
    times, mix = (first + np.arange(count)) / RATE, np.zeros((count, 2))
    for note in np.flatnonzero((performance.starts <= times[-1]) & (performance.stops + release > times[0])):
        start, stop = performance.starts[note], performance.stops[note] + release
        frames = slice(*np.searchsorted(times, (start, stop)))
        age, frequency = times[frames] - start, 440 * 2 ** ((performance.pitches[note] - 69) / 12)
        phase, fresh = (age * frequency * TABLE).astype(int) % TABLE, np.exp(-3 * age)
        tone = fresh * _wave(bright)[phase] + (1 - fresh) * _wave(mellow)[phase]
        tone *= np.minimum(np.minimum(age / attack, (stop - times[frames]) / release), 1)
        if performance.instrument == "piano":
            tone *= 1.3 * np.exp(-age * (0.6 + frequency / 600))
        place = PLACES[performance.voices[note]]
        mix[frames] += np.outer(tone, (2 - 2 * place, 2 * place))
    return np.asarray(32767 * np.tanh(LEVEL * mix), np.int16)


def write_wav(performance: Performance) -> bytes:
    if performance.length > 60 * MOST_MINUTES:
        raise InputError(f"the sound would be longer than the limit of {MOST_MINUTES} minutes")
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        for first in range(0, round((performance.length + 0.2) * RATE), RATE // 4):
            file.writeframes(render(performance, first, RATE // 4).tobytes())
    return buffer.getvalue()
