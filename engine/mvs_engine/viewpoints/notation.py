"""Linked viewpoints and their notation: `(Cont*ScaleDegree)S * (ScaleDegree@Tactus)ATB`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mvs_engine.errors import InputError
from mvs_engine.music import VOICE_NAMES, VOICES
from mvs_engine.viewpoints.primitives import PRIMITIVES, THREADS

_GROUP = r"\(([^()]+)\)([SATB]+)"
_RANKS = {name: rank for rank, name in enumerate(PRIMITIVES)}


class Term(NamedTuple):
    voice: int
    name: str
    thread: str = ""

    def __str__(self) -> str:
        return f"{self.name}@{self.thread}" if self.thread else self.name

    def sees(self, voices: str) -> bool:
        """Whether it depends on these voices. All the voices of a chord share its duration and its harmony."""
        primitive = PRIMITIVES[self.name]
        return VOICES[self.voice] in voices or primitive.whole or primitive.source == "Duration"

    @property
    def words(self) -> str:
        return f"{PRIMITIVES[self.name].words} {THREADS.get(self.thread, '')}".strip()


@dataclass(frozen=True)
class Viewpoint:
    terms: tuple[Term, ...]

    @classmethod
    def parse(cls, text: str) -> "Viewpoint":
        plain = "".join(text.split()).replace("⊗", "*").replace("⊖", "@")
        if not re.fullmatch(rf"{_GROUP}(\*{_GROUP})*", plain):
            raise InputError(f"“{text}” is not a viewpoint such as (Cont*ScaleDegree)SB")
        terms = [
            parse_term(VOICES.index(voice), name)
            for names, voices in re.findall(_GROUP, plain)
            for voice in voices
            for name in names.split("*")
        ]
        return cls.of(terms)

    @classmethod
    def of(cls, terms: Iterable[Term]) -> "Viewpoint":
        """In one order, so that a link equals the same link written the other way round."""
        return cls(tuple(sorted(set(terms), key=lambda term: (term.voice, _RANKS[term.name], term.thread))))

    def on(self, voice: str) -> tuple[str, ...]:
        """The primitives on one voice."""
        return tuple(str(term) for term in self.terms if VOICES[term.voice] == voice)

    def is_alike_on(self, voices: str) -> bool:
        return len(set(map(self.on, voices))) == 1

    def predicts(self, attribute: str, voices: str) -> bool:
        return any(VOICES[term.voice] in voices and PRIMITIVES[term.name].source == attribute for term in self.terms)

    def _groups(self) -> list[tuple[list[Term], list[int]]]:
        groups: dict[tuple[str, ...], tuple[list[Term], list[int]]] = {}
        for voice in sorted({term.voice for term in self.terms}):
            terms = [term for term in self.terms if term.voice == voice]
            groups.setdefault(tuple(map(str, terms)), (terms, []))[1].append(voice)
        return list(groups.values())

    def __str__(self) -> str:
        groups = self._groups()
        return " * ".join(f"({'*'.join(map(str, terms))}){''.join(VOICES[v] for v in on)}" for terms, on in groups)

    @property
    def printed(self) -> str:
        """As the thesis prints it."""
        return str(self).replace(" * ", "*").replace("*", " ⊗ ").replace("@", " ⊖ ")

    @property
    def words(self) -> str:
        """As a musician would say it."""
        return "; ".join(
            f"{' with '.join(term.words for term in terms)} "
            f"({'all voices' if len(on) == 4 else ', '.join(VOICE_NAMES[voice] for voice in on)})"
            for terms, on in self._groups()
        )


def parse_term(voice: int, text: str) -> Term:
    name, threaded, thread = text.partition("@")
    if name not in PRIMITIVES:
        raise InputError(f"there is no viewpoint “{name}”; there are {', '.join(PRIMITIVES)}")
    if threaded and thread not in THREADS:
        raise InputError(f"“{text}” cannot be threaded at “{thread}”, only at {', '.join(THREADS)}")
    if threaded and (PRIMITIVES[name].origin in ("bar", "phrase", "piece") or PRIMITIVES[name].source == "Count"):
        raise InputError(f"{name} cannot be threaded")
    return Term(voice, name, thread)
