"""The n-gram counts of a list of viewpoints, long-term and short-term, in one trie.

Every row remembers the n-grams that end on it. So learning or forgetting a chord is a few
increments, and that is all it takes to make a fold, leave a tune out, or change branch in a search.
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.jit import inner, kernel
from mvs_engine.viewpoints.chords import PREVIOUS
from mvs_engine.viewpoints.symbols import UNDEFINED, Codes, context_code, known_part

# An n-gram: its context (an n-gram one shorter, or -1), its last symbol, its counts, and its list of longer ones.
CONTEXT, SYMBOL, LONG, SHORT, CHILD, SIBLING = range(6)
# For update exclusion: after how many different symbols it has come, by the long-term counts, the short-term and both.
NOVEL = 6
CODE, UNIGRAM = range(2)
SYMBOLS_USED, GRAMS_USED, CURSOR = range(3)
GOLDEN = -0x61C8864680B583EB


class Trie(NamedTuple):
    symbols: Ints
    symbol_slots: Ints
    grams: Ints
    gram_slots: Ints
    state: Ints
    """How many symbols and n-grams there are, and the row whose past the short-term counts hold."""


class Counts:
    """A trie that grows, with the n-grams that end on each row.

    `ends[row, viewpoint]` has one for each length, or -1, and then whether the viewpoint is defined
    on the row. Where it is not, the n-grams are those of the last row where it was.
    """

    FIRST_SYMBOLS = 1 << 8

    def __init__(self, codes: Codes, order: int, novelty: bool, rows: int = 0) -> None:
        """`novelty` is for update exclusion, which needs n-grams one longer. `rows` is how many to expect."""
        self.codes, self._columns = codes, NOVEL + 3 * novelty
        self.ends: Ints = np.empty((0, len(codes.salts), order + 2 + novelty), np.int32)
        # Growing costs more than room that is never touched.
        grams = rows * len(codes.salts) * min(order, 8) // 4
        self.trie = self._resized(None, self.FIRST_SYMBOLS, 1 << max(grams.bit_length(), 12))

    def fork(self, keep_rows: bool = False) -> "Counts":
        """The same counts, for another thread to use as its own."""
        twin = copy(self)
        twin.ends, twin.trie = self.ends if keep_rows else self.ends[:0], Trie(*map(np.empty_like, self.trie))
        used = (self.trie.state[SYMBOLS_USED], None, self.trie.state[GRAMS_USED], None, None)
        for new, old, count in zip(twin.trie, self.trie, used, strict=True):
            new[:count] = old[:count]
        return twin

    def add_rows(self, rows: Ints, start: int, stop: int) -> None:
        """Find the n-grams of new rows, without counting them."""
        if len(self.ends) < len(rows):
            grown = np.empty((len(rows), *self.ends.shape[1:]), np.int32)
            grown[:start], self.ends = self.ends[:start], grown
        while (start := _add_rows(self.codes, self.trie, rows, self.ends, start, stop)) < stop:
            symbols, grams = len(self.trie.symbols), len(self.trie.grams)
            tight = self.trie.state[SYMBOLS_USED] + len(self.codes.salts) > symbols
            self.trie = self._resized(self.trie, symbols * 4 if tight else symbols, grams if tight else grams * 2)

    def learn(self, ends: Ints, times: int) -> None:
        """Add rows to the long-term counts, or with -1 take them out."""
        _learn(self.trie.grams, ends, times)

    def _resized(self, old: Trie | None, symbols: int, grams: int) -> Trie:
        # Most candidate symbols are not in the table, and a miss is quick only in a sparse one.
        slots = np.full(8 * symbols, -1, np.int32), np.full(2 * grams, -1, np.int32)
        state = old.state if old else np.array([0, 0, -1])
        new = Trie(
            np.empty((symbols, 2), np.int64), slots[0], np.empty((grams, self._columns), np.int32), slots[1], state
        )
        if old:
            used = old.state[GRAMS_USED]
            new.symbols[: len(old.symbols)], new.grams[:used] = old.symbols, old.grams[:used]
            _rehash(new)
        return new


@inner
def symbol_slot(trie: Trie, code: int) -> int:
    mask = len(trie.symbol_slots) - 1
    slot = code >> 36 & mask
    while trie.symbol_slots[slot] >= 0 and trie.symbols[trie.symbol_slots[slot], CODE] != code:
        slot = slot + 1 & mask
    return slot


@inner
def _gram_slot(trie: Trie, context: int, symbol: int) -> int:
    mask = len(trie.gram_slots) - 1
    slot = ((context << 28) + symbol) * GOLDEN >> 34 & mask
    gram = trie.gram_slots[slot]
    while gram >= 0 and (trie.grams[gram, CONTEXT] != context or trie.grams[gram, SYMBOL] != symbol):
        slot = slot + 1 & mask
        gram = trie.gram_slots[slot]
    return slot


@kernel
def _rehash(trie: Trie) -> None:
    for symbol in range(trie.state[SYMBOLS_USED]):
        trie.symbol_slots[symbol_slot(trie, trie.symbols[symbol, CODE])] = symbol
    for gram in range(trie.state[GRAMS_USED]):
        trie.gram_slots[_gram_slot(trie, trie.grams[gram, CONTEXT] + 0, trie.grams[gram, SYMBOL] + 0)] = gram


@inner
def _gram(trie: Trie, context: int, symbol: int) -> int:
    slot = _gram_slot(trie, context, symbol)
    if trie.gram_slots[slot] < 0:
        trie.gram_slots[slot] = index = trie.state[GRAMS_USED]
        trie.state[GRAMS_USED] += 1
        gram = trie.grams[index]
        gram[CONTEXT], gram[SYMBOL], gram[LONG], gram[SHORT], gram[CHILD] = context, symbol, 0, 0, -1
        for column in range(NOVEL, len(gram)):
            gram[column] = 0
        if context >= 0:
            gram[SIBLING], trie.grams[context, CHILD] = trie.grams[context, CHILD], index
        elif context == -1:
            trie.symbols[symbol, UNIGRAM] = index
    return int(trie.gram_slots[slot] + 0)


@inner
def find_context(codes: Codes, trie: Trie, context: int, rows: Ints, now: Ints, add: bool) -> int:
    """The node under which a shaped context's continuations hang, or -1. Its code stands where a gram has its parts."""
    code = context_code(codes, context, rows, now)
    high, low = -2 - (code >> 33 & 0x3FFFFFFF), code >> 2 & 0x7FFFFFFF
    if code == UNDEFINED:
        return -1
    return _gram(trie, high, low) if add else int(trie.gram_slots[_gram_slot(trie, high, low)] + 0)


