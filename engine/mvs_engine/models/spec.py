"""What a model is made of. Versions 0 to 3 differ only in these values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mvs_engine.music import VOICE_NAMES, VOICES
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.words import listed

MEMORIES = ("LTM", "LTM+", "STM", "BOTH", "BOTH+")
COMBINATIONS = ("geometric", "arithmetic")
SCHEMES = ("LS1", "LS2", "LS3")
DOMAINS = ("augmented", "seen")


@dataclass(frozen=True)
class System:
    """The viewpoints that predict one attribute, and how their predictions are combined."""

    viewpoints: tuple[Viewpoint, ...]
    order: int = 2
    memory: str = "BOTH+"
    combine: str = "geometric"
    bias: float = 1.0
    ls: str = "LS1"
    ls_bias: float = 1.0


@dataclass(frozen=True)
class Stage:
    """One pass over the tune, in which `predicted` voices are added to `given` ones."""

    given: str
    predicted: str
    systems: tuple[tuple[str, System], ...]
    """Each attribute with its system."""

    def viewpoints(self, attribute: str) -> list[Viewpoint]:
        """Those of the attribute's system that can predict it."""
        return [v for v in dict(self.systems)[attribute].viewpoints if v.predicts(attribute, self.predicted)]

    @property
    def voices(self) -> str:
        return "".join(voice for voice in VOICES if voice in self.given + self.predicted)

    @property
    def words(self) -> str:
        return listed([VOICE_NAMES[VOICES.index(voice)] for voice in self.predicted])


class Task(NamedTuple):
    """One attribute of one stage's voices."""

    predicted: str
    attribute: str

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

    @property
    def tasks(self) -> list[Task]:
        return [Task(stage.predicted, attribute) for stage in self.stages for attribute, _ in stage.systems]
