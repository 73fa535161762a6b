"""What a given melody tells of its own future. It goes by the melody's notes, and so says nothing of other voices.

The slices may be those of many whole pieces, end to end.
"""

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.jit import kernel
from mvs_engine.music.slices import Slices, scale_degrees

FORESIGHT = 4
"""How many notes ahead can be read: one to each byte of a column."""
ALTERED = np.array([(1, 3, 6, 8, 10), (1, 4, 6, 9, 10)])
"""By mode: the scale degrees that lead out of the home key. A local key is a bit for each."""
RESTORED = np.array([(0, 4, 5, 7, 11), (2, 3, 5, 8, 11)])
"""The degree that cancels each."""
ALTERS, RESTORES = ((np.arange(12)[:, None] == own[:, None]) @ (1 << np.arange(5)) for own in (ALTERED, RESTORED))
# An echo is at least so many notes long and so far back, and no further back than the last.
SHORTEST_ECHO, FURTHEST_ECHO = 4, 96
ECHO_SIDE = 8
"""Notes that are compared on each side."""


def melody_notes(slices: Slices) -> tuple[Ints, Ints]:
    """The slice at which each melody note starts, and the note that each slice is under or after."""
    struck = (slices["pitch"] & 127 > 0) & (slices["cont"] & 1 == 0)
    return np.flatnonzero(struck), (np.cumsum(struck) - 1).clip(0)


def next_notes(slices: Slices, values: Ints) -> Ints:
    """For each slice, the next melody notes' rows of `values`: a byte to a note, or 0 past the end."""
    starts, notes = melody_notes(slices)
    packed, goes_on = np.zeros_like(values), np.r_[slices["piece"][starts[:-1]] != -1, False][:, None]
    for _ in range(FORESIGHT):
        packed = np.roll(packed << 8 | values, -1, axis=0) * goes_on
    return packed[notes]


def cadences(slices: Slices) -> tuple[Ints, Ints]:
    """For each slice, how many melody notes later its phrase ends, and the slice of that note."""
    starts, notes = melody_notes(slices)
    ends = np.r_[np.flatnonzero(slices["phrase"][starts] == -1), len(starts) - 1]
    coming = ends[np.searchsorted(ends[:-1], notes)]
    return coming - notes, starts[coming]


def coming_key(slices: Slices) -> Ints:
    """The altered degrees that the melody has from each slice to the end of its phrase."""
    altered = ALTERS[slices["minor"], scale_degrees(slices)[:, 0]] * (slices["pitch"] & 127 > 0)
    sums, bits = np.zeros((len(slices) + 1, 5), np.int32), np.arange(5)
    np.cumsum(altered[:, None] >> bits & 1, axis=0, out=sums[1:])
    last = np.maximum(cadences(slices)[1], np.arange(len(slices)))
    return np.asarray((sums[last + 1] > sums[:-1]) @ (1 << bits))


def echoes(slices: Slices) -> tuple[Ints, Ints]:
    """For each slice, how long ago the melody had the same passage, or 0; and how many notes of it are the same."""
    starts, notes = melody_notes(slices)
    lasts = slices["piece"][starts] == -1
    pieces = np.cumsum(lasts) - lasts
    sounds = pieces << 24 | slices["position"][starts] << 7 | slices["pitch"][starts] & 127
    earlier, lengths = np.arange(len(starts)), np.zeros(len(starts), int)
    _find_echoes(sounds, earlier, lengths)
    onsets = slices["onset"][starts]
    return (onsets - onsets[earlier])[notes], lengths[notes]


@kernel
def _find_echoes(sounds: Ints, earlier: Ints, lengths: Ints) -> None:
    for note in range(len(sounds)):
        for other in range(note - SHORTEST_ECHO, max(note - FURTHEST_ECHO, 0) - 1, -1):
            if sounds[other] != sounds[note]:
                continue
            back = on = 1
            while back <= min(other, ECHO_SIDE) and sounds[other - back] == sounds[note - back]:
                back += 1
            while on <= ECHO_SIDE and note + on < len(sounds) and sounds[other + on] == sounds[note + on]:
                on += 1
            if back + on - 1 > max(lengths[note], SHORTEST_ECHO - 1):
                earlier[note], lengths[note] = other, back + on - 1
