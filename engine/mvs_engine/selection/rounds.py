"""One round of additions and deletions: Algorithms 3.1, 3.3, 3.4 and 3.6, with the branching of §10.2.5."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from mvs_engine.models.files import MAX_VIEWPOINTS
from mvs_engine.models.spec import System
from mvs_engine.selection.candidates import Pool
from mvs_engine.selection.trials import Trials
from mvs_engine.viewpoints.notation import Viewpoint

# The rejection margin is the smaller of the first number, and the second times the last round's gain.
MARGINS = {"alike": (0.04, 1.7), "across": (0.01, 0.4), "free": (0.01, 0.4)}
RETRIED = 40
"""When screening, only so many of the candidates of earlier rounds are tried again: those that did best."""


class Branch(NamedTuple):
    viewpoints: tuple[Viewpoint, ...]
    bits: float
    stems: tuple[Viewpoint, ...]
    """What links are grown from."""


@dataclass
class Search:
    """All that one round hands to the next."""

    branches: list[Branch]
    """Best first."""
    number: int = 0
    delta: float = 1000.0
    gains: dict[Viewpoint, float] = field(default_factory=dict)
    rejected: set[Viewpoint] = field(default_factory=set)


def holding(system: System, viewpoints: tuple[Viewpoint, ...], short_term: bool) -> System:
    if short_term:
        return replace(system, stm=replace(system.stm or system, viewpoints=viewpoints))
    return replace(system, viewpoints=viewpoints)


def play_round(search: Search, system: System, pool: Pool, trials: Trials, report: Callable[[float], object]) -> int:
    """Move the search on, with the order and biases of `system`. Returns how many systems were tried."""
    plan, tried = pool.plan, 0
    make = partial(holding, system, short_term=plan.short_term)
    most, factor = MARGINS[pool.linking]
    margin = min(most, factor * search.delta) if plan.margin is None else plan.margin
    grown: dict[frozenset[Viewpoint], Branch] = {}
    gains: dict[Viewpoint, float] = {}

    def part(number: int, start: float, size: float) -> Callable[[float], object]:
        return lambda share: report(start + size * (number + share) / plan.branches)

    for number, branch in enumerate(search.branches):
        candidates = _worth_trying(search, branch, pool, trials.screens)
        rivals = [make((*branch.viewpoints, candidate)) for candidate in candidates]
        result = trials.race(make(branch.viewpoints), rivals, search.number, part(number, 0, 0.8), plan.branches)
        tried += len(rivals)
        gains |= {v: max(gain, gains.get(v, gain)) for v, gain in zip(candidates, result.gains.tolist(), strict=True)}
        grown.setdefault(frozenset(branch.viewpoints), branch._replace(bits=result.bits))
        for best in (rival for rival in result.ranking()[: plan.branches] if result.gains[rival] > 0):
            viewpoints, stems = (*branch.viewpoints, candidates[best]), (*branch.stems, candidates[best])
            grown.setdefault(frozenset(viewpoints), Branch(viewpoints, result.bits - float(result.gains[best]), stems))
    before, branches = grown[frozenset(search.branches[0].viewpoints)].bits, []
    for number, branch in enumerate(sorted(grown.values(), key=lambda branch: branch.bits)[: plan.branches]):
        whole, own = trials.coverage(branch.viewpoints), branch.viewpoints
        fewer = [rest for gone in range(len(own)) if trials.coverage(rest := own[:gone] + own[gone + 1 :]) == whole]
        result = trials.race(make(own), list(map(make, fewer)), search.number, part(number, 0.8, 0.2))
        tried += len(fewer)
        # The first deletion that helps ends the round.
        if helpful := sorted(rival for rival in result.ranking() if result.gains[rival] >= 0):
            branch = branch._replace(viewpoints=fewer[helpful[0]], bits=result.bits - float(result.gains[helpful[0]]))
        branches.append(branch)
    search.branches = sorted(branches, key=lambda branch: branch.bits)
    search.number, search.delta = search.number + 1, before - search.branches[0].bits
    search.gains |= gains
    search.rejected |= {viewpoint for viewpoint, gain in gains.items() if -gain > margin}
    return tried


def _worth_trying(search: Search, branch: Branch, pool: Pool, screens: bool) -> list[Viewpoint]:
    if len(branch.viewpoints) >= MAX_VIEWPOINTS:
        return []
    stems = branch.viewpoints if pool.plan.method == "VS1" else branch.stems
    candidates = [v for v in pool.candidates(branch.viewpoints, stems) if v not in search.rejected]
    known = sorted((v for v in candidates if v in search.gains), key=lambda v: -search.gains[v])
    rested = set(known[RETRIED:] if screens else ())
    return [viewpoint for viewpoint in candidates if viewpoint not in rested]
