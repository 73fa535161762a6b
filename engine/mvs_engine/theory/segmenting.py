"""Telling the chords of a finished piece from their decoration.

Each beat is read as one chord or several, whichever explains its notes most cheaply. A note outside
the chord costs little if it behaves as a passing note, suspension or anticipation does.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.music.slices import Slices
from mvs_engine.theory.chords import FIFTH, KINDS, MEMBERS, STRAY
from mvs_engine.theory.sonority import BASS, Sonorities

# Set on analyses of other chorales than those that benchmarks/labels.py scores.
COSTS = {
    "passing": 0.7,
    "accented passing": 1.0,
    "suspension": 0.6,
    "anticipation": 0.5,
    "half resolved": 1.0,
    "unexplained": 2.0,
    "no root": 2.0,
    "no third": 1.2,
    "no fifth": 0.12,
    "late seventh": 0.3,
    "diminished": 0.02,
    "dominant seventh": 0.25,
    "other seventh": 0.5,
    "major seventh": 0.9,
    "fifth in the bass": 0.3,
    "second chord": 0.2,
    "added seventh": 0.05,
}

_KINDS, _ROOTS = np.divmod(np.arange(12, 12 * len(KINDS)), 12)
# By pitch class, then candidate chord.
_MEMBERS = MEMBERS[_KINDS, (np.arange(12)[:, None] - _ROOTS) % 12]
_CLASSES = [((member == _MEMBERS) << np.arange(12)[:, None]).sum(axis=0) for member in range(4)]
_OUTSIDE = (_MEMBERS == STRAY).astype(float)
_UNUSUAL = ("diminished", "dominant seventh", "other seventh", "major seventh", "other seventh", "dominant seventh")
_RARITY = np.array([0, 0, 0, *(COSTS[kind] for kind in _UNUSUAL)])[_KINDS]
BATCH = 256
"""Spans that are costed at a time: few enough to stay in the processor's cache."""


class Segment(NamedTuple):
    first: int
    stop: int
    """The slices that it covers."""
    kind: int
    root: int
    inversion: int


def find_segments(slices: Slices, read: Sonorities) -> list[Segment]:
    """`read` has a record for each slice. Beats with fewer than three voices are passed over."""
    sounding, opens = read["pitch"] > 0, read["opens"].tolist()
    starts = np.flatnonzero((read["accent"] > 0) | (read["opens"] > 0))
    usable = (np.maximum.reduceat(sounding.sum(axis=1), starts) >= 3) & sounding[starts, BASS]
    beats = np.column_stack([starts, np.r_[starts[1:], len(read)]])[usable].tolist()
    spans = [(start, end) for first, stop in beats for end in range(first + 1, stop + 1) for start in _from(first, end)]
    chords, segments = _cheapest_chords(slices, read, np.array(spans).reshape(-1, 2)), list[Segment]()
    for first, stop in beats:
        readings: list[tuple[float, list[Segment]]] = [(0, [])]
        for end in range(first + 1, stop + 1):
            options = []
            for start in _from(first, end):
                (so_far, reading), (cost, segment) = readings[start - first], next(chords)
                if reading:
                    cost += COSTS["added seventh" if reading[-1].root == segment.root else "second chord"]
                options.append((so_far + cost, [*reading, segment]))
            readings.append(min(options))
        for segment in readings[-1][1]:
            if segments and segments[-1][1:] == (segment.first, *segment[2:]) and not opens[segment.first]:
                segment = segment._replace(first=segments.pop().first)
            segments.append(segment)
    return segments


def _from(first: int, end: int) -> list[int]:
    """Where a chord that ends at `end` may start, in a beat that starts at `first`."""
    return [first, *range(max(first + 1, end - 4), end)]


def _cheapest_chords(slices: Slices, read: Sonorities, spans: Ints) -> Iterator[tuple[float, Segment]]:
    """For each span of slices, its cost as one chord, and that chord."""
    came, goes, stays = read["came"], _next_moves(read), (read["step"] == 0) & (read["opens"] == 0)[:, None]
    sounding, classes = read["pitch"] > 0, read["pitch"] % 12
    suspended = stays & (read["accent"] > 0)[:, None] & (goes < 0) & (goes >= -2)
    weights = np.minimum(2 * slices["duration"] / slices["beat"], 2)[:, None] ** 0.7 * sounding
    weights *= _stray_costs(read, came, goes, suspended)
    # A suspension stands for the note that it falls to.
    heard = np.bitwise_or.reduce(sounding << classes | suspended << (classes + goes) % 12, axis=1)
    for batch in np.array_split(spans, len(spans) // BATCH + 1):
        firsts, lengths = batch[:, 0], batch[:, 1] - batch[:, 0]
        costs = np.zeros((len(batch), len(_KINDS)))
        present, lowest = heard[firsts], _MEMBERS[classes[firsts, BASS]]
        for step in range(lengths.max(initial=0)):
            own = np.flatnonzero(lengths > step)
            now = firsts[own] + step
            costs[own] += np.einsum("sv,svc->sc", weights[now], _OUTSIDE[classes[now]])
            present[own] |= heard[now]
            lowest[own] = np.where(lowest[own] == STRAY, _MEMBERS[classes[now, BASS]], lowest[own])
        costs = costs + _RARITY + 9 * (_CLASSES[3] & ~present[:, None] > 0)
        costs += COSTS["late seventh"] * (_CLASSES[3] & ~heard[firsts, None] > 0)
        for wanted, name in zip(_CLASSES, ("no root", "no third", "no fifth"), strict=False):
            costs += COSTS[name] * (wanted & present[:, None] == 0)
        inversions = lowest.clip(0)
        costs += COSTS["fifth in the bass"] * (inversions == FIFTH) + 0.01 * inversions
        best = np.arange(len(batch)), costs.argmin(axis=1)
        found = np.column_stack([batch, _KINDS[best[1]], _ROOTS[best[1]], inversions[best]]).tolist()
        yield from zip(costs[best].tolist(), map(Segment._make, found), strict=True)


def _next_moves(read: Sonorities) -> Ints:
    """For each slice and voice, the semitones by which the voice next moves within its phrase, or 0."""
    steps = np.r_[read["step"] * (read["opens"] == 0)[:, None], np.zeros((1, 4), int)]
    stops = (steps != 0) | np.r_[read["opens"] > 0, True][:, None]
    places = np.where(stops, np.arange(len(steps))[:, None], len(steps))
    return np.take_along_axis(steps, np.minimum.accumulate(places[::-1])[::-1][1:], axis=0)


def _stray_costs(read: Sonorities, came: Ints, goes: Ints, suspended: Ints) -> Floats:
    steps_in, steps_out = (came != 0) & (abs(came) <= 2), (goes != 0) & (abs(goes) <= 2)
    off_beat, moved = (read["accent"] == 0)[:, None], read["step"] != 0
    repeated = np.roll((read["struck"][:, None] >> np.arange(4) & 1 > 0) & ~moved, -1, axis=0)
    behaviours = {
        "passing": steps_in & steps_out & moved & off_beat,
        "anticipation": moved & off_beat & repeated,
        "suspension": suspended,
        "accented passing": steps_in & steps_out & moved,
        "half resolved": moved & (steps_out | (steps_in & off_beat)),
    }
    return np.select(list(behaviours.values()), [COSTS[name] for name in behaviours], COSTS["unexplained"])
