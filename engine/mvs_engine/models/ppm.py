"""Prediction by partial match (Whorley 2013, §3.2.4.1 and §10.2.3.1).

Only symbols of the present domain are counted. Exclusion lowers n and leaves the escape count alone.
Where IDyOM and the R package ppm disagree about a variant, this follows IDyOM.
"""

from math import log
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner
from mvs_engine.models.counts import CHILD, LONG, SHORT, SIBLING, SYMBOL, UNIGRAM, Trie, novel_column, symbol_slot
from mvs_engine.models.spec import ESCAPES, LONGEST_CONTEXT, ORDERINGS, System

# A memory: whether it takes the long-term and the short-term counts, and its kind of PPM.
TAKES_LONG, TAKES_SHORT, ORDER, UNBOUNDED, ESCAPE, INTERPOLATED, EXCLUDES, EXCLUDES_UPDATES, AS_IDYOM, ORDERING = range(
    10
)
DYNAMIC, SET = map(ORDERINGS.index, ("dynamic", "set"))
A, B, D, AX = map(ESCAPES.index, ("A", "B", "D", "AX"))
# LTM+ is the corpus together with the piece so far.
_TAKES = {"LTM": (1, 0), "LTM+": (1, 1), "STM": (0, 1), "BOTH": (1, 0), "BOTH+": (1, 1)}


def memories_of(system: System) -> Ints:
    rows = []
    for side, takes in zip(system.sides, (_TAKES[system.memory], _TAKES["STM"]), strict=False):
        order = (LONGEST_CONTEXT, True) if side.order is None else (side.order, False)
        kind = side.interpolated, side.exclusion, side.update_exclusion, side.leftover == "idyom"
        rows.append((*takes, *order, ESCAPES.index(side.escape), *kind, ORDERINGS.index(side.ordering)))
    return np.array(rows)


class Backoff(NamedTuple):
    """Working space and result. A place is an index into the domain."""

    place_of: Ints
    """By symbol number: -1 between predictions."""
    matches: Ints
    """The place, n-gram and count of every symbol of the domain that has followed each context, longest first."""
    cuts: Ints
    """Where each context's matches start, and where the last one's end."""
    seen: Ints
    """The places that have counts."""
    probability: Floats
    """By place: valid for those seen, and -1 between predictions."""
    orders: Ints
    """In the sequence in which they are tried."""
    alone: Floats
    """By order, if it backed straight off to a blind guess: its entropy, a count's worth, and an unseen place's."""


@inner
def match_contexts(trie: Trie, domain: Ints, contexts: Ints, work: Backoff) -> None:
    """Find what has followed each context. `contexts` are n-grams, shortest first, -1 where the past is too short."""
    places, grams = work.matches[0], work.matches[1]
    # Order 0 belongs last but is found first, so it waits at the far end.
    known = len(places)
    for place in range(len(domain)):
        symbol = trie.symbol_slots[symbol_slot(trie, domain[place])]
        if symbol >= 0:
            known -= 1
            places[known], grams[known], work.place_of[symbol] = place, symbol, place
    count = 0
    for level in range(len(contexts)):
        work.cuts[level], context = count, contexts[len(contexts) - 1 - level]
        gram = trie.grams[context, CHILD] if context >= 0 else -1
        while gram >= 0:
            places[count], grams[count] = work.place_of[trie.grams[gram, SYMBOL]], gram
            count += places[count] >= 0
            gram = trie.grams[gram, SIBLING]
    work.cuts[len(contexts)] = count
    for index in range(known, len(places)):
        work.place_of[grams[index]] = -1
        places[count], grams[count] = places[index], trie.symbols[grams[index], UNIGRAM]
        count += 1
    work.cuts[len(contexts) + 1] = count


@inner
def _times(trie: Trie, gram: int, memory: Ints) -> int:
    return int(memory[TAKES_LONG] * trie.grams[gram, LONG] + memory[TAKES_SHORT] * trie.grams[gram, SHORT])


@inner
def _times_before(trie: Trie, context: int, memory: Ints) -> int:
    """How often a context has been followed by anything, the end of a piece included."""
    return _times(trie, context, memory) - int(memory[TAKES_SHORT]) if context >= 0 else 0


@inner
def _starting_order(trie: Trie, contexts: Ints, memory: Ints) -> int:
    """Unbounded, it is that of the shortest context with only one continuation, or else of the longest known."""
    for order in range(memory[ORDER] * memory[UNBOUNDED]):
        times, gram, most = _times_before(trie, contexts[order] + 0, memory), contexts[order] + 0, 0
        if not times:
            return order
        gram = trie.grams[gram, CHILD] + 0
        while gram >= 0 and not most:
            most, gram = _times(trie, gram, memory), trie.grams[gram, SIBLING] + 0
        if most in (0, times):
            return order + 1
    return int(memory[ORDER])


