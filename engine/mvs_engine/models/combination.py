"""Combining distributions, each weighted by how sure it is (Whorley 2013, §2.2.4 and §3.2.3)."""

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner, kernel, vectorised
from mvs_engine.models.spec import System
from mvs_engine.viewpoints.notation import Viewpoint

SILENT = -2
"""In place of the order matched, for a viewpoint that is undefined."""


class Recipe(NamedTuple):
    """How each of several systems combines the same parts: a mean of each group, and then a mean of those."""

    geometric: bool
    members: Ints
    """By system: its parts, group after group."""
    cuts: Ints
    biases: Floats
    """By system: the bias within each group, and last the bias between them."""
    extra: Ints
    """By system: the one part in each memory that it adds to the first system, or -1 if it differs otherwise."""


class Parts(NamedTuple):
    """Distributions over the same values.

    Viewpoint v in memory m is number `m * viewpoints + v`. The groups' means follow, and theirs comes last.
    """

    logs: Floats
    doubt: Floats
    """The logarithm of each one's entropy."""
    weight: Floats
    """Each one's weight in the mean that it went into."""
    matched: Ints
    """The highest order that a viewpoint matched, -1 for none, or SILENT."""
    heard: Ints
    tallies: Ints
    """Empty unless an explanation is wanted. By part and order: each value's count, and last the context's total."""


def recipe_for(systems: Sequence[System], viewpoints: Sequence[Viewpoint]) -> Recipe:
    """LS1 takes a mean within each memory first, LS2 one within each viewpoint, and LS3 one of all."""
    first, numbers = systems[0], {viewpoint: number for number, viewpoint in enumerate(viewpoints)}
    groups = {"LS1": len(first.sides), "LS2": len(viewpoints), "LS3": 1}[first.ls]
    members = np.zeros((len(systems), len(first.sides) * len(viewpoints)), np.int64)
    cuts, biases = np.zeros((len(systems), groups + 1), np.int64), np.zeros((len(systems), groups + 1))
    extra, base = np.full((len(systems), 2), -1), set[int]()
    for index, system in enumerate(systems):
        used = [(m, numbers[v]) for m, side in enumerate(system.sides) for v in side.viewpoints if v in numbers]
        parts = {m * len(viewpoints) + v: {"LS1": m, "LS2": v, "LS3": 0}[first.ls] for m, v in used}
        members[index, : len(parts)] = sorted(parts, key=parts.__getitem__)
        cuts[index] = np.searchsorted(sorted(parts.values()), np.arange(groups + 1))
        within = [side.bias for side in system.sides] if first.ls == "LS1" else [system.bias]
        biases[index] = [system.ls_bias] * groups + within if first.ls == "LS2" else [*within, system.ls_bias]
        base = base if index else set(parts)
        if base < set(parts) and len(added := list(set(parts) - base)) <= 2 and (biases[index] == biases[0]).all():
            extra[index] = added[0], added[-1]
    return Recipe(first.combine == "geometric", members, cuts, biases, extra)


@vectorised
def _mass(logarithm: float) -> float:
    """e to a power of 0 or less, to 10 places. The library's own would make a loop take one value at a time."""
    x = max(logarithm, -80.0) / 256
    high = 1 / 120 + x * (1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x / 362880)))
    mass = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * high))))
    for _ in range(8):
        mass *= mass
    return mass


@vectorised
def _mean(parts: Parts, members: Ints, size: int, geometric: bool, bias: float, target: int) -> None:
    """Weights are entropy ** -bias, formed in logarithms because biases reach 140."""
    least, total = 1e300, 0.0
    for member in members:
        least = min(least, parts.doubt[member])
    for member in members:
        parts.weight[member] = exp(bias * (least - parts.doubt[member]))
        total += parts.weight[member]
    result = parts.logs[target]
    for value in range(size):
        result[value] = 0
    for member in members:
        parts.weight[member] /= total
        weight, logs = parts.weight[member], parts.logs[member]
        if geometric:
            for value in range(size):
                result[value] += weight * logs[value]
        else:
            for value in range(size):
                result[value] += weight * _mass(logs[value])
    for value in range(0 if geometric else size):
        result[value] = log(result[value])
    total = moment = 0.0
    for value in range(size):
        mass = _mass(result[value])
        total += mass
        moment += mass * result[value]
    scale = log(total)
    for value in range(size):
        result[value] -= scale
    parts.doubt[target] = doubt(scale - moment / total)


@inner
def doubt(entropy: float) -> float:
    return log(max(entropy, 1e-300))


@inner
def combine(parts: Parts, recipe: Recipe, system: int, size: int) -> int:
    """Combine the system's viewpoints that are defined. Returns the number of the result: uniform if none is."""
    leaves, groups, heard = recipe.members.shape[1], recipe.cuts.shape[1] - 1, 0
    for group in range(groups):
        count = heard
        for part in recipe.members[system, recipe.cuts[system, group] : recipe.cuts[system, group + 1]]:
            parts.heard[count] = part
            count += parts.matched[part] != SILENT
        if count > heard:
            _mean(parts, parts.heard[heard:count], size, recipe.geometric, recipe.biases[system, group], leaves + group)
            parts.heard[heard] = leaves + group
            heard += 1
    if heard == 1:
        parts.weight[parts.heard[0]] = 1
        return int(parts.heard[0])
    _mean(
        parts, parts.heard[:heard], size, recipe.geometric or not heard, recipe.biases[system, groups], leaves + groups
    )
    return int(leaves + groups)


def mean_of(members: Floats, cuts: Ints, geometric: bool, bias: float) -> tuple[Floats, Floats]:
    """The same mean of whole models (Cherla 2016, §6.2), each a row of logarithms with drafts end to end.

    Returns it, and the members' weights for the last draft.
    """
    count, numbers = len(members) + 1, np.arange(len(members))
    logs, result = np.empty((count, np.diff(cuts).max())), np.empty(members.shape[1])
    parts = Parts(logs, np.empty(count), np.empty(count), numbers, numbers, np.empty((0, 0, 0), np.int64))
    _mean_each(members, cuts, geometric, float(bias), parts, result)
    return result, parts.weight[:-1]


@kernel
def _mean_each(members: Floats, cuts: Ints, geometric: bool, bias: float, parts: Parts, result: Floats) -> None:
    for draft in range(len(cuts) - 1):
        first, size = cuts[draft], cuts[draft + 1] - cuts[draft]
        for member in range(len(members)):
            entropy = 0.0
            for value in range(size):
                parts.logs[member, value] = own = members[member, first + value]
                entropy -= exp(own) * own
            parts.doubt[member] = doubt(entropy)
        _mean(parts, parts.heard, size, geometric, bias, len(members))
        for value in range(size):
            result[first + value] = parts.logs[len(members), value]
