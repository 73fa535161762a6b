"""What a model is made of. The versions differ only in these values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mvs_engine.errors import InputError
from mvs_engine.music import VOICE_NAMES, VOICES
from mvs_engine.music.score import voice_words
from mvs_engine.networks.design import Network
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES, ATTRIBUTES, PRIMITIVES

MEMORIES = ("BOTH+", "BOTH", "LTM+", "LTM", "STM")
COMBINATIONS = ("geometric", "arithmetic")
SCHEMES = ("LS1", "LS2", "LS3")
DOMAINS = ("augmented", "seen", "full", "open")
ORDERINGS = ("static", "dynamic", "set")
LATER_VERSIONS = ("4", "5a", "5b", "5c", "6", "7", "8", "9")
ESCAPES = ("C", "A", "B", "D", "AX")
LEFTOVERS = ("thesis", "idyom")
LONGEST_CONTEXT = 64
"""How far back an unbounded order looks for a context that has had only one continuation."""


@dataclass(frozen=True)
class System:
    """The viewpoints that predict one attribute, and how their predictions are made and combined."""

    viewpoints: tuple[Viewpoint, ...]
    order: int | None = 2
    """None is unbounded: PPM*."""
    memory: str = "BOTH+"
    combine: str = "geometric"
    bias: float = 1.0
    ls: str = "LS1"
    ls_bias: float = 1.0
    escape: str = "C"
    interpolated: bool = False
    exclusion: bool = True
    update_exclusion: bool = False
    leftover: str = "thesis"
    """Whose rule shares out the probability that escapes past order 0."""
    by_mode: bool = True
    """Whether major and minor have counts of their own."""
    ordering: str = "static"
    """Whether contexts are tried as listed, the surest first, or all at once as a PPM set."""
    features: tuple[Viewpoint, ...] = ()
    """With any, the system is log-linear, and its viewpoints only advise."""
    ensemble_bias: float = 1.0
    """Between the networks that predict the attribute, and the viewpoints' mean."""
    stm: "System | None" = None
    """Beside a long-term model, the short-term one may have its own viewpoints, bias, order and kind of PPM."""

    @property
    def sides(self) -> tuple["System", ...]:
        """The system of each memory, long-term first."""
        return (self, self.stm or self) if self.memory.startswith("BOTH") else (self,)

    @property
    def reach(self) -> int:
        orders = [LONGEST_CONTEXT if side.order is None else side.order for side in self.sides]
        return max([*orders, *(len(viewpoint.contexts) for side in self.sides for viewpoint in side.viewpoints)])


@dataclass(frozen=True)
class Stage:
    """One pass over the tune, in which `predicted` voices are added to `given` ones."""

    given: str
    predicted: str
    systems: tuple[tuple[str, System], ...]
    """Each attribute that is predicted, in turn, with its system."""
    attributes: tuple[str, ...] = ATTRIBUTES
    """All three and perhaps more, in the order in which they become known."""
    networks: tuple[Network, ...] = ()

    def system(self, attribute: str) -> System:
        return dict(self.systems)[attribute]

    def with_system(self, attribute: str, system: System) -> "Stage":
        """A network that took the old system's advice must learn again."""
        stale = replace(system, ensemble_bias=0) != replace(dict(self.systems).get(attribute, system), ensemble_bias=0)
        networks = tuple(
            replace(network, weights=())
            if stale and network.advised and attribute in self.outputs(network)
            else network
            for network in self.networks
        )
        return replace(self, systems=tuple((dict(self.systems) | {attribute: system}).items()), networks=networks)

    def outputs(self, network: Network) -> dict[str, list[Viewpoint]]:
        """A network's outputs, by the attribute that completes each."""
        found: dict[str, list[Viewpoint]] = {name: [] for name, _ in self.systems}
        for viewpoint in network.outputs:
            names = [name for name in self.attributes if viewpoint.depends_on(name, self.predicted)]
            if names and names[-1] in found:
                found[names[-1]].append(viewpoint)
        return {name: viewpoints for name, viewpoints in found.items() if viewpoints}

    def viewpoints(self, attribute: str, systems: Iterable[System] = ()) -> list[Viewpoint]:
        """Those that can predict the attribute, from its own system or from all of `systems`."""
        sides = (side for system in systems or [self.system(attribute)] for side in system.sides)
        every = dict.fromkeys(viewpoint for side in sides for viewpoint in side.viewpoints)
        return [viewpoint for viewpoint in every if self.can_predict(viewpoint, attribute)]

    def can_predict(self, viewpoint: Viewpoint, attribute: str) -> bool:
        # A cadence is chosen far from its chord, so nothing of the present one can be summed over.
        settled = attribute != "Cadence" or self.knows(viewpoint, self.attributes[1])
        return settled and viewpoint.predicts(attribute, self.predicted)

    def unknown(self, attribute: str) -> tuple[str, ...]:
        """It, and those that come after it."""
        return self.attributes[self.attributes.index(attribute) :]

    def unknown_bits(self, attribute: str) -> int:
        return sum(1 << ALL_ATTRIBUTES.index(name) for name in self.unknown(attribute))

    def knows(self, viewpoint: Viewpoint, attribute: str) -> bool:
        """Whether the viewpoint can be read on a chord whose `attribute` is about to be chosen."""
        return not any(viewpoint.depends_on(name, self.predicted) for name in self.unknown(attribute))

    def is_feature(self, viewpoint: Viewpoint, attribute: str) -> bool:
        """Whether it can be read once this attribute is chosen, and not before."""
        later = self.unknown(attribute)[1:]
        return viewpoint.depends_on(attribute, self.predicted) and (not later or self.knows(viewpoint, later[0]))

    @property
    def learners(self) -> tuple[Network | str, ...]:
        """All that has weights: its networks, and the attributes whose systems have features."""
        return *self.networks, *(name for name, system in self.systems if system.features)

    def objection(self, viewpoint: Viewpoint) -> str:
        """Why the stage cannot honestly use it, if it cannot."""
        for term in viewpoint.all_terms:
            if VOICES[term.voice] not in self.voices:
                return f"looks at a voice outside its stage, which has {self.voices}"
            if term.needs not in self.given:
                how = "looks ahead at" if term.offset > 0 or PRIMITIVES[term.name].ahead else "is measured from"
                return f"{how} the {VOICE_NAMES[VOICES.index(term.needs)]}, which its stage is not given"
            if PRIMITIVES[term.name].source == "Cadence" and "Cadence" not in self.attributes:
                return "reads the cadence, which its stage does not choose first"
        return ""

    def check(self, viewpoint: Viewpoint) -> None:
        if objection := self.objection(viewpoint):
            raise InputError(f"{viewpoint} {objection}")

    @property
    def voices(self) -> str:
        return "".join(voice for voice in VOICES if voice in self.given + self.predicted)

    @property
    def words(self) -> str:
        return voice_words(self.predicted)


