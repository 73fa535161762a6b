"""Finding the best of many systems for the same tasks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Flags, Floats
from mvs_engine.evaluation.cross_validation import CrossValidation
from mvs_engine.models.spec import Stage, System
from mvs_engine.threads import THREADS, in_parallel
from mvs_engine.viewpoints.notation import Viewpoint

# On a large corpus all are tried on a sample of this many chords, a fifth of them on four times that, and so on.
FIRST_HEAT, GROWTH, QUALIFYING = 1600, 4, 0.2
# Systems are tested in batches that share their counts. These bound a batch's n-grams, and so its memory.
MOST_GRAMS, MOST_SYSTEMS = 4_000_000, 48


class Result(NamedTuple):
    gains: Floats
    """Bits a prediction saved by each rival. For one that fell in a heat, it is an estimate."""
    finished: Flags
    bits: float
    """What the holder needs, a prediction."""

    def ranking(self) -> list[int]:
        """The rivals that finished, best first. Of equals, the earlier is the simpler."""
        return [int(rival) for rival in np.argsort(-self.gains.round(12), kind="stable") if self.finished[rival]]


class Trials:
    def __init__(
        self, folds: CrossValidation, stage: Stage, attributes: Sequence[str], domain: str, exhaustive: bool
    ) -> None:
        self.folds, self.stage, self.attributes = folds, stage, attributes
        self.material = folds.material(stage, domain)
        self.rows = len(self.material.rows)
        self.screens = not exhaustive and self.rows > FIRST_HEAT * (GROWTH + 1)
        self._defined = cache(self._where_defined)

    def race(
        self, holder: System, rivals: Sequence[System], seed: int, report: Callable[[float], object], places: int = 1
    ) -> Result:
        """At least the best `places` rivals are measured on every piece."""
        systems, heats = [holder, *rivals], self._heats(seed)
        totals, gains = np.zeros(len(systems)), np.zeros(len(systems))
        running, rows = np.arange(len(systems)), 0
        for number, heat in enumerate(heats):

            def told(share: float, number: int = number) -> None:
                report((number + share) / len(heats))

            totals[running] += self._measure([systems[index] for index in running], heat, told)
            rows += int(np.diff(self.material.cuts)[heat].sum())
            gains[running] = (totals[0] - totals[running]) / max(rows, 1)
            if number < len(heats) - 1:
                ranked = running[1:][np.argsort(-gains[running[1:]], kind="stable")]
                running = np.r_[0, np.sort(ranked[: max(places + 2, ceil(QUALIFYING * len(ranked)))])]
        return Result(gains[1:], np.isin(np.arange(1, len(systems)), running), float(totals[0] / rows))

    def coverage(self, viewpoints: Sequence[Viewpoint]) -> int:
        """How many of the predictions have at least one viewpoint that is defined."""
        by_attribute = (
            [self._defined(v, name) for v in viewpoints if self.stage.can_predict(v, name)] for name in self.attributes
        )
        return sum(int(np.any(defined, axis=0).sum()) for defined in by_attribute)

    def _where_defined(self, viewpoint: Viewpoint, attribute: str) -> Flags:
        return self.folds.defined(self.stage, attribute, System((Viewpoint(viewpoint.terms),), 0))[:, 0]

    def _heats(self, seed: int) -> list[Flags]:
        sizes = np.diff(self.material.cuts)
        order, edges = np.random.default_rng(seed).permutation(len(sizes)), [0]
        while self.screens and (edge := FIRST_HEAT * GROWTH ** (len(edges) - 1)) < self.rows / 2:
            edges.append(int(np.searchsorted(np.cumsum(sizes[order]), edge)) + 1)
        return [np.isin(np.arange(len(sizes)), order[start:stop]) for start, stop in pairwise([*edges, len(sizes)])]

    def _measure(self, systems: Sequence[System], tested: Flags, report: Callable[[float], object]) -> Floats:
        families = defaultdict(list)
        for index, system in enumerate(systems):
            families[_family(system)].append(index)
        batches = [batch for family in families.values() for batch in self._batches(family, systems)]
        jobs = [(attribute, batch) for attribute in range(len(self.attributes)) for batch in batches]
        bits, shares = np.zeros((len(self.attributes), len(systems))), np.zeros(len(jobs))
        threads = THREADS if len(jobs) >= THREADS else 1

        def work(job: int) -> None:
            def told(share: float) -> None:
                shares[job] = share
                report(float(shares.mean()))

            (attribute, batch), name = jobs[job], self.attributes[jobs[job][0]]
            own = [systems[index] for index in batch]
            found = self.folds.test(self.stage, name, own, self.material, tested, told, THREADS // threads)
            bits[attribute, batch] = found[:-1].sum(axis=1)

        in_parallel(work, range(len(jobs)), threads)
        return np.asarray(bits.sum(axis=0))

    def _batches(self, family: list[int], systems: Sequence[System]) -> list[list[int]]:
        """Each is led by the family's first system, which the others mostly share."""
        first, others = family[0], family[1:]
        every = {viewpoint for index in family for side in systems[index].sides for viewpoint in side.viewpoints}
        fresh = len(every) - len(systems[first].viewpoints)
        room = min(max(MOST_GRAMS // (self.rows * (systems[first].reach + 1)), 8), MOST_SYSTEMS)
        count = THREADS * ceil(fresh / room / THREADS) if fresh > 8 * THREADS else 1
        return [[first, *others[start::count]] for start in range(count)]


def _family(system: System) -> System:
    """Systems can share their counts if they differ in nothing but viewpoints and biases."""
    return replace(system, viewpoints=(), bias=0, ls_bias=0, stm=system.stm and _family(system.stm))
