"""The distribution of one attribute of the next chord, from a multiple-viewpoint system."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import kernel
from mvs_engine.models.combination import SILENT, Parts, Recipe, combine, recipe_for
from mvs_engine.models.counts import Counts, Trie, learn_rows
from mvs_engine.models.domains import Domain
from mvs_engine.models.opinions import Question, Space, consult, working_space
from mvs_engine.models.ppm import memories_of
from mvs_engine.models.spec import Stage, System
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES


class Choices(NamedTuple):
    """The distributions for several drafts, end to end. Logarithms are natural."""

    cuts: Ints
    values: Ints
    logs: Floats

    @property
    def sizes(self) -> Ints:
        """How many values each draft has."""
        return self.cuts[1:] - self.cuts[:-1]

    @property
    def drafts(self) -> Ints:
        """The draft that each value belongs to."""
        return np.arange(len(self.cuts) - 1).repeat(self.sizes)

    @property
    def places(self) -> Ints:
        """Each value's place among its own draft's."""
        return np.asarray(np.arange(len(self.values)) - self.cuts[self.drafts])

    def log_of(self, values: Ints) -> Floats:
        """The log probability of one value for each draft."""
        return np.asarray(self.logs[self.values == values[self.drafts]])

    def best(self) -> Floats:
        return np.maximum.reduceat(self.logs, self.cuts[:-1])

    def shares(self) -> Floats:
        """Each value's probability as a share of its draft's likeliest: what a threshold is compared with."""
        return np.asarray(np.exp(self.logs - self.best()[self.drafts]))

    def entropy(self) -> Floats:
        return -np.add.reduceat(np.exp(self.logs) * self.logs, self.cuts[:-1])


class Advice(NamedTuple):
    """What each viewpoint said from each memory, numbered as in `Parts`."""

    logs: Floats
    """By value and part: the logarithm of its probability over a blind guess's, or 0 if the part is silent."""
    orders: Ints
    """By draft and part."""


class Predictor:
    """It changes the short-term counts as it works, so it belongs to one thread.

    Its `systems` share their counts, and differ only in their viewpoints and biases.
    """

    def __init__(self, stage: Stage, name: str, systems: Sequence[System], domain: Domain, counts: Counts) -> None:
        self.system, self.counts = systems[0], counts
        self.recipe = recipe_for(systems, stage.viewpoints(name, systems))
        attribute, memories, reach = ALL_ATTRIBUTES.index(name), memories_of(self.system), max(s.reach for s in systems)
        self.question = Question(attribute, stage.unknown_bits(name), domain, counts.codes, memories, reach)
        self.choose_from(domain)

    @property
    def parts(self) -> Parts:
        """What the last draft's distribution was made from."""
        return self._space.parts

    def choose_from(self, domain: Domain) -> None:
        self.question = self.question._replace(domain=domain)
        self._space = working_space(self.question, self.counts.trie)

    def predict(self, rows: Ints, drafts: Ints, tallied: bool = False) -> Choices:
        """`drafts` are linked chords whose earlier attributes are settled, following any of `rows`.

        For one draft, `tallied` leaves the counts behind the prediction in `parts`.
        """
        return self.advise(rows, drafts, tallied, False)[0]

    def advise(self, rows: Ints, drafts: Ints, tallied: bool = False, wanted: bool = True) -> tuple[Choices, Advice]:
        """The same, with the parts that the prediction was made from if they are `wanted`."""
        if len(self._space.ppm.place_of) < len(self.counts.trie.symbols):
            self.choose_from(self.question.domain)
        count, widest = self.parts.logs.shape
        if tallied or len(self.parts.tallies):
            tallies = np.zeros((count * tallied, self.question.reach + 1, widest + 1), np.int64)
            self._space = self._space._replace(parts=self.parts._replace(tallies=tallies))
        most = len(drafts) * widest
        found = Choices(np.zeros(len(drafts) + 1, np.int64), np.empty(most, np.int32), np.empty(most))
        parts = self.recipe.members.shape[1] * wanted
        advice = Advice(np.empty((most, parts)), np.empty((len(drafts), parts), np.int64))
        trie, ends = self.counts.trie, self.counts.ends
        _predict(self.question, trie, self.recipe, rows, ends, self._space, drafts, found, advice)
        used = found.cuts[-1]
        return Choices(found.cuts, found.values[:used], found.logs[:used]), Advice(advice.logs[:used], advice.orders)

    def test_fold(self, rows: Ints, pieces: Ints, logs: Floats) -> None:
        """Predict pieces as if they had not been counted. Each has a first row, a stop, and whether to test it.

        `logs` gets, by system and row, the log probability of what the piece does; and last, that of
        the first system's likeliest choice.
        """
        counts, keeps_learning = self.counts, self.system.memory.endswith("+")
        _test_fold(
            self.question, counts.trie, self.recipe, rows, counts.ends, self._space, pieces, keeps_learning, logs
        )


@kernel
def _predict(
    question: Question,
    trie: Trie,
    recipe: Recipe,
    rows: Ints,
    ends: Ints,
    space: Space,
    drafts: Ints,
    found: Choices,
    advice: Advice,
) -> None:
    for draft in range(len(drafts)):
        count, first = consult(question, trie, rows, ends, drafts[draft], space), found.cuts[draft]
        result = space.parts.logs[combine(space.parts, recipe, 0, count)]
        for value in range(count):
            found.values[first + value], found.logs[first + value] = space.options.choices[value], result[value]
        found.cuts[draft + 1] = first + count
        for part in range(advice.orders.shape[1]):
            advice.orders[draft, part] = order = space.parts.matched[part]
            blind = -log(count)
            for value in range(count):
                advice.logs[first + value, part] = 0 if order == SILENT else space.parts.logs[part, value] - blind


@kernel
def _test_fold(
    question: Question,
    trie: Trie,
    recipe: Recipe,
    rows: Ints,
    ends: Ints,
    space: Space,
    pieces: Ints,
    keeps_learning: bool,
    logs: Floats,
) -> None:
    matched = space.parts.matched
    for piece in pieces:
        learn_rows(trie.grams, ends[piece[0] : piece[1]], -1)
    for piece in pieces:
        for row in range(piece[0], piece[1] * piece[2]):
            count, true = consult(question, trie, rows, ends, rows[row], space), 0
            while true < count - 1 and space.options.choices[true] != rows[row, question.attribute]:
                true += 1
            for system in range(len(recipe.extra)):
                extra = recipe.extra[system]
                if extra[0] >= 0 and matched[extra[0]] == matched[extra[1]] == SILENT:
                    logs[system, row] = logs[0, row]
                    continue
                result = space.parts.logs[combine(space.parts, recipe, system, count)]
                logs[system, row] = best = result[true]
                if not system:
                    for value in range(count):
                        best = max(best, result[value])
                    logs[-1, row] = best
        learn_rows(trie.grams, ends[piece[0] : piece[1] if keeps_learning else 0], 1)
    for piece in pieces:
        learn_rows(trie.grams, ends[piece[0] : 0 if keeps_learning else piece[1]], 1)
