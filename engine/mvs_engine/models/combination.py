"""Combining distributions, each weighted by how sure it is (Whorley 2013, §2.2.4 and §3.2.3)."""

from math import exp, log
from typing import NamedTuple

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner

LS1, LS2, LS3 = range(3)


class Recipe(NamedTuple):
    geometric: bool
    bias: float
    scheme: int
    ls_bias: float


class Parts(NamedTuple):
    """Distributions over the same values. Viewpoint v in memory m is number `m * viewpoints + v`; means follow."""

    logs: Floats
    entropy: Floats
    weight: Floats
    """Each one's weight in the mean that it went into."""
    matched: Ints
    """The highest order that a viewpoint matched: -1 for none, and -2 where it is undefined."""
    members: Ints
    tallies: Ints
    """Empty unless an explanation is wanted. By part and order: each value's count, and last the context's total."""


@inner
def _mean(parts: Parts, members: Ints, size: int, geometric: bool, bias: float, target: int) -> None:
    """Weights are entropy ** -bias, formed in logarithms because biases reach 140."""
    least, total = 1e300, 0.0
    for member in members:
        least = min(least, parts.entropy[member])
    for member in members:
        parts.weight[member] = exp(-bias * log(max(parts.entropy[member], 1e-300) / max(least, 1e-300)))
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
                result[value] += weight * exp(logs[value])
    total = moment = 0.0
    for value in range(size):
        if not geometric:
            result[value] = log(result[value])
        mass = exp(result[value])
        total += mass
        moment += mass * result[value]
    scale = log(total)
    for value in range(size):
        result[value] -= scale
    parts.entropy[target] = scale - moment / total


@inner
def combine(parts: Parts, recipe: Recipe, memories: int, viewpoints: int, size: int) -> int:
    """Combine the viewpoints that are defined, of which there must be one. Returns the number of the result.

    LS1 takes a mean within each memory first, LS2 one within each viewpoint, and LS3 one of all.
    """
    groups = memories if recipe.scheme == LS1 else viewpoints if recipe.scheme == LS2 else 1
    first, second = (recipe.ls_bias, recipe.bias) if recipe.scheme == LS2 else (recipe.bias, recipe.ls_bias)
    result = leaves = memories * viewpoints
    for group in range(groups):
        count = 0
        for part in range(leaves):
            own = part // viewpoints if recipe.scheme == LS1 else part % viewpoints if recipe.scheme == LS2 else 0
            if own == group and parts.matched[part] > -2:
                parts.members[count] = part
                count += 1
        if count:
            _mean(parts, parts.members[:count], size, recipe.geometric, first, result)
            result += 1
    if result == leaves + 1:
        parts.weight[leaves] = 1
        return leaves
    for mean in range(leaves, result):
        parts.members[mean - leaves] = mean
    _mean(parts, parts.members[: result - leaves], size, recipe.geometric, second, result)
    return result
