"""Each network's equations, once. `xp` is NumPy to predict and JAX to learn. Section numbers are Cherla's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mvs_engine.networks.design import Network
from mvs_engine.networks.events import Array, Question, Shape

COPIES = 4
"""A binomial unit counts from 0 to this."""
SIGNS = 2
"""What a network is told of each adviser: its entropy, and the order that it matched."""
WEIGHER = 16
"""The units that look over the advice on each choice."""
IMPOSSIBLE = -1e9


def sizes(network: Network, shape: Shape) -> dict[str, tuple[int, ...]]:
    """Every array that a network has. Those whose names end in `bias` or `start` begin at zero."""
    kind, hidden, lags = network.traits, network.hidden, network.context + 1
    found = {"heard": (lags, network.embedding or shape.inputs, hidden), "bias": (hidden,)}
    found |= {"embedding": (shape.inputs, network.embedding)} if network.embedding else {}
    found |= {"loop": (hidden, hidden), "start": (hidden,)} if kind.recurrent else {}
    if network.kind == "gru":
        found |= {"gated": (network.embedding or shape.inputs, 3 * hidden), "gating": (hidden, 3 * hidden)}
        found |= {"gate bias": (3 * hidden,)}
    if kind.generative:
        found |= {"visible bias": (lags * shape.inputs,)}
        found |= {"visible lead": (hidden, lags * shape.inputs)} if kind.recurrent else {}
    for number, (symbols, advisers) in enumerate(zip(shape.outputs, shape.advisers, strict=True)):
        own = {"out": (symbols, hidden), "bias": (symbols,)}
        own |= {"lead": (hidden, symbols)} if kind.recurrent and network.kind != "rnn" else {}
        if advisers:
            own |= {"signs": (SIGNS * advisers, hidden), "trust": (hidden, advisers), "trust bias": (advisers,)}
            own |= {"advice": (advisers, WEIGHER), "mood": (hidden, WEIGHER), "verdict": (WEIGHER,)}
        found |= {f"{number} {name}": size for name, size in own.items()}
    return found


def first_arrays(network: Network, shape: Shape) -> dict[str, Array]:
    chance, arrays = np.random.default_rng(network.seed), {}
    # A short-term network keeps these weights, so they must tell contexts apart as they are.
    inputs = (2 if network.memory == "STM" else 0.3) / np.sqrt(len(network.inputs) * max(network.context, 1))
    for name, size in sizes(network, shape).items():
        if name.endswith(("bias", "start")) or (name[0].isdigit() and network.memory == "STM"):
            spread = 0.0
        elif name in ("heard", "gated"):
            spread = inputs / np.sqrt(network.embedding or 1)
        else:
            spread = 1.0 if name == "embedding" else 0.01 if name.endswith("trust") else 0.5 / np.sqrt(network.hidden)
        arrays[name] = chance.normal(0, spread, size).astype(np.float32)
    return arrays


def logistic(xp: Any, x: Array) -> Array:
    return 0.5 + 0.5 * xp.tanh(0.5 * x)


def activity(xp: Any, units: str, x: Array) -> Array:
    return xp.tanh(x) if units == "tanh" else logistic(xp, x) if units == "logistic" else xp.maximum(x, 0)


def below_zero(xp: Any, x: Array) -> Array:
    """A rectified unit's input, bent smoothly from −1 upwards so that it never reaches 0."""
    return xp.where(x < -1, x, -xp.exp(-1 - xp.clip(x, -1, 30)))


def log_sum_over_states(xp: Any, units: str, x: Array) -> Array:
    """log Σ exp(state · x) for one hidden unit of a Boltzmann machine (§7.2.2)."""
    if units == "rectified":
        # Its states run to infinity, so the sum converges only below zero. Far above, its logarithm is x + 1.
        return xp.maximum(x - 30, 0) - xp.log(-xp.expm1(below_zero(xp, x)))
    if units == "tanh":
        return abs(x) + xp.log(1 + xp.exp(-2 * abs(x)))
    top, ratio, total = COPIES if units == "binomial" else 1, xp.exp(-abs(x)), 1
    for _ in range(top):
        total = 1 + ratio * total
    return top * xp.maximum(x, 0) + xp.log(total)


def log_softmax(xp: Any, scores: Array, possible: Array) -> Array:
    scores = xp.where(possible, scores, IMPOSSIBLE)
    scores = scores - scores.max(axis=-1, keepdims=True)
    return scores - xp.log(xp.exp(scores).sum(axis=-1, keepdims=True))


def chosen_symbols(xp: Any, question: Question, choices: Array) -> Array:
    return xp.take_along_axis(question.offers, choices[..., None, None], axis=-2)[..., 0, :]


