"""The distribution of one attribute of the next chord, from a multiple-viewpoint system."""

from math import log
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner, kernel
from mvs_engine.models.combination import Parts, Recipe, combine
from mvs_engine.models.counts import Trie, recall_past
from mvs_engine.models.domains import Domain, list_durations, list_options
from mvs_engine.models.ppm import Backoff, back_off, match_contexts, tally
from mvs_engine.viewpoints.chords import CONT, DURATION, PITCH, PREVIOUS
from mvs_engine.viewpoints.symbols import UNDEFINED, Codes, add_open_part, known_part, looks_at


class Options(NamedTuple):
    """The chords still possible, and what one viewpoint makes of them."""

    durations: Ints
    holds: Ints
    conts: Ints
    pitches: Ints
    sums: Ints
    table: Ints
    """A hash table of places in `symbols`."""
    symbols: Ints
    """The viewpoint's domain: its distinct symbols."""
    sizes: Ints
    """How many values of the attribute each symbol stands for."""
    latest: Ints
    places: Ints
    values: Ints
    """With `places`: each distinct pair of a symbol and a value that it stands for."""
    logs: Floats
    size_logs: Floats
    no_context: Ints


def working_space(domain: Domain, viewpoints: int, order: int) -> tuple[Options, Backoff, Parts]:
    widest = int(np.unique(domain.givens, return_counts=True)[1].max())
    durations = len(domain.durations) + 1
    options = (widest << domain.predicted_voices.bit_count()) + 1
    symbols, parts = options * durations, 3 * viewpoints + 3

    def ints(*shape: int) -> Ints:
        return np.empty(shape, np.int64)

    table, size_logs = np.empty(16 * options + 64, np.int32), np.log(np.arange(widest + 17).clip(1))
    chords = ints(durations), ints(16), ints(options), ints(options), ints(max(options, durations)), table
    pairs = ints(symbols), ints(symbols), ints(symbols), ints(symbols), ints(symbols), np.empty(symbols)
    logs = np.empty((parts, max(widest, durations, 16)))
    return (
        Options(*chords, *pairs, size_logs, np.full(order + 2, -1, np.int32)),
        Backoff(ints(0), ints(2, symbols * (order + 2) + 1), ints(order + 2), ints(symbols), np.zeros(symbols)),
        Parts(logs, np.empty(parts), np.empty(parts), ints(parts), ints(parts), ints(0, 0, 0)),
    )


@inner
def _distinct(work: Options, conts: Ints, attribute: int) -> tuple[int, int]:
    """Gather the options' sums into distinct symbols. Returns how many symbols, and how many pairs."""
    mask = 15
    while mask < 8 * len(conts):
        mask = 2 * mask + 1
    for slot in range(mask + 1):
        work.table[slot] = -1
    size = pairs = value = 0
    for option in range(len(conts)):
        code = work.sums[option]
        if option and (attribute == PITCH or (attribute == CONT and conts[option] != conts[option - 1])):
            value += 1
        slot = code >> 36 & mask
        while work.table[slot] >= 0 and work.symbols[work.table[slot]] != code:
            slot = slot + 1 & mask
        place = work.table[slot] + 0
        if place < 0:
            work.table[slot] = place = size
            work.symbols[size], work.sizes[size], work.latest[size] = code, 0, -1
            size += 1
        if work.latest[place] != value:
            work.latest[place], work.places[pairs], work.values[pairs] = value, place, value
            work.sizes[place] += 1
            pairs += 1
    return size, pairs


@inner
def _cross_with_durations(work: Options, size: int, count: int) -> int:
    """Pair each symbol with each duration's sum. A viewpoint that predicts durations tells them all apart."""
    for value in range(count - 1, -1, -1):
        for place in range(size):
            pair = value * size + place
            work.symbols[pair] = work.symbols[place] + work.sums[value]
            work.sizes[pair], work.places[pair], work.values[pair] = 1, pair, value
    return size * count


@inner
def _share_pitches(work: Options, ppm: Backoff, size: int, seen: int, unseen: float, logs: Floats) -> float:
    """Split each symbol's probability among its chords, with one logarithm a seen symbol. Returns the entropy."""
    floor, entropy = log(unseen) if unseen else 0.0, 0.0
    for place in range(size):
        work.logs[place] = floor - work.size_logs[work.sizes[place]]
        entropy -= unseen * work.logs[place]
    for place in ppm.seen[:seen]:
        entropy += unseen * work.logs[place]
        work.logs[place] = log(ppm.probability[place]) - work.size_logs[work.sizes[place]]
        entropy -= ppm.probability[place] * work.logs[place]
    for value in range(len(logs)):
        logs[value] = work.logs[work.places[value]]
    return entropy


