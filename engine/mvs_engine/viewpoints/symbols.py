"""Viewpoint symbols as 64-bit numbers.

Each term adds its value times a random odd number of its own, wrapping round. So a symbol is its
own hash, any number of terms fit, and what the candidates for a chord have in common is summed
once. Two symbols coincide by chance about once in 2**60 pairs.
"""

import hashlib
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner, kernel
from mvs_engine.music import VOICES
from mvs_engine.viewpoints import chords
from mvs_engine.viewpoints.chords import (
    AGE,
    CADENCE,
    CONT,
    DURATION,
    LEVEL,
    MINOR,
    NEXT_PITCH,
    PITCH,
    PREVIOUS,
    STEP,
    THREAD_COUNT,
    TONIC,
    harmony_of,
)
from mvs_engine.viewpoints.notation import Term, Viewpoint
from mvs_engine.viewpoints.primitives import OTHER_VOICES, PRIMITIVES

SOURCE, VOICE, ORIGIN, TEST, PREDICTED, SALT, OFFSET = range(7)
NONE = -1
EVERY_VOICE = 4
UNDEFINED = 0
WILD = 1000
"""The value of a term that looks past either end of the piece, or at a chord on which it is undefined."""

_SOURCES = {
    "Duration": DURATION,
    "Cont": CONT,
    "Pitch": PITCH,
    "Cadence": CADENCE,
    "Onset": chords.ONSET,
    "Count": chords.COUNT,
    "Room": chords.ROOM,
    "Step": STEP,
    "Age": AGE,
    "Key": chords.LOCAL_KEY,
}
_ORIGINS = {
    "": NONE,
    "tactus": chords.TACTUS,
    "tonic": TONIC,
    "previous": chords.PREVIOUS,
    "bar": chords.BAR_FIRST,
    "phrase": chords.PHRASE_FIRST,
    "piece": chords.PIECE_FIRST,
    "echo": chords.ECHO,
} | {name: NONE - 1 - VOICES.index(voice) for name, voice in OTHER_VOICES.items()}
RATIO_BITS = 30
"""A ratio of durations is kept as a whole number, with this many bits after the point."""


class Codes(NamedTuple):
    """A list of viewpoints, compiled."""

    first: Ints
    """Where the terms of each viewpoint start, then those of each context, and where the last one's end."""
    sequences: Ints
    """Where each viewpoint's contexts start in `first`, and where the last one's end."""
    terms: Ints
    shapes: Ints
    """By term, mode and semitones + 128: what a pitch adds to the symbol."""
    salts: Ints
    """By viewpoint and mode. Where major and minor have different symbols, they have counts of their own."""


def compile_viewpoints(viewpoints: Sequence[Viewpoint], predicted: str, tessitura: Floats, by_mode: bool) -> Codes:
    links = [*viewpoints, *(context for viewpoint in viewpoints for context in viewpoint.contexts)]
    terms = [term for link in links for term in link.terms]
    # Saved networks hold symbols, so these must never change, as NumPy's random numbers may.
    salts = np.frombuffer(hashlib.shake_128(b"salts").digest(8 * (len(terms) + 2 * len(viewpoints))), "<i8") | 1
    table, shapes = term_table(terms, predicted), np.zeros((len(terms), 2, 256), np.int64)
    table[:, SALT] = salts[: len(terms)]
    for index, term in enumerate(terms):
        shapes[index] = salts[index] * _shaped(term.name, *tessitura[term.voice])
    first = np.cumsum([0, *(len(link.terms) for link in links)])
    sequences = np.cumsum([len(viewpoints), *(len(viewpoint.contexts) for viewpoint in viewpoints)])
    return Codes(first, sequences, table, shapes, salts[len(terms) :].reshape(-1, 2).take([0, by_mode], axis=1))


@lru_cache(maxsize=1024)
def _shaped(name: str, low: float, high: float) -> Ints:
    """By mode and semitones + 128."""
    semitones, shape = np.arange(-128, 128), PRIMITIVES[name].shape
    return np.array([shape(semitones, minor, (low, high)) if shape else semitones for minor in (False, True)], np.int64)


def term_table(terms: Sequence[Term], predicted: str = "") -> Ints:
    """Without their salts."""
    return np.array([(*_columns(term), term.sees(predicted), 0, term.offset) for term in terms], np.int64).reshape(
        -1, 7
    )


@cache
def _columns(term: Term) -> tuple[int, int, int, int]:
    primitive = PRIMITIVES[term.name]
    source = chords.SETTING[term.name] if primitive.setting else _SOURCES[primitive.source]
    origin, test = _ORIGINS[primitive.origin], chords.SETTING.get(term.thread, NONE)
    if term.thread and origin == chords.PREVIOUS:
        origin = test - chords.THREAD_COUNT
    if term.offset > 0:
        source = chords.NEXT.get(term.name, NEXT_PITCH)
    return source, EVERY_VOICE if primitive.whole else term.voice, origin, test


@inner
def _voice_part(source: int, voice: int, value: int) -> int:
    if source in (PITCH, CADENCE, STEP, AGE):
        return (value >> 8 * voice & 127) - LEVEL * (source == STEP)
    return value >> voice & 1 if source == CONT else value


@inner
def _origin(term: Ints, rows: Ints, now: Ints) -> int:
    if term[ORIGIN] <= NONE:
        return 0 if term[ORIGIN] == NONE else int(now[PITCH] >> 8 * (NONE - 1 - term[ORIGIN]) & 127)
    if term[ORIGIN] <= TONIC:
        return int(now[term[ORIGIN]] + 0)
    source = PITCH if term[SOURCE] == CADENCE else term[SOURCE]
    return _voice_part(source, term[VOICE], rows[now[term[ORIGIN]], source] + 0)


