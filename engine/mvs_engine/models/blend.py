"""The log-linear model: a choice scores a learnt weight for the symbol that each feature gives it.

The advice of any PPM viewpoints is added in, each with a learnt weight for the order that it matched. Features'
weights share one table, in which a symbol's own high bits are its place.
"""

from collections.abc import Callable
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner, kernel
from mvs_engine.models.combination import SILENT
from mvs_engine.models.predictor import Advice, Choices
from mvs_engine.models.spec import Stage
from mvs_engine.networks.weights import Arrays
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES
from mvs_engine.viewpoints.symbols import UNDEFINED, Codes, add_open_part, compile_viewpoints, known_part

TABLE_BITS = {"Duration": 17, "Cont": 17, "Pitch": 20}
ORDERS = 8
"""Advice has a weight for having matched nothing, and for each order up to this less two."""
EPOCHS, RATE, CAUTION = 4, 0.065, 0.6
"""AdaGrad's passes and step, and the squared gradient that each weight is taken to have met already."""
ADVICE_RATE = 0.05
NEGLIGIBLE = 0.002
"""A choice that is less likely than this moves no weights."""


class Scales(NamedTuple):
    codes: Codes
    attribute: int
    unknown: int
    table: NDArray[np.float32]
    trust: Floats
    """By adviser and order."""


class Pans(NamedTuple):
    """Room for one draft."""

    values: Ints
    sums: Ints
    slots: Ints
    """By feature and choice: its place in the table, or -1 in the first if the feature is undefined."""
    logs: Floats


@inner
def _order(advice: Advice, draft: int, adviser: int) -> int:
    return int(min(advice.orders[draft, adviser] + 1, ORDERS - 1))


@inner
def _weigh(scales: Scales, rows: Ints, now: Ints, draft: int, choices: Choices, advice: Advice, pans: Pans) -> int:
    """Leave the draft's log probabilities in `pans`. Returns how many choices it has."""
    first, count = choices.cuts[draft], choices.cuts[draft + 1] - choices.cuts[draft]
    values, sums, logs, mask = pans.values[:count], pans.sums[:count], pans.logs[:count], len(scales.table) - 1
    for choice in range(count):
        values[choice], logs[choice] = choices.values[first + choice], 0
    for feature in range(len(pans.slots)):
        slots = pans.slots[feature]
        known = known_part(scales.codes, feature, rows, now, scales.unknown) if count > 1 else UNDEFINED
        if known == UNDEFINED:
            slots[0] = -1
            continue
        for choice in range(count):
            sums[choice] = known
        add_open_part(scales.codes, feature, rows, now, scales.attribute, values, sums)
        for choice in range(count):
            slots[choice] = sums[choice] >> 40 & mask
            logs[choice] += scales.table[slots[choice]]
    for adviser in range(len(scales.trust)):
        for choice in range(count * (advice.orders[draft, adviser] != SILENT)):
            logs[choice] += scales.trust[adviser, _order(advice, draft, adviser)] * advice.logs[first + choice, adviser]
    most, total = -1e300, 0.0
    for choice in range(count):
        most = max(most, logs[choice])
    for choice in range(count):
        total += exp(logs[choice] - most)
    for choice in range(count):
        logs[choice] -= most + log(total)
    return int(count)


@kernel
def _predict(scales: Scales, rows: Ints, drafts: Ints, choices: Choices, advice: Advice, pans: Pans) -> None:
    for draft in range(len(drafts)):
        for choice in range(_weigh(scales, rows, drafts[draft], draft, choices, advice, pans)):
            choices.logs[choices.cuts[draft] + choice] = pans.logs[choice]


