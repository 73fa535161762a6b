"""What a model is made of. Versions 0 to 3 differ only in these values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mvs_engine.errors import InputError
from mvs_engine.music import VOICE_NAMES, VOICES
from mvs_engine.viewpoints.notation import Viewpoint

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

    @property
    def voices(self) -> str:
        return "".join(voice for voice in VOICES if voice in self.given + self.predicted)

    @property
    def words(self) -> str:
        names = [VOICE_NAMES[VOICES.index(voice)] for voice in self.predicted]
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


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
    """A choice less likely than this share of the likeliest is never generated."""
    description: str = ""

    @property
    def tasks(self) -> list[Task]:
        return [Task(stage.predicted, attribute) for stage in self.stages for attribute, _ in stage.systems]

    def with_thresholds(self, thresholds: Mapping[str, float]) -> "Model":
        """Each is named by an attribute, for every stage, or by a task such as `B Pitch`."""
        changed = dict(self.thresholds)
        for name, value in thresholds.items():
            tasks = [task for task in self.tasks if name.lower() in (task.attribute.lower(), str(task).lower())]
            if not tasks:
                raise InputError(f"{self.name} has no threshold “{name}”; it has {', '.join(map(str, self.tasks))}")
            if not 0 <= value <= 1:
                raise InputError(f"the threshold for {name} must be from 0 to 1, not {value:g}")
            changed |= dict.fromkeys(tasks, value)
        return replace(self, thresholds=changed)
