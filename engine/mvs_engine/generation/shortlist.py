"""Picking the best candidates while keeping them varied."""

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner, kernel
from mvs_engine.models.counts import GOLDEN

KEY, TAKEN, BEST = range(3)


@inner
def _slot(table: Ints, key: int) -> int:
    mask = len(table) - 1
    slot = key * GOLDEN >> 40 & mask
    while table[slot, TAKEN] and table[slot, KEY] != key:
        slot = slot + 1 & mask
    return slot


@kernel
def _take(order: Ints, scores: Floats, margin: float, keys: Ints, quotas: Ints, tables: Ints) -> int:
    count = 0
    for place in order:
        group = tables[0, _slot(tables[0], keys[0, place])]
        fits = not group[TAKEN] or scores[place] >= scores[group[BEST]] - margin
        for level in range(len(keys)):
            fits = fits and tables[level, _slot(tables[level], keys[level, place]), TAKEN] < quotas[level]
        if not fits:
            continue
        for level in range(len(keys)):
            entry = tables[level, _slot(tables[level], keys[level, place])]
            entry[KEY], entry[BEST] = keys[level, place], entry[BEST] if entry[TAKEN] else place
            entry[TAKEN] += 1
        order[count] = place
        count += 1
    return count


def shortlist(scores: Floats, groups: Ints, size: int, margin: float, *limits: tuple[Ints, int]) -> Ints:
    """The places of up to `size` of each group, best first, and none more than `margin` behind its group's best.

    Each of `limits` is a value for every candidate, and how many of a group may share that value.
    """
    keys = np.array([groups, *(groups << 32 | values for values, _ in limits)], np.int64)
    quotas, order = np.array([size, *(quota for _, quota in limits)]), np.argsort(-scores)
    tables = np.zeros((len(keys), 2 << len(scores).bit_length(), 3), np.int64)
    return order[: _take(order, np.ascontiguousarray(scores), float(margin), keys, quotas, tables)]
