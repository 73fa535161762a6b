"""A stage's chords as a network's symbols."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.models.predictor import Advice, Choices
from mvs_engine.models.spec import Stage
from mvs_engine.networks.design import Network
from mvs_engine.networks.events import Array, Question, Shape, even_spread, numbered, rounded
from mvs_engine.networks.weights import Arrays
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ATTRIBUTES
from mvs_engine.viewpoints.symbols import UNDEFINED, Codes, compile_viewpoints, symbols_of


class _Reader(NamedTuple):
    """Some viewpoints, and the symbols of theirs that a network knows."""

    codes: Codes
    vocabulary: Ints

    def read(self, rows: Ints, drafts: Ints) -> Ints:
        return numbered(symbols_of(self.codes, rows, drafts), self.vocabulary)


def _lists(stage: Stage, network: Network) -> dict[str, Sequence[Viewpoint]]:
    return {"inputs": network.inputs, **stage.outputs(network)}


def find_symbols(stage: Stage, network: Network, rows: Ints, tessitura: Floats) -> Arrays:
    """All that the viewpoints make of these chords: a sorted list for the inputs, and one for each attribute."""
    found: dict[str, Array] = {"tessitura": tessitura}
    for name, viewpoints in _lists(stage, network).items():
        symbols = symbols_of(compile_viewpoints(viewpoints, stage.predicted, tessitura, False), rows, rows).ravel()
        # 1 is no viewpoint's symbol, and keeps the list from being empty.
        found[name], firsts = np.unique(np.r_[np.where(symbols == UNDEFINED, 1, symbols), 1], return_index=True)
        if name == "inputs":
            found["owners"] = np.where(found[name] == 1, -1, firsts % len(viewpoints))
    return found


def shape_of(stage: Stage, network: Network, symbols: Arrays) -> Shape:
    outputs = stage.outputs(network)
    return Shape(
        rounded(len(symbols["inputs"])),
        tuple(rounded(len(viewpoints) + len(symbols[name])) for name, viewpoints in outputs.items()),
        tuple(len(stage.viewpoints(name)) * len(stage.system(name).sides) * network.advised for name in outputs),
    )


class Encoder:
    def __init__(self, stage: Stage, network: Network, symbols: Arrays) -> None:
        self.advised, self.shape = network.advised, shape_of(stage, network, symbols)
        self._inputs, *self._outputs = (
            _Reader(compile_viewpoints(viewpoints, stage.predicted, symbols["tessitura"], False), symbols[name])
            for name, viewpoints in _lists(stage, network).items()
        )
        self.attributes = [ATTRIBUTES.index(name) for name in stage.outputs(network)]
        """In the order of the network's questions."""
        self._settled = [
            np.array([stage.knows(viewpoint, name) for viewpoint in network.inputs]) for name in stage.outputs(network)
        ]
        owners = np.pad(symbols["owners"], (0, self.shape.inputs - len(symbols["owners"])), constant_values=-1)
        self.blanks = even_spread(owners, len(network.inputs))

    def whole(self, rows: Ints, chords: Ints) -> Ints:
        return self._inputs.read(rows, chords)

    def known(self, number: int, whole: Ints) -> Ints:
        return np.where(self._settled[number], whole, np.arange(whole.shape[1], dtype=np.int32))

    def answered(self, number: int, rows: Ints, chords: Ints, whole: Ints) -> Question:
        """A question whose only choice is the one that was made."""
        offers, nothing = self._outputs[number].read(rows, chords)[:, None], np.zeros((len(chords), 0), np.float32)
        return Question(self.known(number, whole), offers, nothing, nothing, nothing, np.zeros(len(chords), int))

    def question(self, number: int, rows: Ints, drafts: Ints, choices: Choices, advice: Advice, width: int) -> Question:
        """With `width` places for choices. Its answers are the values that the drafts have now."""
        attribute, owners, reader = self.attributes[number], choices.drafts, self._outputs[number]
        cells, count = (owners, choices.places), len(drafts)
        candidates = drafts[owners]
        candidates[:, attribute] = choices.values
        offers = np.empty((count, width, len(reader.codes.salts)), np.int32)
        offers[:] = np.arange(offers.shape[2])
        offers[cells] = reader.read(rows, candidates)
        possible, answers = np.arange(width) < choices.sizes[:, None], np.zeros(count, np.int32)
        right = choices.values == drafts[owners, attribute]
        answers[owners[right]] = cells[1][right]
        advisers = self.shape.advisers[number]
        logs = np.zeros((count, width, advisers), np.float32)
        logs[cells] = advice.logs[:, :advisers]
        entropy = -(np.exp(logs) * logs * possible[..., None]).sum(axis=1) / choices.sizes.clip(1)[:, None]
        signs = np.concatenate([entropy, np.log(advice.orders[:, :advisers] + 3.0) - 1], axis=1, dtype=np.float32)
        return Question(self.known(number, self.whole(rows, drafts)), offers, possible, logs, signs, answers)
