"""From the times at which notes were played to the rhythm that was meant."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import log

import numpy as np

from mvs_engine.arrays import Floats
from mvs_engine.music import CROTCHET

RHYTHMS = {"auto": 0, "crotchets": 1, "quavers": 2, "semiquavers": 4, "triplets": 3, "free": 0}
"""The ways to read it, with the parts into which each divides a crotchet. `free` follows the player's own tempo."""
# Ways to divide a crotchet, simplest first, each with how far an onset may stray from it in crotchets.
GRIDS = ((1, 0.1), (2, 0.08), (4, 0.05), (3, 0.05), (8, 0.01), (6, 0.01), (5, 0.005), (12, 0.005), (16, 0.005))
LOOSE_GRIDS = ((1, 0.18), (2, 0.13), (4, 0.07), (3, 0.07))
# The time from one chord to the next, in beats, with how unusual it is in nats.
VALUES = {
    1: 0,
    1 / 2: 0.7,
    2: 1,
    3 / 2: 2,
    3: 2,
    4: 2.3,
    1 / 4: 2,
    3 / 4: 3,
    1 / 3: 3.5,
    2 / 3: 4.5,
    5 / 2: 4.5,
    5: 4.5,
    6: 4.5,
    8: 5,
}
# As shares: how much one length strays, and how much the tempo drifts from chord to chord.
UNEVENNESS, DRIFT = 0.09, 0.025
SPREAD = 0.06
"""Seconds within which notes are one chord."""
TWELFTHS = 12


def snap(time: float, step: int) -> int:
    return round(time / step) * step


def is_strict(onsets: Sequence[int]) -> bool:
    """Whether a program wrote them, and not a player."""
    return bool(
        np.mean([any(abs(t - snap(t, CROTCHET // n)) < CROTCHET / 200 for n in (16, 12, 5)) for t in onsets]) > 0.9
    )


def keeps_the_beat(onsets: Sequence[int]) -> bool:
    """Whether they gather around the file's own beats, as they do when played to a click."""
    phases = 2j * np.pi * np.array(onsets) / CROTCHET
    return bool(max(np.exp(parts * phases).mean().real for parts in (1, 2, 4)) > 0.45)


def quantise(onsets: Iterable[int], parts: int, strict: bool) -> dict[int, int]:
    """Each onset's place on a grid of so many parts, or with 0 on the simplest that fits all those of its crotchet."""
    by_crotchet, grids = defaultdict(set), GRIDS if strict else LOOSE_GRIDS
    for onset in onsets:
        by_crotchet[(onset + (CROTCHET // 50 if strict else CROTCHET // 8)) // CROTCHET].add(onset)
    placed: dict[int, int] = {}
    for times in by_crotchet.values():
        steps = ((CROTCHET // count, slack * CROTCHET) for count, slack in grids)
        fitting = (step for step, slack in steps if all(abs(t - snap(t, step)) <= slack for t in times))
        step = CROTCHET // parts if parts else next(fitting, CROTCHET // 4)
        placed |= {time: snap(time, step) for time in times}
    return placed


def follow(onsets: Sequence[int], second: float) -> tuple[Floats, Floats]:
    """Pairs of a time as played and as meant, for one who played without a click. `second` is in ticks.

    It is the likeliest path through tempos and places in the beat, in which lengths are simple,
    long notes start on beats, and the tempo changes slowly.
    """
    times = np.unique(onsets)
    starts = np.flatnonzero(np.diff(times, prepend=-np.inf) > SPREAD * second)
    firsts, lasts = times[starts], times[np.r_[starts[1:], len(times)] - 1]
    beats = np.linspace(log(0.3 * second), log(1.8 * second), 72)
    drifting, usual = ((beats[:, None] - beats) / DRIFT) ** 2 / 2, (beats - log(0.7 * second)) ** 2 / 2
    steps, rarity = np.rint(TWELFTHS * np.array(list(VALUES))).astype(int), np.array(list(VALUES.values()))
    places = np.arange(TWELFTHS)
    before = (places[:, None] - steps) % TWELFTHS
    awkward = rarity + 3 * ((before != 0) & (before + steps > TWELFTHS)) + 0.3 * (places[:, None] % 6 > 0)
    costs, trail = np.where(places[:, None] == 0, 0.0, 6.0) + np.zeros(len(beats)), []
    for gap in np.diff(firsts):
        carried = costs[:, None, :] + drifting
        # A pause may be held for any time, so no one length costs more than so much.
        misfit = np.minimum(
            ((log(gap) - beats - np.log(steps / TWELFTHS)[:, None]) / UNEVENNESS) ** 2 / 2,
            9 + 30 * (steps < TWELFTHS)[:, None],
        )
        options = carried.min(axis=2)[before] + awkward[:, :, None] + misfit + usual
        trail.append((options.argmin(axis=1).astype(np.int8), carried.argmin(axis=2).astype(np.int8)))
        costs = options.min(axis=1)
    place, beat = map(int, np.unravel_index(costs.argmin(), costs.shape))
    last_beat, lengths = np.exp(beats[beat]), []
    for values, earlier in reversed(trail):
        lengths.append(steps[values[place, beat]])
        place = (place - lengths[-1]) % TWELFTHS
        beat = earlier[place, beat]
    meant = np.cumsum([place, *reversed(lengths)]) * CROTCHET // TWELFTHS
    played = np.r_[np.column_stack([firsts, lasts + 0.5]).ravel(), lasts[-1] + 64 * last_beat]
    return played, np.r_[np.repeat(meant, 2), meant[-1] + 64 * CROTCHET].astype(float)


def likeliest_start(notes: Sequence[tuple[int, int]], bar: int, beat: int) -> int:
    """The delay that puts the longest of some onsets and lengths on downbeats, or at least on half bars."""
    onsets, lengths = np.array(notes).T

    def weight(delay: int) -> float:
        places = (onsets + delay) % bar
        return float(
            np.minimum(lengths, bar) ** 2.0 @ ((places == 0) + 0.6 * (2 * places == bar)) * (1.02 if not delay else 1)
        )

    return max(range(0, bar, beat), key=weight)
