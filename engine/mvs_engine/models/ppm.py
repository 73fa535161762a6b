"""Prediction by partial match: back-off with escape method C and exclusion (Whorley 2013, §3.2.4.1).

Only symbols of the present domain are counted. Exclusion lowers n and leaves r alone.
"""

from typing import NamedTuple

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner
from mvs_engine.models.counts import CHILD, LONG, SHORT, SIBLING, SYMBOL, UNIGRAM, Trie, symbol_slot


class Backoff(NamedTuple):
    """Working space and result. A place is an index into the domain."""

    place_of: Ints
    """By symbol number: -1 between predictions."""
    matches: Ints
    """The place and n-gram of every symbol of the domain that has followed each context, longest context first."""
    cuts: Ints
    """Where each context's matches start, and where the last one's end."""
    seen: Ints
    """The places that have counts."""
    probability: Floats
    """By place: valid for those seen, and 0 between predictions."""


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
def back_off(trie: Trie, size: int, order: int, long: int, short: int, work: Backoff) -> tuple[int, float, int]:
    """Share out the probability, counting the long-term and short-term counts `long` and `short` times.

    Returns how many places were seen, the probability of each of the others, and the highest
    order that matched, or -1.
    """
    places, grams = work.matches[0], work.matches[1]
    seen, escape, matched = 0, 1.0, -1
    for level in range(order + 1):
        kinds, total, fresh = 0, 0, seen
        for index in range(work.cuts[level], work.cuts[level + 1]):
            count = long * trie.grams[grams[index], LONG] + short * trie.grams[grams[index], SHORT]
            if count:
                kinds += 1
                if work.probability[places[index]] == 0:
                    work.probability[places[index]], work.seen[seen] = count, places[index]
                    seen += 1
                    total += count
        if kinds:
            matched = max(matched, order - level)
            for index in range(fresh, seen):
                work.probability[work.seen[index]] *= escape / (total + kinds)
            escape *= kinds / (total + kinds)
    if seen < size:
        return seen, escape / (size - seen), matched
    for index in range(seen):
        work.probability[work.seen[index]] /= 1 - escape
    return seen, 0.0, matched


@inner
def tally(trie: Trie, long: int, short: int, work: Backoff, places: Ints, values: Ints, tallies: Ints) -> None:
    """For each order, the counts behind each value, which `places` and `values` pair with symbols, and their total."""
    for level in range(len(tallies)):
        counts = tallies[len(tallies) - 1 - level]
        for index in range(work.cuts[level], work.cuts[level + 1]):
            gram = trie.grams[work.matches[1, index]]
            count = long * gram[LONG] + short * gram[SHORT]
            counts[-1] += count
            for pair in range(len(places)):
                counts[values[pair]] += count * (places[pair] == work.matches[0, index])
