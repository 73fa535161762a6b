"""A trained network following a tree of chords."""

from collections.abc import Mapping

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.models.encoding import Encoder
from mvs_engine.models.predictor import Advice, Choices, Predictor
from mvs_engine.models.spec import Stage
from mvs_engine.networks.design import Network
from mvs_engine.networks.events import Array, Question, looking_back
from mvs_engine.networks.mathematics import Equations, by_choice, log_softmax, logistic
from mvs_engine.networks.weights import Weights
from mvs_engine.viewpoints.chords import PREVIOUS

ONLINE_RATES = {"LTM+": 0.25, "STM": 1.5}
RECALLED = 16
"""How many chords back the influence of earlier ones is measured."""


class Listener:
    """It keeps a state after each row, and last in each array, the state before any.

    An online network (§8.2.2) also learns from the piece as it goes, in an extra layer of output weights that starts
    at zero. So it needs no autodiff library, and each line of a search has its own memory.
    """

    def __init__(self, stage: Stage, network: Network, weights: Weights) -> None:
        self.network, self.weights = network, weights
        self.encoder = Encoder(stage, network, weights.symbols)
        arrays = {name: array.astype(np.float32) for name, array in weights.arrays.items()}
        self.net = Equations(np, network, arrays, self.encoder.blanks)
        self.restart()

    def restart(self) -> None:
        self._whole = np.arange(len(self.network.inputs), dtype=np.int32)[None]
        self._states = self.net.start[None]
        online = self.encoder.shape.outputs if self.network.memory in ONLINE_RATES else ()
        self._learnt = [np.zeros((1, self.network.hidden + 1, symbols), np.float32) for symbols in online]

    def _past(self, rows: Ints, lasts: Ints) -> Array:
        return self.net.past(self._whole[looking_back(rows[:, PREVIOUS], lasts, self.network.context)])

    def _cues(self, drive: Array) -> Array:
        """What online learning goes by: the hidden layer at unit length, so that one rate suits any network."""
        hidden = logistic(np, drive)
        hidden -= hidden.mean(axis=-1, keepdims=True)
        hidden /= np.linalg.norm(hidden, axis=-1, keepdims=True) + 1e-6
        return np.concatenate([hidden, np.full((len(hidden), 1), 0.6, np.float32)], axis=-1)

    def _online_scores(self, number: int, drive: Array, lasts: Ints) -> Array:
        return (self._cues(drive)[:, None] @ self._learnt[number][lasts])[:, 0]

    def _logs(self, number: int, past: Array, states: Array, lasts: Ints, question: Question) -> Floats:
        scores = self.net.scores(number, past, states, question)
        if self._learnt:
            online = self._online_scores(number, self.net.drive(number, past, states, question), lasts)
            scores += by_choice(np, online, question.offers)
        return np.asarray(log_softmax(np, scores.astype(float), question.open))

    def _question(
        self, attribute: int, rows: Ints, drafts: Ints, choices: Choices, advice: Advice
    ) -> tuple[int, Question]:
        number, width = self.encoder.attributes.index(attribute), choices.sizes.max(initial=1)
        return number, self.encoder.question(number, rows, drafts, choices, advice, width)

    def predict(self, attribute: int, rows: Ints, drafts: Ints, choices: Choices, advice: Advice) -> Floats:
        """The log probability of each of the choices."""
        (number, question), lasts = self._question(attribute, rows, drafts, choices, advice), drafts[:, PREVIOUS]
        return self._logs(number, self._past(rows, lasts), self._states[lasts], lasts, question)[question.open]

    def trust(self, attribute: int, rows: Ints, drafts: Ints, choices: Choices, advice: Advice) -> Floats:
        """For one draft, the weight that an advised network gives to each adviser."""
        (number, question), lasts = self._question(attribute, rows, drafts, choices, advice), drafts[:, PREVIOUS]
        drive = self.net.drive(number, self._past(rows, lasts), self._states[lasts], question)
        return np.asarray(self.net.trust(number, drive, 1)[0], float)

    def add_rows(self, rows: Ints, start: int, stop: int, predictors: Mapping[int, Predictor]) -> None:
        """An online network asks the `predictors` what else could have been chosen."""
        if len(self._whole) <= stop:
            grown = [
                np.resize(kept, (2 * stop + 1, *kept.shape[1:])) for kept in (self._whole, self._states, *self._learnt)
            ]
            for new, old in zip(grown, (self._whole, self._states, *self._learnt), strict=True):
                new[-1] = old[-1]
            self._whole, self._states, *self._learnt = grown
        self._whole[start:stop] = self.encoder.whole(rows, rows[start:stop])
        if not self.network.traits.recurrent and not self._learnt:
            return
        chords, whole, lasts = rows[start:stop], self._whole[start:stop], rows[start:stop, PREVIOUS]
        questions = tuple(
            self._question(attribute, rows, chords, *predictors[attribute].advise(rows, chords, wanted=False))[1]
            if self._learnt
            else self.encoder.answered(number, rows, chords, whole)
            for number, attribute in enumerate(self.encoder.attributes)
        )
        past = self._past(rows, lasts)
        push = self.net.push(past, whole, questions)
        for own in _generations(lasts - start):
            states = self._states[lasts[own]]
            for number, learnt in enumerate(self._learnt):
                question = Question(*(part[own] for part in questions[number]))
                learnt[start + own] = learnt[lasts[own]] + self._lesson(number, past[own], states, lasts[own], question)
            if self.network.traits.recurrent:
                self._states[start + own] = self.net.step(states, push[own])

    def _lesson(self, number: int, past: Array, states: Array, lasts: Ints, question: Question) -> Array:
        """A step of the delta rule: towards the symbols of the answer, and away from those that were expected."""
        expected = np.exp(self._logs(number, past, states, lasts, question))
        errors = (np.arange(expected.shape[1]) == question.answer[:, None]) - expected
        has = (question.offers[..., None] == np.arange(self.encoder.shape.outputs[number])).mean(axis=2)
        cues = self._cues(self.net.drive(number, past, states, question))
        return ONLINE_RATES[self.network.memory] * cues[:, :, None] * (errors[:, None] @ has)

    def influences(self, attribute: int, rows: Ints, draft: Ints, choices: Choices, advice: Advice) -> dict[int, float]:
        """For each of the rows just before: the nats that the draft's value loses if the network does not hear it."""
        chain = [int(draft[PREVIOUS])]
        while chain[-1] >= 0 and len(chain) <= (RECALLED if self.network.traits.recurrent else self.network.context):
            chain.append(int(rows[chain[-1], PREVIOUS]))
        heard, numbers = np.array(chain[-2::-1], int), range(len(self.encoder.attributes))
        # One trial for each row left unheard, and a last in which all are heard.
        unheard = np.r_[heard, -2][:, None]
        blank, trials = self._whole[-1], len(unheard)

        def past(last: int) -> Array:
            (places,) = looking_back(rows[:, PREVIOUS], np.array([last]), self.network.context)
            return self.net.past(np.where((places == unheard)[..., None], blank, self._whole[places]))

        states = np.repeat(self._states[chain[-1]][None], trials, axis=0)
        for row in heard if self.network.traits.recurrent else ():
            whole, chords = np.where(row == unheard, blank, self._whole[row]), rows[[row] * trials]
            questions = [self.encoder.answered(n, rows, chords, whole) for n in numbers]
            for question in questions:
                question.offers[row == unheard[:, 0]] = np.arange(question.offers.shape[2])
            states = self.net.step(states, self.net.push(past(rows[row, PREVIOUS]), whole, tuple(questions)))
        number, question = self._question(attribute, rows, draft[None], choices, advice)
        question = Question(*(np.repeat(part, trials, axis=0) for part in question))
        logs = self._logs(number, past(chain[0]), states, np.full(trials, chain[0]), question)[:, question.answer[0]]
        return dict(zip(heard.tolist(), (logs[-1] - logs[:-1]).tolist(), strict=True))


def _generations(lasts: Ints) -> list[Ints]:
    """The places of new rows, in groups that each follow only earlier groups. Older rows are below 0."""
    depths = np.zeros(len(lasts), int)
    for place in np.flatnonzero(lasts >= 0):
        depths[place] = depths[lasts[place]] + 1
    return np.split(np.argsort(depths, kind="stable"), np.cumsum(np.bincount(depths))[:-1])
