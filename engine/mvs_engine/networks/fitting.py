"""Gradient descent with early stopping. The gradients are JAX's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from mvs_engine.arrays import Ints
from mvs_engine.errors import InputError
from mvs_engine.networks.contrast import contrast
from mvs_engine.networks.design import Network
from mvs_engine.networks.events import Array, Epoch, Events
from mvs_engine.networks.mathematics import Equations, log_softmax
from mvs_engine.networks.weights import Arrays

WINDOW = 32
"""Gradients go back through at most so many events. The state itself is carried on."""
STEPS = 40
"""In an epoch, roughly. A larger corpus has larger batches."""
MOST_LANES = 32
AVERAGING = 0.98
"""The weights that are kept are a running mean of those passed through, which smooths out the last batches."""
# Inputs are blanked at this share of the rate at which hidden units are dropped.
BLANKING = 0.4


def _batches(events: Events, pieces: Sequence[Ints], lanes: int) -> Iterator[tuple[Events, Array]]:
    """Whole pieces end to end in lanes, cut into windows of one size; and which places hold an event."""
    filled: list[list[Ints]] = [[] for _ in range(lanes)]
    lengths = np.zeros(lanes, int)
    for piece in pieces:
        filled[lane := int(lengths.argmin())].append(piece)
        lengths[lane] += len(piece)
    order = np.full((lengths.max() + -lengths.max() % WINDOW, lanes), -1)
    for lane, own in enumerate(filled):
        order[: lengths[lane], lane] = np.concatenate([order[:0, 0], *own])
    for window in np.split(order, len(order) // WINDOW):
        yield jax.tree.map(partial(np.take, indices=window, axis=0), events), window >= 0


def _losses(network: Network, arrays: Arrays, blanks: Array, batch: Events, state: Array, key: Array | None) -> Any:
    """By event: what is minimised, in nats; and the last state. With no `key` it is the plain surprise."""
    net, keep = Equations(jnp, network, arrays, blanks), None
    if key is not None and network.dropout and not net.kind.generative:
        keys = jax.random.split(key, 3)

        def blanked(symbols: Array, key: Array) -> Array:
            lost = jax.random.bernoulli(key, BLANKING * network.dropout, symbols.shape)
            return jnp.where(lost, jnp.arange(len(blanks)), symbols)

        batch = batch._replace(before=blanked(batch.before, keys[0]), whole=blanked(batch.whole, keys[1]))
        keep = jax.random.bernoulli(keys[2], 1 - network.dropout, (*batch.opens.shape, network.hidden))
        keep = keep / (1 - network.dropout)
    past, states = net.past(batch.before), state
    if net.kind.recurrent:

        def step(state: Array, event: tuple[Array, Array]) -> tuple[Array, Array]:
            state = jnp.where(event[0][:, None], net.start, state)
            return net.step(state, event[1]), state

        state, states = jax.lax.scan(step, state, (batch.opens, net.push(past, batch.whole, batch.questions)))
    losses = jnp.zeros(batch.opens.shape)
    for number, question in enumerate(batch.questions):
        if key is not None and net.kind.generative:
            losses += contrast(net, number, batch.before, states, question, blanks, jax.random.fold_in(key, number))
        else:
            logs = log_softmax(jnp, net.scores(number, past, states, question, keep), question.open)
            losses -= jnp.take_along_axis(logs, question.answer[..., None], axis=-1)[..., 0]
    return losses, state


def _optimiser(rate: Array, decay: Array) -> Any:
    decayed = partial(jax.tree.map, lambda array: array.ndim > 1)
    return optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(rate, weight_decay=decay, mask=decayed))


@partial(jax.jit, static_argnums=0, donate_argnums=1)
def _learn(network: Network, learner: Any, fixed: Any, batch: Events, real: Array, state: Array) -> Any:
    (arrays, mean, moments, count), (blanks, rate, decay, key) = learner, fixed

    def loss(arrays: Arrays) -> tuple[Array, Array]:
        losses, last = _losses(network, arrays, blanks, batch, state, jax.random.fold_in(key, count))
        return (losses * real).mean(), last

    gradients, last = jax.grad(loss, has_aux=True)(arrays)
    updates, moments = _optimiser(rate, decay).update(gradients, moments, arrays)
    arrays = optax.apply_updates(arrays, updates)
    mean = optax.incremental_update(arrays, mean, jnp.maximum(1 - AVERAGING, 4 / (count + 4)))
    return (arrays, mean, moments, count + 1), last


@partial(jax.jit, static_argnums=0)
def _test(network: Network, arrays: Arrays, blanks: Array, batch: Events, real: Array, state: Array) -> Any:
    losses, last = _losses(network, arrays, blanks, batch, state, None)
    return (losses * real).sum(), last


def fit(
    network: Network,
    arrays: Arrays,
    blanks: Array,
    events: Events,
    learnt: Sequence[Ints],
    held: Sequence[Ints],
    watch: Callable[[Epoch | None], object],
) -> Arrays:
    """The weights of the epoch that did best on the pieces `held` back. A piece is the places of its events.

    `watch` hears of each epoch, and is called with None after each batch, so that it can cancel.
    """
    chance, count = np.random.default_rng(network.seed), sum(map(len, learnt))
    lanes = int(np.clip(2 ** np.rint(np.log2(count / WINDOW / STEPS)), 2, MOST_LANES))
    # What does not change the equations must not make JAX compile them again.
    design = replace(network, seed=0, rate=1, decay=0, epochs=1, patience=1, memory="LTM", weights=())
    fixed = jax.device_put((blanks, network.rate, network.decay, jax.random.key(network.seed, impl="rbg")))
    moments = jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), jax.eval_shape(_optimiser(1, 0).init, arrays))
    learner = jax.device_put((arrays, arrays, moments, np.int32(0)), may_alias=False)
    start = np.zeros((lanes, network.hidden * network.traits.recurrent), np.float32)

    def bits(pieces: Sequence[Ints]) -> float:
        state, total = start, 0.0
        for batch, real in _batches(events, pieces, lanes):
            nats, state = _test(design, learner[1], fixed[0], batch, real, state)
            total += float(nats)
        return float(total / sum(map(len, pieces)) / np.log(2))

    best, least, best_epoch = arrays, np.inf, 0
    for epoch in range(1, network.epochs + 1):
        pieces, state = [learnt[place] for place in chance.permutation(len(learnt))], start
        if not network.traits.recurrent:
            pieces = np.array_split(chance.permutation(np.concatenate(pieces)), lanes)
        for batch, real in _batches(events, pieces, lanes):
            learner, state = _learn(design, learner, fixed, batch, real, state)
            watch(None)
        watch(result := Epoch(epoch, bits(learnt[: len(held)]), bits(held)))
        if result.held_back < least:
            best, least, best_epoch = jax.tree.map(np.array, learner[1]), result.held_back, epoch
        elif epoch >= best_epoch + network.patience:
            break
    if not best_epoch:
        raise InputError(f"the {network.traits.words} diverged: try a lower learning rate")
    return best
