"""How a rule is declared, and how many are made into one function for a kernel to call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from mvs_engine.arrays import Ints
from mvs_engine.jit import inner
from mvs_engine.theory.sonority import Sonorities, Sonority


class Terms(NamedTuple):
    """What a profile tells the rules."""

    lenient: bool
    """Whether Bach's own liberties are allowed."""
    ranges: Ints


Test = Callable[[Sonority, Sonority, Sonorities, Terms], int]
"""Given a slice, the one before and the whole past, it returns what `found` gives, or 0."""
Tests = Callable[[Sonority, Sonority, Sonorities, Terms, Ints], None]


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    sentence: str
    """`{voices}` stands for their names, and `{notes}` for the notes in question."""
    test: Test
    profiles: tuple[str, ...]
    blames_start: bool
    """Whether the fault is placed at its first chord, though only a later one reveals it."""

    @property
    def words(self) -> str:
        """Its title within a sentence. A numeral keeps its capital."""
        return self.title[0].lower() + self.title[1:] if self.title[1].islower() else self.title


RULES: list[Rule] = []
PROFILES = {"bach": "Bach chorale", "strict": "Strict common practice"}


def rule(title: str, sentence: str, only: str = "", blames_start: bool = False) -> Callable[[Test], Test]:
    """Declare a rule, for both profiles or `only` one. It is named after its function."""

    def declare(test: Test) -> Test:
        profiles = (only,) if only else tuple(PROFILES)
        RULES.append(Rule(test.__name__.replace("_", "-"), title, sentence, inner(test), profiles, blames_start))
        return test

    return declare


@inner
def found(voices: int, since: Sonority) -> int:
    """A fault in these voices, if there are any, from that slice to the present one."""
    return since.index << 4 | voices if voices else 0


def all_of(tests: Sequence[Test]) -> Tests:
    """One function that writes each test's result into an array.

    Numba cannot loop over functions, and nested closures take twice as long to compile, so the
    calls are written out.
    """
    scope: dict[str, Any] = {f"test{number}": test for number, test in enumerate(tests)}
    calls = "; ".join(f"results[{n}] = test{n}(now, before, past, terms)" for n in range(len(tests)))
    exec(f"def all_tests(now, before, past, terms, results): {calls}", scope)
    return cast(Tests, inner(scope["all_tests"]))
