"""Sequences as the networks read them: arrays of symbols' numbers, whose first axes are the events.

A list of viewpoints has one numbering for all its symbols. The first numbers are blanks, one to a viewpoint, which
stand for whatever is unknown, undefined or new.
"""

from typing import Any, NamedTuple

import numpy as np

from mvs_engine.arrays import Ints

Array = Any
"""NumPy's, or while a network is being fitted, JAX's."""
ROUNDING = 8
"""Sizes are rounded up, so that the folds of a corpus mostly share one compiled training step."""


class Question(NamedTuple):
    """One thing to be predicted of each event."""

    known: Array
    """By input: its symbol on this event, as far as that is known yet."""
    offers: Array
    """By choice and output: the symbol that the choice would have."""
    open: Array
    """By choice: whether there is one."""
    advice: Array
    """By choice and adviser: the logarithm of its probability."""
    signs: Array
    """How sure each adviser is."""
    answer: Array


class Events(NamedTuple):
    opens: Array
    """Whether each is the first of its piece."""
    whole: Array
    """By input: its symbol, once all is known."""
    before: Array
    """By distance back, and input."""
    questions: tuple[Question, ...]


class Shape(NamedTuple):
    inputs: int
    """How many symbols there are, without the blanks."""
    outputs: tuple[int, ...]
    """For each question, with them."""
    advisers: tuple[int, ...]


class Epoch(NamedTuple):
    number: int
    learnt: float
    """Bits an event, on a sample of the pieces being learnt."""
    held_back: float

    def share_of(self, epochs: int, patience: int) -> float:
        """Nobody knows when learning will stop, but it is seldom after more than a few times its patience."""
        return max(self.number / epochs, self.number / (self.number + 2 * patience))


def rounded(size: int) -> int:
    return size + -size % ROUNDING


def numbered(codes: Ints, vocabulary: Ints) -> Ints:
    """The numbers of symbols, whose last axis is the viewpoint, in a sorted vocabulary."""
    places, count = np.searchsorted(vocabulary, codes).clip(max=len(vocabulary) - 1), codes.shape[-1]
    return np.where(vocabulary[places] == codes, count + places, np.arange(count)).astype(np.int32)


def even_spread(owners: Ints, inputs: int) -> Array:
    """By input, an equal share for each of the symbols that it owns."""
    members = owners == np.arange(inputs)[:, None]
    return (members / members.sum(axis=1, keepdims=True).clip(1)).astype(np.float32)


def looking_back(previous: Ints, lasts: Ints, context: int) -> Ints:
    """Each of `lasts` and the events before it, latest first. Before the start they are -1."""
    before = np.empty((len(lasts), context), int)
    for distance in range(context):
        before[:, distance], lasts = lasts, np.where(lasts < 0, -1, previous[lasts])
    return before


def events_of(previous: Ints, whole: Ints, questions: tuple[Question, ...], context: int) -> Events:
    ending_blank = np.concatenate([whole, np.arange(whole.shape[1], dtype=whole.dtype)[None]])
    return Events(previous < 0, whole, ending_blank[looking_back(previous, previous, context)], questions)
