"""The shapes of context that each of versions 4 to 9 allows (Whorley 2013, §10.3), and the steps between them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from mvs_engine.errors import InputError
from mvs_engine.models.spec import Stage
from mvs_engine.music import VOICES
from mvs_engine.viewpoints.notation import FORESEEN, MOST_CONTEXTS, Term, Viewpoint, parse_term
from mvs_engine.viewpoints.primitives import PRIMITIVES

Terms = frozenset[Term]
LINKS = {"4": 1, "5b": 1, "5c": -1}
"""How far from the chord that is predicted these versions read the melody."""
NEXT_NOTE = Term(0, "ScaleDegree")
"""The future of a viewpoint that does not see the melody."""
# What version 9 tries in a context, besides the viewpoint's own primitives.
GRAINS = ("ScaleDegree", "Interval", "Cont", "Pitch", "Duration", "Harmony", "Metre", "PositionInBar", "Phrase", "Room")
AHEAD = ("ToCadence", "CadenceDegree", "Goal", "ToGoal")


@dataclass(frozen=True)
class Shaper:
    version: str
    stage: Stage
    attributes: tuple[str, ...]
    order: int
    """That of a viewpoint which has no sequence of its own."""
    primitives: tuple[str, ...]

    def fitted(self, viewpoint: Viewpoint) -> Viewpoint:
        """A viewpoint of an earlier version, as this one would first have it."""
        if viewpoint.contexts or self.version[0] not in "45":
            return viewpoint
        step = LINKS.get(self.version, 0) * ("S" in self.stage.given)
        linked = Viewpoint.of(t._replace(offset=step) if _is_melodic(t, step) else t for t in viewpoint.terms)
        sequence: list[Terms] = []
        for _ in range(self.order + 1 if self.version != "4" else 0):
            sequence.append(self._alternate(linked, sequence))
        return self._made(linked.terms, sequence) or linked

    def steps(self, viewpoint: Viewpoint) -> list[Viewpoint]:
        """All that differ from it by one change."""
        sequence = [frozenset(context.terms) for context in viewpoint.contexts]
        for _ in range(0 if sequence else self.order):
            sequence.append(_earlier(viewpoint, _head(sequence), viewpoint.terms))
        made = (self._made(*step) for step in self._steps(viewpoint, sequence))
        return [other for other in dict.fromkeys(made) if other and other != viewpoint]

    def _steps(self, viewpoint: Viewpoint, sequence: list[Terms]) -> Iterator[tuple[Iterable[Term], list[Terms]]]:
        level, terms = int(self.version[0]), viewpoint.terms
        if level == 4:
            return
        yield terms, sequence[:-1]
        if level == 5:
            yield terms, [*sequence, self._alternate(viewpoint, sequence)]
            return
        for kept in {max(len(sequence) - back, 0) for back in range(3)}:
            lower, rivals = sequence[:kept], list(self._grown(viewpoint, _head(sequence[:kept])))
            yield from ((terms, [*lower, context]) for context in rivals)
            if level > 6 and kept == len(sequence) - 1:
                # Algorithm 10.1: two shapes of one order, either way round.
                yield from ((terms, [*lower, *[sequence[-1], other][::way]]) for other, way in product(rivals, (1, -1)))
        if level < 8:
            return
        yield from ((terms, sequence[:gone] + sequence[gone + 1 :]) for gone in range(len(sequence)))
        for group in self._groups(terms):
            # What is known of the present chord need not be in the symbol: as context, it can be backed off from.
            known = frozenset(
                term for term in group if all(self.stage.knows(Viewpoint((term,)), a) for a in self.attributes)
            )
            yield set(terms) - known, [known, *(context | known for context in sequence)]
        for context in self._grown(viewpoint, frozenset()):
            yield terms, [context, *(longer | context for longer in sequence)]
            if level == 9 and all(term.offset >= 0 for term in context):
                yield {*terms, *context}, sequence
        for group in self._groups(frozenset().union(*sequence)):
            for offset in {term.offset for term in group}:
                yield terms, [context - {term for term in group if term.offset == offset} for context in sequence]

    def _groups(self, terms: Iterable[Term]) -> list[list[Term]]:
        """Those that are added or removed together: each voice's, or in version 9 each alone."""
        if self.version == "9":
            return [[term] for term in sorted(terms)]
        return [own for voice in range(4) if (own := [term for term in terms if term.voice == voice])]

    def _grown(self, viewpoint: Viewpoint, context: Terms) -> Iterator[Terms]:
        if self.version in ("6", "7"):
            yield from (
                _earlier(viewpoint, context, viewpoint.terms),
                _later(viewpoint, context, _melody_of(viewpoint)),
            )
            return
        voices = [VOICES.index(voice) for voice in self.stage.voices]
        stems = [*viewpoint.terms, *(Term(voice, "ScaleDegree") for voice in voices if not viewpoint.on(VOICES[voice]))]
        if self.version == "9":
            names = [name for name in (*GRAINS, *AHEAD) if name in self.primitives]
            stems += [Term(voice, name) for name in names for voice in (voices if PRIMITIVES[name].by_voice else [0])]
        for group in self._groups(set(stems)):
            yield from (_earlier(viewpoint, context, group), _later(viewpoint, context, group))
            yield context | {term._replace(offset=0) for term in group} - set(viewpoint.terms)

    def _alternate(self, viewpoint: Viewpoint, sequence: Sequence[Terms]) -> Terms:
        """Version 5 adds past and future in turn."""
        if len(sequence) % 2 and "S" in self.stage.given:
            return _later(viewpoint, sequence[-1], _melody_of(viewpoint))
        return _earlier(viewpoint, _head(sequence), viewpoint.terms)

    def _made(self, terms: Iterable[Term], sequence: Sequence[Terms]) -> Viewpoint | None:
        """None if the stage could not use it."""
        contexts = tuple(map(Viewpoint.of, filter(None, dict.fromkeys(sequence))))
        made = Viewpoint(Viewpoint.of(terms).terms, contexts)
        try:
            for term in set(made.all_terms):
                parse_term(term.voice, str(term))
        except InputError:
            return None
        predicted = [name for name in self.attributes if self.stage.can_predict(made, name)]
        honest = all(self.stage.knows(context, name) for context in contexts for name in predicted)
        return (
            made
            if predicted and honest and 0 < len(contexts) <= MOST_CONTEXTS and not self.stage.objection(made)
            else None
        )


