"""Training one of a stage's networks on a corpus."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.domains import Domain, find_chords, find_tessitura, stage_domain
from mvs_engine.models.encoding import Encoder, find_symbols
from mvs_engine.models.predictor import Predictor
from mvs_engine.models.spec import Stage, System
from mvs_engine.models.training import count
from mvs_engine.networks.design import Network
from mvs_engine.networks.events import Epoch, Events, Question, events_of, rounded
from mvs_engine.networks.mathematics import first_arrays
from mvs_engine.networks.weights import Arrays, Weights
from mvs_engine.progress import Progress
from mvs_engine.viewpoints.chords import DURATION, PREVIOUS, expand
from mvs_engine.viewpoints.primitives import ATTRIBUTES

HELD_BACK = 0.1
"""The share of tunes on which learning is stopped."""
Watch = Callable[[Epoch], object]


def can_train() -> bool:
    return bool(find_spec("jax") and find_spec("optax"))


def fitted(
    network: Network,
    start: Arrays,
    blanks: Any,
    events: Events,
    groups: Sequence[Sequence[Ints]],
    progress: Progress,
    watch: Watch,
) -> Arrays:
    """A group is the pieces of one tune, and a piece is the places of its events."""
    if not can_train():
        raise InputError("training a network needs the “train” extra, which the README says how to install")
    if len(groups) < 2:
        raise InputError("a network needs at least two tunes: one to learn from, and one to tell it when to stop")
    progress(activity := f"Training the {network.traits.words}", 0)
    from mvs_engine.networks.fitting import fit

    order, share = np.random.default_rng(network.seed).permutation(len(groups)), 0.0
    held, learnt = (
        [p for g in part for p in groups[g]] for part in np.split(order, [max(round(HELD_BACK * len(groups)), 1)])
    )

    def heard(epoch: Epoch | None) -> None:
        nonlocal share
        if epoch:
            watch(epoch)
            share = epoch.share_of(network.epochs, network.patience)
        progress(activity, share)

    return fit(network, start, blanks, events, learnt, held, heard)


def learn(
    stage: Stage,
    network: Network,
    domain: str,
    corpus: Corpus,
    left_out: Sequence[int],
    split: str,
    progress: Progress,
    watch: Watch = lambda _: None,
) -> Weights:
    """Nothing of the pieces `left_out` goes into it: no count, no symbol and no chord of the domain."""
    used = ~np.isin(corpus.owners, left_out)
    slices, owners = corpus.slices[used], corpus.owners[used]
    rows, origins = expand(slices, owners, stage.given, stage.voices)
    if not len(rows):
        raise InputError(f"the corpus “{corpus.name}” has nothing from which a network could learn the {stage.words}")
    tessitura = find_tessitura(slices)
    encoder = Encoder(stage, network, symbols := find_symbols(stage, network, rows, tessitura))
    arrays: Arrays = first_arrays(network, encoder.shape)
    if network.memory != "STM":
        groups: dict[int, list[Ints]] = {}
        pieces, firsts = np.unique(owners[origins], return_index=True)
        for piece, places in zip(pieces, np.split(np.arange(len(rows)), firsts[1:]), strict=True):
            groups.setdefault(corpus.tunes[piece] if split == "tune" else piece, []).append(places)
        choosable = stage_domain(stage, find_chords(slices, stage.voices == "S", domain), rows[:, DURATION])
        tunes, whole = list(map(np.concatenate, groups.values())), encoder.whole(rows, rows)
        questions = tuple(
            _questions(stage, encoder, number, choosable, rows, tunes, tessitura, progress)
            for number in range(len(encoder.attributes))
        )
        events = events_of(rows[:, PREVIOUS], whole, questions, network.context)
        arrays = fitted(network, arrays, encoder.blanks, events, list(groups.values()), progress, watch)
    # Half precision halves the files, and moves no figure in its third place.
    arrays = {name: array.astype(np.float16) for name, array in arrays.items()}
    return Weights(corpus.name, corpus.outlines_without(left_out), symbols, arrays)


def _questions(
    stage: Stage,
    encoder: Encoder,
    number: int,
    domain: Domain,
    rows: Ints,
    tunes: list[Ints],
    tessitura: Floats,
    progress: Progress,
) -> Question:
    """The advice on each tune comes from the counts of the others, as it will on a tune that is new."""
    name = ATTRIBUTES[encoder.attributes[number]]
    stage = stage if encoder.advised else stage.with_system(name, System(()))
    counts = count(stage, name, [stage.system(name)], rows, tessitura)
    predictor, found = Predictor(stage, name, [stage.system(name)], domain, counts), []
    for places in tunes:
        progress("Preparing the network's lessons", 0)
        counts.learn(counts.ends[places], -1)
        found.append(predictor.advise(rows, rows[places]))
        counts.learn(counts.ends[places], 1)
    most = max(np.diff(choices.cuts).max() for choices, _ in found)
    parts = [encoder.question(number, rows, rows[p], *f, rounded(most + 1)) for p, f in zip(tunes, found, strict=True)]
    order = np.argsort(np.concatenate(tunes))
    question = Question(*(np.concatenate(own)[order] for own in zip(*parts, strict=True)))
    # A choice of blanks that is never right teaches the network that a symbol it has not met is unlikely.
    question.open[:, -1] = question.open.sum(axis=1) > 1
    return question
