"""Contrastive divergence, by which the RBM and the RTRBM learn (Cherla 2016, §4.3.1 and §5.2.1)."""

import jax
import jax.numpy as jnp

from mvs_engine.networks.events import Array, Question
from mvs_engine.networks.mathematics import (
    IMPOSSIBLE,
    Equations,
    by_choice,
    chosen_symbols,
    log_sum_over_states,
    logistic,
)


def contrast(
    net: Equations, number: int, before: Array, state: Array, question: Question, blanks: Array, key: Array
) -> Array:
    """For each event, its free energy less that of what one Gibbs step makes of it. Its gradient is CD-1's."""
    inputs, out, prior = len(blanks), net.own(number, "out"), net.prior(number, state)
    seen = jnp.concatenate([question.known[..., None, :], before], axis=-2)
    biases = net.arrays["visible bias"] + (state @ net.arrays["visible lead"] if net.kind.recurrent else 0)
    biases = jnp.broadcast_to(biases, (*seen.shape[:-2], biases.shape[-1])).reshape(*seen.shape[:-1], -1)

    def drive(visible: Array, choices: Array) -> Array:
        label = out[chosen_symbols(jnp, question, choices)[..., 0]]
        return net.past(visible[..., 1:, :]) + net.present(visible[..., 0, :]) + net.recalled(state) + label

    def free_energy(visible: Array, choices: Array) -> Array:
        own = jnp.take_along_axis(biases, (visible - inputs).clip(0), axis=-1) * (visible >= inputs)
        label = jnp.take_along_axis(prior + jnp.zeros((*choices.shape, 1)), chosen_symbols(jnp, question, choices), -1)
        hidden = log_sum_over_states(jnp, "logistic", drive(visible, choices))
        return -own.sum(axis=(-2, -1)) - label[..., 0] - hidden.sum(axis=-1)

    keys = jax.random.split(key, 3)
    hidden = jax.random.bernoulli(keys[0], logistic(jnp, drive(seen, question.answer))).astype(jnp.float32)
    pulls = jnp.einsum("...h,lvh->...lv", hidden, net.tables["heard"][:, inputs:]) + biases
    pulls += jax.random.gumbel(keys[1], pulls.shape)
    # Each input is a group of units of which just one is on. A missing event stays missing.
    dreamt = inputs + jnp.where(blanks > 0, pulls[..., None, :], IMPOSSIBLE).argmax(axis=-1)
    scores = jnp.where(question.open, by_choice(jnp, hidden @ out.T + prior, question.offers), IMPOSSIBLE)
    dream = jnp.where(seen < inputs, seen, dreamt), jax.random.categorical(keys[2], scores)
    return free_energy(seen, question.answer) - free_energy(*dream)