@inner
def _code(codes: Codes, index: int, minor: int, origin: int, whole: int) -> int:
    source, voice, salt = codes.terms[index, SOURCE], codes.terms[index, VOICE], codes.terms[index, SALT]
    if voice == EVERY_VOICE:
        return int(harmony_of(whole, origin) * salt)
    value = _voice_part(source, voice, whole)
    if source in (PITCH, CADENCE):
        return int(codes.shapes[index, minor, value - origin + 128])
    return int(((value << RATIO_BITS) // origin if source == DURATION and origin else value - origin) * salt)


@inner
def _is_defined(term: Ints, now: Ints) -> bool:
    return bool((term[TEST] == NONE or now[term[TEST]] != 0) and (term[ORIGIN] <= TONIC or now[term[ORIGIN]] >= 0))


@inner
def earlier_row(term: Ints, rows: Ints, now: Ints) -> int:
    """The one that a term with a negative offset reads, or -1."""
    back = PREVIOUS if term[TEST] == NONE else term[TEST] - THREAD_COUNT
    row = now[back] + 0
    for _ in range(-1 - term[OFFSET]):
        row = rows[row, back] + 0 if row >= 0 else row
    return int(row)


@inner
def _distant_code(codes: Codes, index: int, rows: Ints, now: Ints) -> int:
    term, minor = codes.terms[index], now[MINOR] + 0
    if term[OFFSET] > 0:
        ahead = now[term[SOURCE]] << 8 | now[PITCH] & 127
        value, before = ahead >> 8 * term[OFFSET] & 127, ahead >> 8 * (term[OFFSET] - 1) & 127
        if value and term[SOURCE] == NEXT_PITCH:
            origin = before if term[ORIGIN] == PREVIOUS else now[TONIC] * (term[ORIGIN] == TONIC)
            return int(codes.shapes[index, minor, value - origin + 128])
        return int((value or WILD) * term[SALT])
    row = earlier_row(term, rows, now) if term[OFFSET] else 0
    then = rows[max(row, 0)] if term[OFFSET] else now
    if row < 0 or not _is_defined(term, then):
        return int(WILD * term[SALT])
    return _code(codes, index, minor, _origin(term, rows, then), then[term[SOURCE]] + 0)


@inner
def context_code(codes: Codes, context: int, rows: Ints, now: Ints) -> int:
    """UNDEFINED if it reaches back before the piece."""
    total = codes.terms[codes.first[context], SALT] * WILD * WILD
    for index in range(codes.first[context], codes.first[context + 1]):
        if codes.terms[index, OFFSET] < 0 and earlier_row(codes.terms[index], rows, now) < 0:
            return UNDEFINED
        total += _distant_code(codes, index, rows, now)
    return int(total)


@inner
def known_part(codes: Codes, viewpoint: int, rows: Ints, now: Ints, unknown: int) -> int:
    """The sum of the terms that are settled, or UNDEFINED. `unknown` has a bit for each attribute that is not."""
    minor = now[MINOR] + 0
    total = codes.salts[viewpoint, minor]
    for index in range(codes.first[viewpoint], codes.first[viewpoint + 1]):
        term = codes.terms[index]
        if term[OFFSET]:
            total += _distant_code(codes, index, rows, now)
        elif not _is_defined(term, now):
            return UNDEFINED
        elif not (term[PREDICTED] and unknown >> min(term[SOURCE], CADENCE + 1) & 1):
            total += _code(codes, index, minor, _origin(term, rows, now), now[term[SOURCE]] + 0)
    return int(total)


@inner
def looks_at(codes: Codes, viewpoint: int, source: int) -> bool:
    """Whether the viewpoint depends on an attribute of a predicted voice."""
    found = False
    for index in range(codes.first[viewpoint], codes.first[viewpoint + 1]):
        found |= codes.terms[index, SOURCE] == source and codes.terms[index, PREDICTED] == 1
    return found


@inner
def add_open_part(codes: Codes, viewpoint: int, rows: Ints, now: Ints, source: int, values: Ints, sums: Ints) -> None:
    """Add to each of `sums` the terms that come from the matching candidate value of one attribute."""
    minor = now[MINOR] + 0
    for index in range(codes.first[viewpoint], codes.first[viewpoint + 1]):
        term = codes.terms[index]
        if term[SOURCE] != source or not term[PREDICTED]:
            continue
        origin = _origin(term, rows, now)
        # The hottest loop of all, so its look-ups are hoisted by hand.
        if source == PITCH and term[VOICE] != EVERY_VOICE:
            shape, shift = codes.shapes[index, minor, 128 - origin :], 8 * term[VOICE]
            for option in range(len(values)):
                sums[option] += shape[values[option] >> shift & 127]
        else:
            for option in range(len(values)):
                sums[option] += _code(codes, index, minor, origin, values[option] + 0)


@kernel
def _fill(codes: Codes, rows: Ints, chords: Ints, symbols: Ints) -> None:
    for chord in range(len(chords)):
        for viewpoint in range(symbols.shape[1]):
            symbols[chord, viewpoint] = known_part(codes, viewpoint, rows, chords[chord], chord * 0)


def symbols_of(codes: Codes, rows: Ints, chords: Ints) -> Ints:
    """By finished chord and viewpoint."""
    symbols = np.empty((len(chords), len(codes.salts)), np.int64)
    _fill(codes, rows, chords, symbols)
    return symbols
