"""Labelling each event of a sequence with an RTDRBM that is fed its own predictions (Cherla 2016, §7.1)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.errors import InputError
from mvs_engine.models.learning import fitted
from mvs_engine.networks.design import Network
from mvs_engine.networks.events import Events, Question, Shape, even_spread, events_of, numbered, rounded
from mvs_engine.networks.mathematics import Equations, first_arrays, log_softmax
from mvs_engine.progress import Progress, quietly
from mvs_engine.viewpoints.notation import Viewpoint

# Its inputs are the caller's own features, so the design's viewpoints are never read.
_UNREAD = (Viewpoint.parse("(Pitch)S"),)
DESIGN = Network("rtdrbm", _UNREAD, _UNREAD, "logistic", context=0)


class Labeller:
    """A sequence is a table of whole numbers, by event and feature. Labels count from 0."""

    def __init__(
        self, sequences: Sequence[Ints], labels: Sequence[Ints], progress: Progress = quietly, **settings: Any
    ) -> None:
        """Train one. `settings` are a network's."""
        if not sequences or list(map(len, sequences)) != list(map(len, labels)):
            raise InputError("every event of every sequence needs a label")
        network, features = replace(DESIGN, **settings), np.concatenate(sequences)
        self._context, self._labels = network.context, int(np.concatenate(labels).max()) + 1
        self._vocabulary, inputs = np.unique(_codes(features)), features.shape[1]
        shape = Shape(rounded(len(self._vocabulary)), (self._labels,), (0,))
        owners = np.pad(self._vocabulary % inputs, (0, shape.inputs - len(self._vocabulary)), constant_values=-1)
        pieces = np.split(np.arange(len(features)), np.cumsum(list(map(len, sequences)))[:-1])
        blanks = even_spread(owners, inputs)
        events = self._events(features, [piece[0] for piece in pieces], np.concatenate(labels))
        arrays = fitted(
            network, first_arrays(network, shape), blanks, events, [[p] for p in pieces], progress, lambda _: None
        )
        self._net = Equations(np, network, arrays, blanks)

    def _events(self, features: Ints, starts: Sequence[int], labels: Ints) -> Events:
        count, whole = len(features), numbered(_codes(features), self._vocabulary)
        previous = np.where(np.isin(np.arange(count), starts), -1, np.arange(count) - 1)
        offers, nothing = np.tile(np.arange(self._labels)[:, None], (count, 1, 1)), np.zeros((count, 0), np.float32)
        question = Question(whole, offers, np.ones((count, self._labels), bool), nothing, nothing, labels)
        return events_of(previous, whole, (question,), self._context)

    def probabilities(self, sequence: Ints) -> Floats:
        """By event and label."""
        net, events = self._net, self._events(sequence, [0], np.zeros(len(sequence), int))
        state, found = net.start, np.zeros((len(sequence), self._labels))
        for event, past in enumerate(net.past(events.before)):
            question = Question(*(part[event] for part in events.questions[0]))
            found[event] = np.exp(log_softmax(np, net.scores(0, past, state, question), question.open))
            state = net.step(state, past + net.present(question.known) + found[event] @ net.own(0, "out"))
        return found


def _codes(features: Ints) -> Ints:
    return np.asarray(features.astype(np.int64) * features.shape[1] + np.arange(features.shape[1]))