@inner
def _judge_alone(trie: Trie, size: int, start: int, reach: int, memory: Ints, work: Backoff) -> None:
    """Fill in `work.alone`, by escape method C, and put the surest orders first (§10.3.4)."""
    for step in range(start + 1):
        order, kinds, total, moment = start - step, 0, 0, 0.0
        for index in range(work.cuts[reach - order], work.cuts[reach - order + 1]):
            count = _times(trie, work.matches[1, index], memory)
            kinds, total, moment = kinds + (count > 0), total + count, moment + count * log(max(count, 1))
        unit = 1 / max(total + kinds * (kinds < size), 1)
        unseen = (1 - unit * total) / (size - kinds) if kinds < size else unit
        entropy = -unit * (moment + total * log(unit)) - (size - kinds) * unseen * log(unseen)
        work.alone[order, 0], work.alone[order, 1], work.alone[order, 2] = entropy if kinds else np.inf, unit, unseen
        place = step
        while place and work.alone[work.orders[place - 1], 0] > work.alone[order, 0]:
            work.orders[place] = work.orders[place - 1]
            place -= 1
        work.orders[place] = order


@inner
def _mean_of_set(trie: Trie, size: int, start: int, reach: int, memory: Ints, work: Backoff) -> tuple[int, float, int]:
    """A PPM set: the geometric mean of the contexts that match, each weighted by one over its entropy squared."""
    whole, seen, matched = 0.0, 0, -1
    for order in range(start + 1):
        whole += (work.alone[order, 0] + 1e-9) ** -2
    for order in range(start + 1):
        entropy, unit, unseen = work.alone[order, 0], work.alone[order, 1], work.alone[order, 2]
        for index in range(work.cuts[reach - order], work.cuts[reach - order + 1]):
            place, count = work.matches[0, index], _times(trie, work.matches[1, index], memory)
            if count and work.probability[place] < 0:
                work.probability[place], work.seen[seen] = 1, place
                seen += 1
            if count:
                work.probability[place] *= (count * unit / unseen) ** ((entropy + 1e-9) ** -2 / whole)
                matched = order
    mass = float(size - seen)
    for place in work.seen[:seen]:
        mass += work.probability[place]
    for place in work.seen[:seen]:
        work.probability[place] /= mass
    return seen, 1 / mass, matched


@inner
def back_off(
    trie: Trie, size: int, contexts: Ints, reach: int, shaped: int, memory: Ints, work: Backoff
) -> tuple[int, float, int]:
    """Share out the probability among `size` places, after `match_contexts` has looked `reach` symbols back.

    A viewpoint with a back-off sequence of its own has `shaped` contexts, and they count as its orders.
    Returns how many places were seen, the probability of each of the others, and the highest
    order that matched, or -1.
    """
    places, grams, counts = work.matches[0], work.matches[1], work.matches[2]
    method, blends, start = memory[ESCAPE], memory[INTERPOLATED], shaped or _starting_order(trie, contexts, memory)
    if memory[ORDERING]:
        _judge_alone(trie, size, start, reach, memory, work)
    if memory[ORDERING] == SET:
        return _mean_of_set(trie, size, start, reach, memory, work)
    discount = 1.0 if method == B else 0.5 if method == D else 0.0
    novel = novel_column(memory[TAKES_LONG], memory[TAKES_SHORT])
    seen, escape, mass, matched = 0, 1.0, 0.0, -1
    for step in range(start + 1):
        order = work.orders[step] if memory[ORDERING] == DYNAMIC else start - step
        first, last = work.cuts[reach - order], work.cuts[reach - order + 1]
        # Update exclusion counts a symbol only where a longer context was new to it, so not where one is passed over.
        sparing = memory[EXCLUDES_UPDATES] and not (order == start and _times_before(trie, contexts[order] + 0, memory))
        kinds, singles, total = 0, 0, 0.0
        for index in range(first, last):
            counts[index] = count = trie.grams[grams[index], novel] if sparing else _times(trie, grams[index], memory)
            kinds += count > 0
            singles += count == 1
            total += (count - discount) * (
                (count > 0) & ((work.probability[places[index]] < 0) | (not memory[EXCLUDES]))
            )
        escapes = 1.0 if method == A else 1.0 + singles if method == AX else kinds * (0.5 if method == D else 1.0)
        unit = escape / (total + escapes) if total else 0.0
        for index in range(first, last):
            place, share = places[index], unit * (counts[index] - discount)
            if counts[index] and work.probability[place] < 0:
                work.probability[place], work.seen[seen] = share, place
                seen += 1
                mass += share
            elif counts[index] and blends:
                work.probability[place] += share
                mass += share
        matched, escape = max(matched, order if kinds else -1), unit * escapes if total else escape
    takers = size - seen
    for place in work.seen[:seen]:
        takers += blends or not work.probability[place]
    ways = (size + 1 - seen if memory[EXCLUDES] else size) if memory[AS_IDYOM] else max(takers, 1)
    scale = 1 / (mass + escape / ways * takers)
    for place in work.seen[:seen]:
        own = work.probability[place]
        work.probability[place] = scale * (own + escape / ways * (blends or not own))
    return seen, scale * escape / ways, matched


@inner
def tally(trie: Trie, memory: Ints, work: Backoff, places: Ints, values: Ints, tallies: Ints) -> None:
    """For each order, the counts behind each value, which `places` and `values` pair with symbols, and their total."""
    for level in range(len(tallies)):
        counts = tallies[len(tallies) - 1 - level]
        for index in range(work.cuts[level], work.cuts[level + 1]):
            count = _times(trie, work.matches[1, index], memory)
            counts[-1] += count
            for pair in range(len(places)):
                counts[values[pair]] += count * (places[pair] == work.matches[0, index])