def _head(sequence: Sequence[Terms]) -> Terms:
    return sequence[-1] if sequence else frozenset()


def _is_melodic(term: Term, step: int = 1) -> bool:
    """Whether it is the melody's own, and could be read so many notes away."""
    own = not term.voice and not term.offset and PRIMITIVES[term.name].source != "Duration"
    return own and (step < 1 or (term.name in FORESEEN and not term.thread))


def _melody_of(viewpoint: Viewpoint) -> list[Term]:
    return [term for term in viewpoint.terms if _is_melodic(term._replace(offset=0))] or [NEXT_NOTE]


def _offsets(viewpoint: Viewpoint, context: Terms, stem: Term) -> list[int]:
    return [term.offset for term in (*viewpoint.terms, *context) if term[:3] == stem[:3]] or [0]


def _earlier(viewpoint: Viewpoint, context: Terms, stems: Iterable[Term]) -> Terms:
    return context | {stem._replace(offset=min(_offsets(viewpoint, context, stem)) - 1) for stem in stems}


def _later(viewpoint: Viewpoint, context: Terms, stems: Iterable[Term]) -> Terms:
    seen = (stem for stem in stems if not stem.voice and stem.name in FORESEEN and not stem.thread)
    return context | {stem._replace(offset=max(_offsets(viewpoint, context, stem)) + 1) for stem in seen}
