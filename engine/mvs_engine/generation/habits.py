"""Keeping to the habits of a style.

The most probable harmonisation is a dull one: it has fewer passing notes, suspensions and sevenths
than any real piece. A fixed bonus for them is knife-edged. So each line of the search runs a debt
for each habit, the number of times that the corpus would have done it so far less the number of
times that the line has, and pays for the square of that. The pull grows until it is answered.
"""

from collections.abc import Callable
from typing import NamedTuple

from mvs_engine.jit import inner
from mvs_engine.theory.chords import DOMINANT7, ROOT
from mvs_engine.theory.rules.declaring import Terms, Test
from mvs_engine.theory.sonority import ALTO, BASS, TENOR, Sonorities, Sonority

MOST_PULL = 6.0
"""In nats: too little to outweigh a threshold, let alone a rule."""


class Habit(NamedTuple):
    stiffness: float
    """The pull, in nats, of each unit of debt."""
    in_plain_texture: bool
    test: Test
    """It returns twice the occasions, plus one if it happened."""


HABITS: list[Habit] = []


def habit(stiffness: float, in_plain_texture: bool = False) -> Callable[[Test], Test]:
    def declare(test: Test) -> Test:
        HABITS.append(Habit(stiffness, in_plain_texture, inner(test)))
        return test

    return declare


@inner
def _per_beat(now: Sonority, happened: bool) -> int:
    return 0 if now.closing else 2 * now.ends_beat + happened


@inner
def _divides_beat(now: Sonority, before: Sonority) -> bool:
    return now.accent == 0 and before.accent > 0


@habit(0.8)
def alto_decoration(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return _per_beat(now, _divides_beat(now, before) and now.step[ALTO] != 0)


@habit(0.8)
def tenor_decoration(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return _per_beat(now, _divides_beat(now, before) and now.step[TENOR] != 0)


@habit(0.8)
def bass_decoration(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return _per_beat(now, _divides_beat(now, before) and now.step[BASS] != 0)


@habit(0.8)
def any_decoration(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    """Without this the voices would take turns, and no beat would be plain."""
    return _per_beat(now, _divides_beat(now, before) and not now.struck & 1)


@habit(2.5)
def suspensions(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return _per_beat(now, now.accent > 0 and now.suspended > 0 and not now.kind)


@habit(0.5)
def bass_on_every_beat(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return _per_beat(now, now.accent > 0 and now.struck >> BASS > 0)


@habit(0.3)
def bass_steps(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return 2 + (0 < abs(now.step[BASS]) <= 2) if now.struck >> BASS and not now.opens else 0


@habit(0.4, in_plain_texture=True)
def sevenths(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return 2 + (now.kind >= DOMINANT7) if now.accent and now.full and not now.closing else 0


@habit(0.3, in_plain_texture=True)
def inversions(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return 2 + (now.member[BASS] != ROOT) if now.accent and now.full and now.kind and not now.closing else 0