@kernel
def _learn(
    scales: Scales,
    squares: Scales,
    rows: Ints,
    places: Ints,
    order: Ints,
    choices: Choices,
    advice: Advice,
    pans: Pans,
    rate: float,
) -> None:
    """One pass down the gradient of the surprise, which for each weight is what was chosen less what was expected."""
    for draft in order:
        now = rows[places[draft]]
        count = _weigh(scales, rows, now, draft, choices, advice, pans)
        errors = pans.logs[:count]
        for choice in range(count):
            errors[choice] = (pans.values[choice] == now[scales.attribute]) - exp(errors[choice])
        for slots in pans.slots:
            # Choices that share a symbol share its weight, so their errors are summed before it moves.
            for choice in range(count * (slots[0] >= 0)):
                if abs(errors[choice]) > NEGLIGIBLE:
                    squares.table[2 * slots[choice] + 1] += errors[choice]
            for choice in range(count * (slots[0] >= 0)):
                if abs(errors[choice]) > NEGLIGIBLE:
                    slot = slots[choice]
                    step, squares.table[2 * slot + 1] = squares.table[2 * slot + 1], 0
                    squares.table[2 * slot] += step * step
                    scales.table[slot] += rate * step / sqrt(squares.table[2 * slot])
        for adviser in range(len(scales.trust)):
            if advice.orders[draft, adviser] != SILENT:
                step, cell = 0.0, (adviser, _order(advice, draft, adviser))
                for choice in range(count):
                    step += errors[choice] * advice.logs[choices.cuts[draft] + choice, adviser]
                squares.trust[cell] += step * step
                scales.trust[cell] += ADVICE_RATE * step / sqrt(squares.trust[cell])


class Weigher:
    """One task's features, with their weights or, before it has learnt, zeros."""

    def __init__(self, stage: Stage, name: str, tessitura: Floats, arrays: Arrays | None = None) -> None:
        self.features = stage.system(name).features
        advisers = len(stage.viewpoints(name)) * len(stage.system(name).sides)
        arrays = arrays or {"table": np.zeros(1 << TABLE_BITS[name], np.float32), "trust": np.zeros((advisers, ORDERS))}
        codes = compile_viewpoints(self.features, stage.predicted, tessitura, False)
        self.scales = Scales(
            codes, ALL_ATTRIBUTES.index(name), stage.unknown_bits(name), arrays["table"], arrays["trust"]
        )
        self.tessitura, self._pans = tessitura, self._room(0)

    def _room(self, width: int) -> Pans:
        return Pans(
            np.empty(width, int), np.empty(width, int), np.empty((len(self.features), width), int), np.empty(width)
        )

    def _pans_for(self, choices: Choices) -> Pans:
        if len(self._pans.logs) < (width := choices.sizes.max(initial=1)):
            self._pans = self._room(width)
        return self._pans

    def predict(self, rows: Ints, drafts: Ints, choices: Choices, advice: Advice) -> None:
        """Put its own log probabilities in `choices`."""
        _predict(self.scales, rows, drafts, choices, advice, self._pans_for(choices))

    def working(self, choices: Choices, advice: Advice) -> tuple[Ints, Floats, Floats]:
        """After predicting one draft: the features that are defined, their weights by choice, and each adviser's."""
        slots, trust = self._pans.slots[:, : len(choices.values)], self.scales.trust
        defined = np.flatnonzero(slots[:, 0] >= 0)
        return (
            defined,
            self.scales.table[slots[defined]].astype(float),
            trust[np.arange(len(trust)), (advice.orders[0] + 1).clip(0, ORDERS - 1)],
        )

    def learn(
        self,
        rows: Ints,
        places: Ints,
        choices: Choices,
        advice: Advice,
        drafts: Ints,
        report: Callable[[float], object],
        epochs: int = EPOCHS,
    ) -> Arrays:
        """From some of the drafts, which are the rows at `places`. `report` is told the share done."""
        # Beside each weight's sum of squares is room for its gradient.
        squares = self.scales._replace(
            table=np.tile(np.array([CAUTION, 0], np.float32), len(self.scales.table)),
            trust=np.full_like(self.scales.trust, 10),
        )
        chance, open_ = np.random.default_rng(0), drafts[choices.sizes[drafts] > 1]
        for epoch in range(epochs):
            report(epoch / epochs)
            _learn(
                self.scales,
                squares,
                rows,
                places,
                chance.permutation(open_),
                choices,
                advice,
                self._pans_for(choices),
                RATE * (1 - epoch / epochs),
            )
        return {"table": self.scales.table, "trust": self.scales.trust}
