"""A round of selection for versions 4 to 9: reshape, add and delete viewpoints, many at a time.

The thesis would optimise each sequence afresh for every candidate, and says that this is impractical (§10.3.3). So all
single changes race together, and then as many of the best as help are made at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from mvs_engine.models.spec import System
from mvs_engine.selection.candidates import Pool
from mvs_engine.selection.rounds import Branch, Search
from mvs_engine.selection.shapes import Shaper
from mvs_engine.selection.trials import Trials
from mvs_engine.viewpoints.notation import Viewpoint

T = TypeVar("T")
Change = tuple[Viewpoint | None, Viewpoint | None]
"""What goes, and what comes."""
# Unless the plan is exhaustive, a round tries only so many steps from each viewpoint, and so many new viewpoints.
STEPS, NEWCOMERS = 24, 120
MOST_VIEWPOINTS, MOST_CHANGES = 20, 16


def some_of(items: Sequence[T], count: int, chance: np.random.Generator) -> list[T]:
    return [items[place] for place in np.sort(chance.permutation(len(items))[:count])]


def reshape(
    search: Search, system: System, pool: Pool, shaper: Shaper, trials: Trials, report: Callable[[float], object]
) -> int:
    """Move the search on. Returns how many systems were tried."""
    own = search.branches[0].viewpoints
    chance = np.random.default_rng(search.number)
    every = 10**6 * pool.plan.exhaustive
    whole = trials.coverage(own)

    def changed(changes: Sequence[Change]) -> tuple[Viewpoint, ...]:
        swaps = dict(changes)
        kept = (*(swaps.get(old, old) for old in own), *(new for old, new in changes if not old))
        return tuple(dict.fromkeys(filter(None, kept)))

    changes: list[Change] = [(old, new) for old in own for new in some_of(shaper.steps(old), every or STEPS, chance)]
    changes += [(old, None) for old in own if len(own) > 1 and trials.coverage(changed([(old, None)])) == whole]
    if len(own) < MOST_VIEWPOINTS:
        stems = [*(Viewpoint(old.terms) for old in own), *pool.additional()]
        newcomers = some_of(pool.candidates([], stems), every or NEWCOMERS, chance)
        changes += [(None, new) for new in dict.fromkeys(map(shaper.fitted, newcomers)) if new not in own]
    holder = replace(system, viewpoints=own)
    rivals = [replace(system, viewpoints=changed([change])) for change in changes]
    result = trials.race(holder, rivals, search.number, lambda share: report(0.9 * share), MOST_CHANGES)
    best: dict[Viewpoint | None, Change] = {}
    for rival in result.ranking():
        if result.gains[rival] > 0 or (result.gains[rival] == 0 and not changes[rival][1]):
            best.setdefault(changes[rival][0] or changes[rival][1], changes[rival])
    together = [changed(list(best.values())[: count + 1]) for count in range(min(len(best), MOST_CHANGES))]
    together = [viewpoints for viewpoints in together if viewpoints]
    final = trials.race(
        holder, [replace(system, viewpoints=v) for v in together], search.number, lambda _: report(0.95), 4
    )
    gain, winner = max(
        [(0.0, own), *((float(final.gains[r]), together[r]) for r in final.ranking()[:1])], key=lambda pair: pair[0]
    )
    search.branches, search.number, search.delta = [Branch(winner, final.bits - gain, ())], search.number + 1, gain
    return len(rivals) + len(together)
