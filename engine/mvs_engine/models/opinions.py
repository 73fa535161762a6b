"""What each viewpoint of a system expects of one attribute of the next chord."""

from math import log
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner
from mvs_engine.models.combination import SILENT, Parts, doubt
from mvs_engine.models.counts import Trie, find_context, recall_past
from mvs_engine.models.domains import HARMONIES, Domain, Options, list_choices
from mvs_engine.models.ppm import Backoff, back_off, match_contexts, tally
from mvs_engine.viewpoints.chords import CADENCE, CONT, DURATION, PITCH, PREVIOUS
from mvs_engine.viewpoints.symbols import UNDEFINED, Codes, add_open_part, known_part, looks_at


class Question(NamedTuple):
    attribute: int
    unknown: int
    """A bit for that attribute, and for each that comes after it."""
    domain: Domain
    codes: Codes
    memories: Ints
    reach: int


class Symbols(NamedTuple):
    """What one viewpoint makes of the chords still possible."""

    sums: Ints
    table: Ints
    """A hash table of places in `codes`."""
    codes: Ints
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
    contexts: Ints


class Space(NamedTuple):
    options: Options
    symbols: Symbols
    ppm: Backoff
    parts: Parts


def working_space(question: Question, trie: Trie) -> Space:
    domain, reach = question.domain, question.reach
    widest = int(np.diff(np.flatnonzero(np.diff(domain.givens, prepend=-1, append=-1))).max())
    durations = len(domain.durations) + 1
    # Holding a voice leaves a fraction of the chords, and never more than all of them.
    options = max(widest << domain.predicted_voices.bit_count() * (question.unknown >> CONT & 1), durations) + 1
    pairs, parts = options * (durations if question.unknown & 1 << DURATION else 1), 3 * len(question.codes.salts) + 3

    def ints(*shape: int) -> Ints:
        return np.empty(shape, np.int64)

    table, size_logs = np.empty(16 * options + 64, np.int32), np.log(np.arange(widest + 17).clip(1))
    by_option = ints(options), ints(options), ints(options)
    by_pair = ints(pairs), ints(pairs), ints(pairs), ints(pairs), ints(pairs), np.empty(options)
    matches = ints(3, min(pairs, len(trie.symbols)) * (reach + 2) + 1)
    logs = np.empty((parts, max(widest, durations, 16)))
    return Space(
        Options(
            ints(logs.shape[1]),
            ints(durations),
            ints(16),
            ints(16),
            *by_option,
            np.arange(16),
            ints(widest),
            ints(HARMONIES + 1),
        ),
        Symbols(ints(options), table, *by_pair, size_logs, *np.full((2, reach + 1), -1, np.int32)),
        Backoff(
            np.full(len(trie.symbols), -1),
            matches,
            ints(reach + 2),
            ints(pairs),
            np.full(pairs, -1.0),
            ints(reach + 1),
            np.empty((reach + 1, 3)),
        ),
        Parts(logs, np.empty(parts), np.empty(parts), ints(parts), ints(parts), ints(0, 0, 0)),
    )


@inner
def _distinct(work: Symbols, values: Ints, timed: bool) -> tuple[int, int]:
    """Gather the options' sums into distinct symbols. Returns how many symbols, and how many pairs."""
    mask = 15
    while mask < 8 * len(values):
        mask = 2 * mask + 1
    for slot in range(mask + 1):
        work.table[slot] = -1
    size = pairs = 0
    for option in range(len(values)):
        code, value = work.sums[option], 0 if timed else values[option]
        slot = code >> 36 & mask
        while work.table[slot] >= 0 and work.codes[work.table[slot]] != code:
            slot = slot + 1 & mask
        place = work.table[slot] + 0
        if place < 0:
            work.table[slot] = place = size
            work.codes[size], work.sizes[size], work.latest[size] = code, 0, -1
            size += 1
        if work.latest[place] != value:
            work.latest[place], work.places[pairs], work.values[pairs] = value, place, value
            work.sizes[place] += 1
            pairs += 1
    return size, pairs


