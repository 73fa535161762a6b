"""The key that each chord is heard in: the likeliest path through the 24 keys."""

from collections.abc import Sequence

import numpy as np

from mvs_engine.music import Key
from mvs_engine.music.pitch import spell
from mvs_engine.theory.chords import DOMINANT7, KINDS, MAJOR, is_diminished, is_triad
from mvs_engine.theory.segmenting import Segment
from mvs_engine.theory.sonority import Sonorities

# Rough shares, in per cent, of each kind of chord on each semitone of a major key and of a minor one.
SHARES: tuple[dict[str, dict[int, float]], ...] = (
    {
        "major": {0: 32, 7: 18, 5: 11, 2: 0.5, 4: 0.2, 9: 0.1, 10: 0.15},
        "minor": {9: 8, 2: 4, 4: 1.5, 7: 0.1},
        "diminished": {11: 3.5, 6: 0.3, 8: 0.15, 1: 0.1, 4: 0.1},
        "dominant seventh": {7: 10, 2: 0.7, 0: 0.4, 4: 0.2, 9: 0.15},
        "minor seventh": {2: 4, 9: 0.7, 4: 0.2},
        "major seventh": {5: 0.7, 0: 0.2},
        "half-diminished seventh": {11: 0.4, 6: 0.15},
        "diminished seventh": {11: 0.1, 6: 0.1, 8: 0.1, 1: 0.05},
    },
    {
        "major": {7: 20, 8: 4, 3: 1.5, 10: 1.2, 5: 1.5, 0: 1.5, 1: 0.1, 2: 0.1},
        "minor": {0: 32, 5: 8, 7: 1.5, 2: 0.3},
        "diminished": {11: 3.5, 2: 1.8, 9: 0.3, 6: 0.1, 4: 0.1},
        "dominant seventh": {7: 9, 5: 0.7, 10: 0.3, 0: 0.3, 2: 0.3},
        "minor seventh": {5: 1, 0: 0.3, 2: 0.3},
        "major seventh": {8: 0.3, 3: 0.1},
        "half-diminished seventh": {2: 4.5, 9: 0.2},
        "diminished seventh": {11: 2, 6: 0.4, 4: 0.1},
    },
)
UNHEARD_OF = 0.02
# In nats. A change of key is dear, so that one applied dominant is labelled as such.
COSTS = {"change": 5.0, "change between phrases": 3.5, "remote": 1.5, "away": 0.05, "ends away": 2.5, "cadence": 4.0}

_MINOR, _TONICS = np.divmod(np.arange(24), 12)
_LOGS = np.log([[[mode.get(k.name, {}).get(d, UNHEARD_OF) for d in range(12)] for k in KINDS] for mode in SHARES])
_SIGNATURES = 7 * (_TONICS + 3 * _MINOR) % 12
_REMOTENESS = np.maximum(abs((_SIGNATURES[:, None] - _SIGNATURES + 6) % 12 - 6) - 1, 0)


def find_local_keys(segments: Sequence[Segment], read: Sonorities) -> list[Key]:
    totals, pointers = np.zeros(24), []
    for index, segment in enumerate(segments):
        now, before = read[segment.first], segments[max(index - 1, 0)]
        home = 12 * now["minor"] + 7 * now["tonic"] % 12
        away = np.arange(24) != home
        change = COSTS["change between phrases" if now["opens"] else "change"] + COSTS["remote"] * _REMOTENESS
        paths = totals - change * ~np.eye(24, dtype=bool)
        pointers.append(paths.argmax(axis=1))
        degrees = (segment.root - _TONICS) % 12
        fit = _LOGS[_MINOR, segment.kind, degrees]
        if KINDS[segment.kind].name == "diminished seventh":
            fit = np.max([_LOGS[_MINOR, segment.kind, (degrees + turn) % 12] for turn in (0, 3, 6, 9)], axis=0)
        if read[segment.stop - 1]["closing"] and is_triad(segment.kind):
            rise = (segment.root - before.root) % 12
            perfect = rise == 5 if before.kind in (MAJOR, DOMINANT7) else rise == 1 and is_diminished(before.kind)
            # A major chord may end a phrase in a minor key.
            fit = np.where(
                degrees == 0, np.maximum(fit, 2.5 * (segment.kind == MAJOR)) + perfect * COSTS["cadence"], fit
            )
        ends = index in (0, len(segments) - 1)
        totals = paths.max(axis=1) + fit - away * COSTS["ends away" if ends else "away"]
    keys, state = [], int(totals.argmax())
    for segment, pointer in zip(reversed(segments), reversed(pointers), strict=True):
        now = read[segment.first]
        centre = int(now["tonic"] - 3 * now["minor"] + 3 * _MINOR[state])
        keys.append(Key(spell(int(_TONICS[state]), centre - 6), "minor" if _MINOR[state] else "major"))
        state = int(pointer[state])
    return keys[::-1]
