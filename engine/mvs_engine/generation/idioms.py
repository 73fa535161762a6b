"""Keeping to what the style has been heard to do.

A viewpoint model hardly knows a chord as a chord, and will now and then rate highly a progression
that the corpus never makes. These tests each give a slice a code, and a code that is rare in the
corpus costs more the rarer it is. Common ones are all free, so among them the model decides.
"""

from collections.abc import Callable
from typing import NamedTuple

from mvs_engine.generation.taste import degree, last_chord
from mvs_engine.jit import inner
from mvs_engine.theory.rules.declaring import Terms, Test
from mvs_engine.theory.sonority import BASS, SOPRANO, Sonorities, Sonority

CODES = 1 << 18


class Idiom(NamedTuple):
    weight: float
    common: float
    """The share of all occasions from which a code is free."""
    reason: str
    test: Test
    """It returns a code, or 0 where it has nothing to say."""


IDIOMS: list[Idiom] = []


def idiom(weight: float, common: float, reason: str) -> Callable[[Test], Test]:
    def declare(test: Test) -> Test:
        IDIOMS.append(Idiom(weight, common, reason, inner(test)))
        return test

    return declare


@inner
def _code(now: Sonority, first: int, second: int) -> int:
    return 1 + ((first * 7919 + second) * 2 + now.minor) * 40503 % (CODES - 5)


@inner
def _chord(now: Sonority) -> int:
    return (12 * now.kind + degree(now, now.root + 0)) * 4 + now.member[BASS] if now.kind else 0


@idiom(1.2, 5e-4, "the corpus hardly ever has this chord here")
def sonority(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    degrees = (now.classes | now.classes << 12) >> 7 * now.tonic % 12 & 4095
    place = 2 if now.opens else now.accent > 0 and now.ends_beat > 0
    return _code(now, 12 * place + degree(now, now.pitch[BASS] + 0), degrees) if now.full and now.accent else 0


@idiom(1.2, 6e-4, "the corpus hardly ever makes this progression")
def progression(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first = past[before.harmony]
    changes = now.harmony == now.index and not now.opens and first.kind and _chord(first) != _chord(now)
    return _code(now, _chord(first), _chord(now)) if changes else 0


@idiom(0.8, 5e-4, "the corpus hardly ever has these chords on successive beats")
def beat_to_beat(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first = past[before.beat]
    return _code(now, _chord(first), _chord(now)) if now.accent and now.full and not now.opens else 0


@idiom(2.0, 5e-3, "the corpus hardly ever ends a phrase in this way")
def close(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    ending = 12 * _chord(now) + degree(now, now.pitch[SOPRANO] + 0)
    return _code(now, _chord(past[before.harmony]), ending) if last_chord(now) and not now.opens else 0
