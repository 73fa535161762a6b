"""The choices that a user makes before a selection."""

from dataclasses import dataclass

from mvs_engine.errors import InputError
from mvs_engine.models.spec import LATER_VERSIONS, Model, Task
from mvs_engine.viewpoints.notation import parse_term
from mvs_engine.viewpoints.primitives import THESIS_PRIMITIVES

METHODS = ("VS1", "VS2", "VS3")
TUNINGS = ("after", "during", "never", "only")
LINKINGS = ("alike", "across", "free")


@dataclass(frozen=True)
class Plan:
    method: str = "VS3"
    """Links grow from the system's viewpoints (VS1), from all that were ever in it (VS2), and from some more (VS3)."""
    tasks: tuple[str, ...] = ()
    """Attributes, or tasks such as `B Pitch`. With none, all the model's."""
    together: bool = False
    """Whether a stage's attributes share one system."""
    primitives: tuple[str, ...] = THESIS_PRIMITIVES
    linking: str = ""
    """`alike` on all voices, `across` voices as in version 3, or `free` on each. By default, as the model's version."""
    links: int = 2
    """The most primitives on one voice."""
    branches: int = 1
    short_term: bool = False
    """Select a short-term system to go with the long-term one that the model has."""
    keep: bool = False
    """Start from the model's viewpoints, and not from the basic ones."""
    halt: float = 0.0015
    """Stop after a round that gains no more than this, in bits a prediction."""
    margin: float | None = None
    """A viewpoint that costs more than this is not tried again. By default, the thesis's."""
    tuning: str = "after"
    """When orders and biases are optimised."""
    exhaustive: bool = False
    """Try every candidate on every piece in every round, however large the corpus."""
    folds: int = 10
    split: str = "tune"
    version: str = ""
    """One of 4 to 9, by default the model's: start from its viewpoints, and shape their contexts as that allows."""

    def __post_init__(self) -> None:
        for value, choices in (
            (self.method, METHODS),
            (self.tuning, TUNINGS),
            (self.linking or "free", LINKINGS),
            (self.version or "9", LATER_VERSIONS),
        ):
            if value not in choices:
                raise InputError(f"“{value}” is not one of {', '.join(choices)}")
        limits = {"links": (1, 3), "branches": (1, 10), "halt": (0, 10), "margin": (0, 10)}
        for name, (least, most) in limits.items():
            if not least <= (getattr(self, name) or 0) <= most:
                raise InputError(f"{name} must be from {least} to {most}")
        for primitive in self.primitives:
            parse_term(0, primitive)

    def groups(self, model: Model) -> list[tuple[Task, ...]]:
        """The tasks that share each system to be selected."""
        if model.networks:
            raise InputError(f"{model.name} has networks, which are trained: select viewpoints on a model without")
        names = {task: (task.attribute.lower(), str(task).lower()) for task in model.tasks}
        for name in self.tasks:
            if not any(name.lower() in own for own in names.values()):
                raise InputError(f"{model.name} has no task “{name}”; it has {', '.join(map(str, model.tasks))}")
        wanted = [task for task in names if not self.tasks or any(name.lower() in names[task] for name in self.tasks)]
        if self.short_term and any(len((s := model.system(task)).sides) == 1 or s.ls != "LS1" for task in wanted):
            raise InputError("a separate short-term system needs BOTH or BOTH+, combined by LS1")
        learnt = any(model.system(task).features for task in wanted)
        if (learnt or self.version_for(model)) and (self.together or self.short_term or self.branches > 1):
            raise InputError("versions 4 to 9 and blend are selected a task at a time, whole, and without branches")
        if self.version and (
            learnt or any(model.system(t).order is None or model.system(t).update_exclusion for t in wanted)
        ):
            raise InputError(f"version {self.version} needs PPM systems of bounded order, without update exclusion")
        if not self.together:
            return [(task,) for task in wanted]
        stages = dict.fromkeys(task.predicted for task in wanted)
        return [tuple(task for task in wanted if task.predicted == predicted) for predicted in stages]

    def linking_for(self, model: Model) -> str:
        return self.linking or ("alike" if model.version in ("0", "1", "2") and not self.version else "across")

    def version_for(self, model: Model) -> str:
        return self.version or model.later_version
