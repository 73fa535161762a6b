"""The choices that a user makes before harmonising."""

from dataclasses import dataclass, field

from mvs_engine.errors import InputError
from mvs_engine.models.spec import Model, Task
from mvs_engine.theory.rules.book import RuleBook

METHODS = ("search", "sample")
TEXTURES = ("style", "plain")
# The published thresholds keep sampling out of trouble. The search has the rules for that, and
# needs the rarer choices: above these, suspensions vanish.
SEARCH_THRESHOLDS = {"Duration": 0.01, "Cont": 0.02, "Pitch": 0.01, "Harmony": 0.01, "Cadence": 0.01}


@dataclass(frozen=True)
class Settings:
    method: str = "search"
    seed: int = 1
    texture: str = "style"
    adventure: float = 0.5
    """From 0, safe, to 1, adventurous. It moves all the thresholds that are not set by name."""
    thresholds: tuple[tuple[str, float], ...] = ()
    """Each is named by an attribute, for every stage, or by a task such as `B Pitch`."""
    book: RuleBook = field(default_factory=RuleBook)

    def __post_init__(self) -> None:
        for value, choices in ((self.method, METHODS), (self.texture, TEXTURES)):
            if value not in choices:
                raise InputError(f"“{value}” is not one of {', '.join(choices)}")
        for name, share in (("adventure", self.adventure), *self.thresholds):
            if not 0 <= share <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {share:g}")
        if self.seed < 0:
            raise InputError(f"the seed must be 0 or more, not {self.seed}")

    def thresholds_for(self, model: Model) -> dict[Task, float]:
        """For each task, the share of the likeliest choice's probability below which a choice is cut."""
        usual = (
            model.thresholds if self.method == "sample" else {t: SEARCH_THRESHOLDS[t.attribute] for t in model.tasks}
        )
        chosen = {task: usual.get(task, 0) ** 3 ** (2 * self.adventure - 1) for task in model.tasks}
        for name, share in self.thresholds:
            tasks = [task for task in chosen if name.lower() in (task.attribute.lower(), str(task).lower())]
            if not tasks:
                raise InputError(f"{model.name} has no threshold “{name}”; it has {', '.join(map(str, chosen))}")
            chosen |= dict.fromkeys(tasks, share)
        return chosen