def by_choice(xp: Any, scores: Array, offers: Array) -> Array:
    """From the scores of symbols to those of the choices that have them."""
    found = xp.take_along_axis(scores, offers.reshape(*offers.shape[:-2], -1), axis=-1)
    return found.reshape(offers.shape).sum(axis=-1)


class Equations:
    """A network with its arrays. A `state` is what it remembers of the events before: its hidden layer, or nothing.

    `blanks` spreads each input evenly over its own symbols, which is how a missing event is shown (§4.4).
    """

    def __init__(self, xp: Any, network: Network, arrays: Mapping[str, Array], blanks: Array) -> None:
        self.xp, self.network, self.arrays, self.kind = xp, network, arrays, network.traits
        self.start = arrays.get("start", xp.zeros(0, np.float32))
        self.tables = {}
        for name in {"heard", "gated"} & arrays.keys():
            table = arrays["embedding"] @ arrays[name] if network.embedding else arrays[name]
            self.tables[name] = xp.concatenate([blanks @ table, table], axis=-2)

    def own(self, number: int, name: str) -> Array:
        return self.arrays[f"{number} {name}"]

    def past(self, before: Array) -> Array:
        """What the earlier events add to the hidden layer's input."""
        lags = 1 + np.arange(self.network.context)[:, None]
        return self.arrays["bias"] + self.tables["heard"][lags, before].sum(axis=(-3, -2))

    def present(self, known: Array) -> Array:
        return self.tables["heard"][0, known].sum(axis=-2)

    def recalled(self, state: Array) -> Array:
        return state @ self.arrays["loop"] if self.kind.recurrent else 0

    def push(self, past: Array, whole: Array, questions: tuple[Question, ...]) -> Array:
        """All that an event does to the state and that can be worked out without the state."""
        if self.network.kind == "gru":
            return self.tables["gated"][whole].sum(axis=-2) + self.arrays["gate bias"]
        push = past + self.present(questions[-1].known)
        for number, question in enumerate(questions if self.kind.boltzmann else ()):
            push += self.own(number, "out")[chosen_symbols(self.xp, question, question.answer)[..., 0]]
        return push

    def step(self, state: Array, push: Array) -> Array:
        """Equations 5.1, 5.2 and 7.1, and the gated unit of Cho and others (2014)."""
        if self.network.kind != "gru":
            return activity(self.xp, self.network.units, push + self.recalled(state))
        new, old = (self.xp.split(x, 3, axis=-1) for x in (push, state @ self.arrays["gating"]))
        reset, keep = logistic(self.xp, new[0] + old[0]), logistic(self.xp, new[1] + old[1])
        return keep * state + (1 - keep) * self.xp.tanh(new[2] + reset * old[2])

    def drive(self, number: int, past: Array, state: Array, question: Question) -> Array:
        """The hidden layer's whole input, before the answer is known."""
        drive = past + self.present(question.known) + self.recalled(state)
        return drive + question.signs @ self.own(number, "signs") if question.signs.shape[-1] else drive

    def prior(self, number: int, state: Array) -> Array:
        led = f"{number} lead" in self.arrays
        return self.own(number, "bias") + (state @ self.own(number, "lead") if led else 0)

    def symbol_scores(self, number: int, state: Array, drive: Array, keep: Array) -> Array:
        """Logarithms, less a constant. `keep` weighs the hidden units, and is all ones except under dropout."""
        out, units = self.own(number, "out"), self.network.units
        if self.kind.boltzmann:
            found = (log_sum_over_states(self.xp, units, drive[..., None, :] + out) * keep[..., None, :]).sum(axis=-1)
        else:
            found = (activity(self.xp, units, drive) * keep) @ out.T
        return found + self.prior(number, state)

    def trust(self, number: int, drive: Array, keep: Array) -> Array:
        """The power to which each adviser's probabilities are raised."""
        hidden, trusted = activity(self.xp, self.network.units, drive) * keep, self.own(number, "trust")
        return hidden @ trusted + self.own(number, "trust bias") + 1 / trusted.shape[1]

    def scores(self, number: int, past: Array, state: Array, question: Question, keep: Array | None = None) -> Array:
        """By choice."""
        xp, drive = self.xp, self.drive(number, past, state, question)
        keep = xp.ones(drive.shape[-1], np.float32) if keep is None else keep
        scores = by_choice(xp, self.symbol_scores(number, state, drive, keep), question.offers)
        if question.signs.shape[-1]:
            scores += (question.advice * self.trust(number, drive, keep)[..., None, :]).sum(axis=-1)
            mood = (activity(xp, self.network.units, drive) * keep) @ self.own(number, "mood")
            looks = xp.maximum(question.advice @ self.own(number, "advice") + mood[..., None, :], 0)
            scores += looks @ self.own(number, "verdict")
        return scores
