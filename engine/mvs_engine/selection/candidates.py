"""The viewpoints to try in a round: Algorithms 3.2, 3.5 and 3.7, and the test of validity in 3.3."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from mvs_engine.models.spec import Stage
from mvs_engine.music import VOICES
from mvs_engine.selection.plan import Plan
from mvs_engine.viewpoints.notation import Term, Viewpoint, parse_term
from mvs_engine.viewpoints.primitives import GOALS, PRIMITIVES

# VS3 links these whether or not they are ever selected (§5.2 and §6.2).
ALWAYS_LINKED = ("DurRatio", "Interval", "ScaleDegree", "ScaleDegree@FirstInPhrase", "InScale")
ALSO_FOR_PITCH = ("Duration", "Cont")


@dataclass(frozen=True)
class Pool:
    stage: Stage
    attributes: tuple[str, ...]
    plan: Plan
    linking: str
    by_mode: bool

    @property
    def _main_voices(self) -> str:
        return self.stage.voices if self.linking == "alike" else self.stage.predicted

    def basic(self) -> tuple[Viewpoint, ...]:
        names = (name.replace("Cadence", GOALS[-1]) for name in self.attributes)
        return tuple(_linked(Viewpoint(()), name, self._main_voices) for name in names)

    def additional(self) -> tuple[Viewpoint, ...]:
        names = (*ALWAYS_LINKED, *ALSO_FOR_PITCH * (self.attributes == ("Pitch",))) * (self.plan.method == "VS3")
        return tuple(_linked(Viewpoint(()), name, self._main_voices) for name in names if name in self.plan.primitives)

    def candidates(self, system: Sequence[Viewpoint], stems: Iterable[Viewpoint]) -> list[Viewpoint]:
        """Every primitive, and every link of one to a stem. Of those that amount to the same, only the simplest."""
        found = dict[frozenset[Term], Viewpoint | None].fromkeys(map(self._essence, system))
        grown = (viewpoint for stem in (Viewpoint(()), *stems) for viewpoint in self._grown(stem))
        for viewpoint in sorted(grown, key=lambda viewpoint: len(viewpoint.terms)):
            if any(self.stage.can_predict(viewpoint, name) for name in self.attributes) and not self.stage.objection(
                viewpoint
            ):
                found.setdefault(self._essence(viewpoint), viewpoint)
        return [viewpoint for viewpoint in found.values() if viewpoint]

    def _grown(self, stem: Viewpoint) -> Iterator[Viewpoint]:
        places = [self._main_voices]
        if stem.terms and self.linking != "alike":
            places += self.stage.voices if self.linking == "free" else self.stage.given
        for voices in places:
            if all(len(stem.on(voice)) < self.plan.links for voice in voices):
                yield from (_linked(stem, name, voices) for name in self.plan.primitives)

    def _essence(self, viewpoint: Viewpoint) -> frozenset[Term]:
        """Most primitives are the same on every voice, and some tell nothing that is not known already."""
        idle = ["Mode"] * self.by_mode + ["Cont"] * (len(self.stage.voices) == 1)
        return frozenset(
            term if PRIMITIVES[term.name].by_voice else term._replace(voice=0)
            for term in viewpoint.terms
            if term.name not in idle
        )


def _linked(stem: Viewpoint, primitive: str, voices: str) -> Viewpoint:
    """Only the melody can be seen ahead, whichever voices are asked for."""
    term = parse_term(0, primitive)
    return Viewpoint.of(
        [*stem.terms, *(term._replace(voice=VOICES.index(voice) * (term.offset < 1)) for voice in voices)]
    )