class Task(NamedTuple):
    """One attribute of one stage's voices."""

    predicted: str
    attribute: str

    @property
    def basic(self) -> str:
        """Its attribute, but a harmony or a cadence is part of the choice of pitches."""
        return self.attribute if self.attribute in ATTRIBUTES else "Pitch"

    def __str__(self) -> str:
        return f"{self.predicted} {self.attribute}"


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    stages: tuple[Stage, ...]
    domain: str = "augmented"
    thresholds: Mapping[Task, float] = field(default_factory=dict, hash=False)
    """A choice less likely than this share of the likeliest is never sampled."""
    description: str = ""
    later_version: str = ""
    """Which of versions 4 to 9 it was selected as, if any."""

    @property
    def tasks(self) -> list[Task]:
        return [Task(stage.predicted, attribute) for stage in self.stages for attribute, _ in stage.systems]

    @property
    def melodic(self) -> bool:
        return self.stages[-1].voices == "S"

    @property
    def viewpoints(self) -> list[Viewpoint]:
        """Those of all its systems, features included."""
        sides = (side for task in self.tasks for side in self.system(task).sides)
        return [viewpoint for side in sides for viewpoint in (*side.viewpoints, *side.features)]

    @property
    def networks(self) -> list[Network]:
        return [network for stage in self.stages for network in stage.networks]

    @property
    def trained(self) -> bool:
        """Whether it has weights of its own. Otherwise its networks learn from whichever corpus it is given."""
        return any(network.weights for network in self.networks)

    def with_networks(self, change: Callable[[Stage, Network], Network]) -> "Model":
        stages = (replace(stage, networks=tuple(change(stage, n) for n in stage.networks)) for stage in self.stages)
        return replace(self, stages=tuple(stages))

    def stage_of(self, task: Task) -> Stage:
        return next(stage for stage in self.stages if stage.predicted == task.predicted)

    def system(self, task: Task) -> System:
        return self.stage_of(task).system(task.attribute)

    def with_system(self, task: Task, system: System) -> "Model":
        old = self.stage_of(task)
        new = old.with_system(task.attribute, system)
        return replace(self, stages=tuple(new if stage is old else stage for stage in self.stages))

    @property
    def version(self) -> str:
        """The first of the thesis's versions that allows all its viewpoints, or the kind of model that it is."""
        if any(stage.learners for stage in self.stages):
            return "neural" if self.networks else "blend"
        if self.later_version or any(viewpoint.contexts for viewpoint in self.viewpoints):
            return self.later_version or "9"
        if self.melodic:
            return "0"
        viewpoints = [(stage, v) for stage in self.stages for name, _ in stage.systems for v in stage.viewpoints(name)]
        if all(viewpoint.is_alike_on(stage.voices) for stage, viewpoint in viewpoints):
            return "1" if len(self.stages) == 1 else "2"
        return "3.1" if len(self.stages) == 1 else "3"
