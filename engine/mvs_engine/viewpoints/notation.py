"""Linked viewpoints and their notation: `(Cont*ScaleDegree)S * (ScaleDegree@Tactus)ATB`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from mvs_engine.errors import InputError
from mvs_engine.music import VOICE_NAMES, VOICES
from mvs_engine.viewpoints.chords import NEXT
from mvs_engine.viewpoints.foresight import FORESIGHT
from mvs_engine.viewpoints.primitives import OTHER_VOICES, PRIMITIVES, THREADS
from mvs_engine.words import counted, listed

_GROUP = r"\(([^()]+)\)([SATB]+)"
HINDSIGHT, MOST_CONTEXTS = 8, 16
FORESEEN = tuple(
    name
    for name, primitive in PRIMITIVES.items()
    if name in NEXT
    or (primitive.source == "Pitch" and primitive.by_voice and primitive.origin in ("", "tonic", "previous"))
)
_RANKS = {name: rank for rank, name in enumerate(PRIMITIVES)}


class Term(NamedTuple):
    voice: int
    name: str
    thread: str = ""
    offset: int = 0
    """So many chords before this one, or if positive, so many melody notes after it."""

    def __str__(self) -> str:
        return self.name + f"@{self.thread}" * bool(self.thread) + f"{self.offset:+}" * bool(self.offset)

    def sees(self, voices: str) -> bool:
        """Whether it depends on these voices now. All the voices of a chord share its duration and its harmony."""
        primitive = PRIMITIVES[self.name]
        return not self.offset and (VOICES[self.voice] in voices or primitive.whole or primitive.source == "Duration")

    @property
    def needs(self) -> str:
        """A voice that must be given, because the term looks ahead at it or is measured from it."""
        primitive = PRIMITIVES[self.name]
        return "S" if self.offset > 0 or primitive.ahead else OTHER_VOICES.get(primitive.origin, "")

    @property
    def words(self) -> str:
        when = f"{counted(self.offset, 'note')} ahead" if self.offset > 0 else f"{counted(-self.offset, 'chord')} back"
        return " ".join(filter(None, [PRIMITIVES[self.name].words, THREADS.get(self.thread), when * bool(self.offset)]))


@dataclass(frozen=True)
class Viewpoint:
    terms: tuple[Term, ...]
    contexts: tuple["Viewpoint", ...] = ()
    """Its back-off sequence, the last to be tried first. With none, it backs off through its own past."""

    @classmethod
    def parse(cls, text: str) -> "Viewpoint":
        symbol, *sequence = text.split("|", 1)
        contexts = sequence[0].split(">") if sequence else []
        if len(contexts) > MOST_CONTEXTS:
            raise InputError(f"a back-off sequence may have up to {MOST_CONTEXTS} contexts")
        return cls(cls._link(symbol).terms, tuple(map(cls._link, reversed(contexts))))

    @classmethod
    @lru_cache(maxsize=4096)
    def _link(cls, text: str) -> "Viewpoint":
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
        return cls(tuple(sorted(set(terms), key=lambda term: (term.voice, _RANKS[term.name], *term[2:]))))

    @property
    def all_terms(self) -> tuple[Term, ...]:
        return tuple(term for part in (self, *self.contexts) for term in part.terms)

    def on(self, voice: str) -> tuple[str, ...]:
        """The primitives on one voice."""
        return tuple(str(term) for term in self.terms if VOICES[term.voice] == voice)

    def is_alike_on(self, voices: str) -> bool:
        return len(set(map(self.on, voices))) == 1

    def predicts(self, attribute: str, voices: str) -> bool:
        own = (term for term in self.terms if VOICES[term.voice] in voices and not term.offset)
        return any(PRIMITIVES[term.name].source == attribute.replace("Harmony", "Pitch") for term in own)

    def depends_on(self, attribute: str, voices: str) -> bool:
        """The same, and through the duration or the harmony of any voice."""
        return any(term.sees(voices) and PRIMITIVES[term.name].source == attribute for term in self.terms)

    def _groups(self) -> list[tuple[list[Term], list[int]]]:
        groups: dict[tuple[str, ...], tuple[list[Term], list[int]]] = {}
        for voice in sorted({term.voice for term in self.terms}):
            terms = [term for term in self.terms if term.voice == voice]
            groups.setdefault(tuple(map(str, terms)), (terms, []))[1].append(voice)
        return list(groups.values())

    def __str__(self) -> str:
        groups = self._groups()
        link = " * ".join(f"({'*'.join(map(str, terms))}){''.join(VOICES[v] for v in on)}" for terms, on in groups)
        return " | ".join(filter(None, [link, " > ".join(map(str, reversed(self.contexts)))]))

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
        ) + f", in {counted(len(self.contexts), 'context')}" * bool(self.contexts)


def parse_term(voice: int, text: str) -> Term:
    stem, *steps = re.split(r"(?=[+-]\d{1,2}$)", text.replace("−", "-"))
    (name, threaded, thread), offset = stem.partition("@"), int(steps[0]) if steps else 0
    if name not in PRIMITIVES:
        raise InputError(f"there is no viewpoint “{name}”; there are {', '.join(PRIMITIVES)}")
    if threaded and thread not in THREADS:
        raise InputError(f"“{text}” cannot be threaded at “{thread}”, only at {', '.join(THREADS)}")
    if threaded and (
        PRIMITIVES[name].origin in ("bar", "phrase", "piece", "echo") or PRIMITIVES[name].source == "Count"
    ):
        raise InputError(f"{name} cannot be threaded")
    if not -HINDSIGHT <= offset <= FORESIGHT:
        raise InputError(f"“{text}” must be from {HINDSIGHT} chords back to {FORESIGHT} notes ahead")
    if offset > 0 and (voice or thread or name not in FORESEEN):
        raise InputError(f"“{text}”: only the soprano can be seen ahead, unthreaded, and only its {listed(FORESEEN)}")
    return Term(voice, name, thread, offset)
