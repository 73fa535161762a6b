"""Which rules are in force."""

from dataclasses import dataclass

import numpy as np

from mvs_engine.errors import InputError
from mvs_engine.theory.rules import PROFILES, RULES, Rule
from mvs_engine.theory.rules.declaring import Terms

Ranges = tuple[tuple[int, int], ...]
ANY = (0, 127)
RANGES: dict[str, Ranges] = {"bach": (ANY, (53, 74), (48, 69), (36, 64)), "strict": (ANY, (55, 74), (48, 67), (40, 62))}
"""The melody is taken as given, so by default it has no range to keep to."""


@dataclass(frozen=True)
class RuleBook:
    profile: str = "bach"
    on: frozenset[str] = frozenset()
    """Rules added to the profile's, by name."""
    off: frozenset[str] = frozenset()
    ranges: Ranges = ()
    """Each voice's lowest and highest MIDI pitch, in place of the profile's."""

    def __post_init__(self) -> None:
        names = [rule.name for rule in RULES]
        if self.profile not in PROFILES:
            raise InputError(f"there is no profile “{self.profile}”; there are {', '.join(PROFILES)}")
        if unknown := (self.on | self.off) - set(names):
            raise InputError(f"there is no rule “{min(unknown)}”; there are {', '.join(names)}")

    def applies(self, rule: Rule) -> bool:
        return rule.name not in self.off and (rule.name in self.on or self.profile in rule.profiles)

    @property
    def terms(self) -> Terms:
        return Terms(self.profile == "bach", np.array(self.ranges or RANGES[self.profile]))
