"""The kinds of chord that the rules know, and the chord that a set of notes makes."""

from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.jit import inner


class Kind(NamedTuple):
    name: str
    fifths: tuple[int, ...]
    """Root, third, fifth and any seventh, as fifths from the root."""
    symbol: str


# Simplest first: notes that fit several are read as the first.
KINDS = (
    Kind("no chord", (), ""),
    Kind("major", (0, 4, 1), ""),
    Kind("minor", (0, -3, 1), "m"),
    Kind("diminished", (0, -3, -6), "dim"),
    Kind("dominant seventh", (0, 4, 1, -2), "7"),
    Kind("minor seventh", (0, -3, 1, -2), "m7"),
    Kind("major seventh", (0, 4, 1, 5), "maj7"),
    Kind("half-diminished seventh", (0, -3, -6, -2), "m7♭5"),
    Kind("diminished seventh", (0, -3, -6, -9), "dim7"),
)
NO_CHORD, MAJOR, MINOR, DIMINISHED, DOMINANT7, MINOR7, MAJOR7, HALF_DIMINISHED7, DIMINISHED7 = range(len(KINDS))
ROOT, THIRD, FIFTH, SEVENTH = range(4)
STRAY = -1
"""In place of a member of the chord, for a note outside it."""


def _tables() -> tuple[Ints, Ints, Ints]:
    members, spellings = np.full((len(KINDS), 12), STRAY), np.zeros((len(KINDS), 4), int)
    readings = np.zeros(1 << 12, np.int16)
    every = np.arange(len(readings))
    for number, kind in reversed(list(enumerate(KINDS))[1:]):
        semitones = 7 * np.array(kind.fifths) % 12
        members[number, semitones], spellings[number, : len(semitones)] = range(len(semitones)), kind.fifths
        for root in range(12):
            notes = 1 << (root + semitones) % 12
            essential = notes[ROOT] | notes[THIRD]
            readings[(every & ~notes.sum() == 0) & (every & essential == essential)] = number << 4 | root
    return members, spellings, readings


MEMBERS, SPELLINGS, _READINGS = _tables()
_SYMBOLS = np.where(_READINGS, _READINGS, -1)
_SYMBOLS[1 << np.arange(12)] = _SYMBOLS[1 << np.arange(12) | 1 << np.arange(7, 19) % 12] = np.arange(12)


@inner
def read_chord(classes: int) -> tuple[int, int]:
    """The kind and root of the simplest chord that holds these pitch classes and has its root and third."""
    return _READINGS[classes] >> 4, _READINGS[classes] & 15


@inner
def root_symbol(classes: int) -> int:
    """16 times the kind, plus the root. A bare fifth or octave has a root but no kind, and a clash is -1."""
    return int(_SYMBOLS[classes] + 0)


@inner
def is_triad(kind: int) -> bool:
    """Major or minor: a chord that can end a phrase."""
    return kind in (MAJOR, MINOR)


@inner
def is_diminished(kind: int) -> bool:
    return kind in (DIMINISHED, HALF_DIMINISHED7, DIMINISHED7)


@inner
def nearest_spelling(pitch_class: int, centre: float) -> int:
    """The spelling of a pitch class that lies nearest to `centre` on the line of fifths."""
    flattest = int(centre + 1200 - 5.01) - 1200
    return flattest + (7 * pitch_class - flattest) % 12
