"""One system's counts and working space, ready to predict."""

from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.models.combination import Recipe
from mvs_engine.models.counts import Counts
from mvs_engine.models.domains import Domain
from mvs_engine.models.prediction import predict, working_space
from mvs_engine.models.spec import SCHEMES, System

# LTM+ is the corpus together with the piece so far.
_LTM, _LTM_PLUS, _STM = (1, 0), (1, 1), (0, 1)
MEMORY_PARTS = {"LTM": [_LTM], "LTM+": [_LTM_PLUS], "STM": [_STM], "BOTH": [_LTM, _STM], "BOTH+": [_LTM_PLUS, _STM]}


class Choices(NamedTuple):
    """The distributions for several drafts, end to end. Logarithms are natural."""

    cuts: Ints
    values: Ints
    logs: Floats

    @property
    def drafts(self) -> Ints:
        """The draft that each value belongs to."""
        return np.repeat(np.arange(len(self.cuts) - 1), np.diff(self.cuts))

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


class Predictor:
    """It changes the short-term counts as it works, so it belongs to one thread."""

    def __init__(self, attribute: int, system: System, domain: Domain, counts: Counts) -> None:
        self.attribute, self.system, self.counts = attribute, system, counts
        self._memories = np.array(MEMORY_PARTS[system.memory])
        self._recipe = Recipe(system.combine == "geometric", system.bias, SCHEMES.index(system.ls), system.ls_bias)
        self.choose_from(domain)

    def choose_from(self, domain: Domain) -> None:
        self.domain = domain
        space = working_space(domain, len(self.counts.codes.salts), self.system.order)
        self._options, self._backoff, self.parts = space

    def predict(self, rows: Ints, drafts: Ints, tallied: bool = False) -> Choices:
        """`drafts` are linked chords whose earlier attributes are settled, following any of `rows`.

        For one draft, `tallied` leaves the counts behind the prediction in `parts`.
        """
        if tallied or len(self.parts.tallies):
            count, widest = self.parts.logs.shape
            self.parts = self.parts._replace(
                tallies=np.zeros((count * tallied, self.system.order + 1, widest + 1), np.int64)
            )
        counts, most = self.counts, len(drafts) * self.parts.logs.shape[1]
        if len(self._backoff.place_of) < len(counts.trie.symbols):
            self._backoff = self._backoff._replace(place_of=np.full(len(counts.trie.symbols), -1))
        cuts, values, logs = np.empty(len(drafts) + 1, np.int64), np.empty(most, np.int32), np.empty(most)
        model = counts.codes, counts.trie, self._memories, self._recipe, self.domain
        work = self._options, self._backoff, self.parts
        predict(*model, rows, counts.ends, self.attribute, drafts, *work, cuts, values, logs)
        return Choices(cuts, values[: cuts[-1]], logs[: cuts[-1]])