@inner
def _share_values(work: Options, ppm: Backoff, pairs: int, unseen: float, logs: Floats) -> float:
    """The same for durations and holds, where a value gathers from many symbols."""
    for value in range(len(logs)):
        logs[value] = 0
    for pair in range(pairs):
        place = work.places[pair]
        logs[work.values[pair]] += (ppm.probability[place] or unseen) / work.sizes[place]
    entropy = 0.0
    for value in range(len(logs)):
        probability, logs[value] = logs[value], log(logs[value])
        entropy -= probability * logs[value]
    return entropy


@kernel
def predict(
    codes: Codes,
    trie: Trie,
    memories: Ints,
    recipe: Recipe,
    domain: Domain,
    rows: Ints,
    ends: Ints,
    attribute: int,
    drafts: Ints,
    work: Options,
    ppm: Backoff,
    parts: Parts,
    cuts: Ints,
    values: Ints,
    logs: Floats,
) -> None:
    """Write each draft's possible values and their log probabilities, from `cuts[draft]` on.

    `memories` has a row for each memory: how many times it takes the long-term and short-term counts.
    Afterwards `parts` holds what the last draft's distribution was made from.
    """
    _, viewpoints, width = ends.shape
    cuts[0] = 0
    for draft in range(len(drafts)):
        now = drafts[draft]
        holds, options = list_options(domain, rows, now, attribute, work.holds, work.conts, work.pitches)
        choices = work.pitches[:options] if attribute == PITCH else work.holds[:holds]
        if attribute == DURATION and options:
            choices = work.durations[: list_durations(domain, now, work.durations)]
        count, last, defined = len(choices), now[PREVIOUS] + 0, False
        recall_past(trie, rows, ends, last)
        for viewpoint in range(viewpoints):
            for memory in range(len(memories)):
                parts.matched[memory * viewpoints + viewpoint] = -2
            known = known_part(codes, viewpoint, rows, now, attribute)
            if known == UNDEFINED or count < 2:
                continue
            defined = True
            # Without a pitch in the viewpoint, one chord stands for all that hold the same voices.
            conts = work.conts[:options] if looks_at(codes, viewpoint, PITCH) else work.holds[:holds]
            for option in range(len(conts)):
                work.sums[option] = known
            if attribute != PITCH:
                add_open_part(codes, viewpoint, rows, now, CONT, conts, work.sums)
            add_open_part(codes, viewpoint, rows, now, PITCH, work.pitches[: len(conts)], work.sums)
            size, pairs = _distinct(work, conts, attribute)
            if attribute == DURATION:
                for value in range(count):
                    work.sums[value] = 0
                add_open_part(codes, viewpoint, rows, now, DURATION, choices, work.sums)
                size = pairs = _cross_with_durations(work, size, count)
            contexts = ends[last, viewpoint] if last >= 0 else work.no_context
            match_contexts(trie, work.symbols[:size], contexts[: width - 2], ppm)
            for memory in range(len(memories)):
                part, long, short = memory * viewpoints + viewpoint, memories[memory, 0], memories[memory, 1]
                seen, unseen, parts.matched[part] = back_off(trie, size, width - 2, long, short, ppm)
                if attribute == PITCH:
                    parts.entropy[part] = _share_pitches(work, ppm, size, seen, unseen, parts.logs[part, :count])
                else:
                    parts.entropy[part] = _share_values(work, ppm, pairs, unseen, parts.logs[part, :count])
                for place in ppm.seen[:seen]:
                    ppm.probability[place] = 0
                if len(parts.tallies):
                    tally(trie, long, short, ppm, work.places[:pairs], work.values, parts.tallies[part])
        result = combine(parts, recipe, len(memories), viewpoints, count) if defined else -1
        for value in range(count):
            values[cuts[draft] + value] = choices[value]
            logs[cuts[draft] + value] = parts.logs[result, value] if defined else -log(count)
        cuts[draft + 1] = cuts[draft] + count