@kernel
def _add_rows(codes: Codes, trie: Trie, rows: Ints, ends: Ints, start: int, stop: int) -> int:
    """Returns the row at which the trie became too full, or `stop`."""
    _, viewpoints, width = ends.shape
    for row in range(start, stop):
        spare = len(trie.symbols) - trie.state[SYMBOLS_USED], len(trie.grams) - trie.state[GRAMS_USED]
        if spare[0] < viewpoints or spare[1] < 2 * viewpoints * width:
            return row
        last = rows[row, PREVIOUS]
        for viewpoint in range(viewpoints):
            own, code = ends[row, viewpoint], known_part(codes, viewpoint, rows, rows[row], 0)
            own[width - 1] = code != UNDEFINED
            for length in range(width - 1):
                own[length] = ends[last, viewpoint, length] if last >= 0 else -1
            if code == UNDEFINED:
                continue
            slot = symbol_slot(trie, code)
            if trie.symbol_slots[slot] < 0:
                trie.symbol_slots[slot] = trie.state[SYMBOLS_USED]
                trie.symbols[trie.state[SYMBOLS_USED], CODE] = code
                trie.state[SYMBOLS_USED] += 1
            first, shaped = codes.sequences[viewpoint], codes.sequences[viewpoint + 1] - codes.sequences[viewpoint]
            for length in range(width - 2, -1, -1):
                context = own[length - 1] if length else -1
                if shaped and length:
                    own[length] = -1
                    context = (
                        find_context(codes, trie, first + length - 1, rows, rows[row], shaped > 0)
                        if length <= shaped
                        else -1
                    )
                if context >= 0 or not length:
                    own[length] = _gram(trie, context, trie.symbol_slots[slot] + 0)
    return stop


@inner
def novel_column(long: int, short: int) -> int:
    return NOVEL + long + 2 * short - 1


@inner
def _count_novelty(grams: Ints, ends: Ints, column: int, times: int) -> None:
    """After counting a row. The start of a piece is new each time."""
    own, both, first = NOVEL + column - LONG, NOVEL + 2, times > 0
    for length in range(len(ends) - 2):
        gram, longer = ends[length], ends[length + 1]
        if gram >= 0:
            grams[gram, own] += times * (longer < 0 or grams[longer, column] == first)
            grams[gram, both] += times * (longer < 0 or grams[longer, LONG] + grams[longer, SHORT] == first)


@inner
def _count(grams: Ints, ends: Ints, column: int, times: int) -> None:
    viewpoints, width = ends.shape
    for viewpoint in range(viewpoints):
        if ends[viewpoint, width - 1]:
            for length in range(width - 1):
                if ends[viewpoint, length] >= 0:
                    grams[ends[viewpoint, length], column] += times
            if grams.shape[1] > NOVEL:
                _count_novelty(grams, ends[viewpoint], column, times)


@inner
def learn_rows(grams: Ints, ends: Ints, times: int) -> None:
    for row in range(len(ends)):
        _count(grams, ends[row], LONG, times)


_learn = kernel(learn_rows)


@inner
def recall_past(trie: Trie, rows: Ints, ends: Ints, row: int) -> None:
    """Make the short-term counts those of `row` and its ancestors, changing only what differs."""
    leaving, trie.state[CURSOR] = trie.state[CURSOR], row
    while leaving != row:
        if leaving > row:
            _count(trie.grams, ends[leaving], SHORT, -1)
            leaving = rows[leaving, PREVIOUS]
        else:
            _count(trie.grams, ends[row], SHORT, 1)
            row = rows[row, PREVIOUS]