@inner
def _cross_with_durations(work: Symbols, size: int, pairs: int, count: int, timed: bool) -> None:
    """Pair each symbol with each duration's sum. A viewpoint that sees durations tells them all apart."""
    for index in range(count - 1, -1, -1):
        for place in range(size):
            work.codes[index * size + place] = work.codes[place] + work.sums[index]
            work.sizes[index * size + place] = work.sizes[place]
        for pair in range(pairs):
            work.places[index * pairs + pair] = index * size + work.places[pair]
            work.values[index * pairs + pair] = index if timed else work.values[pair]


@inner
def _share_pitches(work: Symbols, ppm: Backoff, size: int, seen: int, unseen: float, logs: Floats) -> float:
    """Split each symbol's probability among its chords, with one logarithm a seen symbol. Returns the entropy."""
    floor, entropy = log(unseen), 0.0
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
def _share_values(work: Symbols, ppm: Backoff, pairs: int, unseen: float, logs: Floats) -> float:
    """The same while other attributes are unknown, when a value gathers from many symbols."""
    for value in range(len(logs)):
        logs[value] = 0
    for pair in range(pairs):
        probability = ppm.probability[work.places[pair]]
        logs[work.values[pair]] += (unseen if probability < 0 else probability) / work.sizes[work.places[pair]]
    entropy = 0.0
    for value in range(len(logs)):
        probability, logs[value] = logs[value], log(logs[value])
        entropy -= probability * logs[value]
    return entropy


@inner
def consult(question: Question, trie: Trie, rows: Ints, ends: Ints, now: Ints, space: Space) -> int:
    """Fill `space.parts` with each viewpoint's distribution for a draft. Returns how many choices it has."""
    (attribute, unknown, domain, codes, memories, reach), (options, work, ppm, parts) = question, space
    count, durations, holds, chords = list_choices(domain, rows, now, attribute, unknown, options)
    last, viewpoints = now[PREVIOUS] + 0, ends.shape[1]
    recall_past(trie, rows, ends, last)
    for viewpoint in range(viewpoints):
        for memory in range(len(memories)):
            parts.matched[memory * viewpoints + viewpoint] = SILENT
        known = known_part(codes, viewpoint, rows, now, unknown)
        if known == UNDEFINED or count < 2:
            continue
        # Without a pitch in the viewpoint, one chord stands for all that hold the same voices.
        pitched = attribute == CADENCE or looks_at(codes, viewpoint, PITCH)
        conts = options.conts[:chords] if pitched else options.holds[:holds]
        for option in range(len(conts)):
            work.sums[option] = known
        if unknown & 1 << CONT:
            add_open_part(codes, viewpoint, rows, now, CONT, conts, work.sums)
        if unknown & 1 << PITCH:
            source = CADENCE if attribute == CADENCE else PITCH
            add_open_part(codes, viewpoint, rows, now, source, options.pitches[: len(conts)], work.sums)
        values = options.values[:chords] if pitched else options.counting[:holds]
        size, pairs = _distinct(work, values, attribute == DURATION)
        if unknown & 1 << DURATION and looks_at(codes, viewpoint, DURATION):
            for index in range(durations):
                work.sums[index] = 0
            add_open_part(codes, viewpoint, rows, now, DURATION, options.durations[:durations], work.sums)
            _cross_with_durations(work, size, pairs, durations, attribute == DURATION)
            size, pairs = size * durations, pairs * durations
        contexts = ends[last, viewpoint] if last >= 0 else work.no_context
        first, shaped = codes.sequences[viewpoint], codes.sequences[viewpoint + 1] - codes.sequences[viewpoint]
        for order in range(reach if shaped else 0):
            contexts = work.contexts
            contexts[order] = find_context(codes, trie, first + order, rows, now, shaped < 0) if order < shaped else -1
        match_contexts(trie, work.codes[:size], contexts[:reach], ppm)
        for memory in range(len(memories)):
            part = memory * viewpoints + viewpoint
            seen, unseen, parts.matched[part] = back_off(trie, size, contexts, reach, shaped, memories[memory], ppm)
            if unknown == 1 << PITCH:
                parts.doubt[part] = doubt(_share_pitches(work, ppm, size, seen, unseen, parts.logs[part, :count]))
            else:
                parts.doubt[part] = doubt(_share_values(work, ppm, pairs, unseen, parts.logs[part, :count]))
            for place in ppm.seen[:seen]:
                ppm.probability[place] = -1
            if len(parts.tallies):
                tally(trie, memories[memory], ppm, work.places[:pairs], work.values, parts.tallies[part])
    return count
