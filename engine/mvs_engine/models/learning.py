"""Training one of a stage's networks, or one task's features, on a corpus."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.blend import Weigher
from mvs_engine.models.encoding import Encoder, find_symbols
from mvs_engine.models.lessons import Lessons
from mvs_engine.models.spec import Stage
from mvs_engine.networks.design import Network
from mvs_engine.networks.events import Epoch, Events, Question, events_of, rounded
from mvs_engine.networks.mathematics import first_arrays
from mvs_engine.networks.weights import Arrays, Weights
from mvs_engine.progress import Progress
from mvs_engine.viewpoints.chords import PREVIOUS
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
        raise InputError('training a network needs the “train” extra, as in: pip install ".[train]"')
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
    lessons = Lessons(stage, domain, corpus, left_out, split)
    encoder = Encoder(stage, network, symbols := find_symbols(stage, network, lessons.rows, lessons.tessitura))
    arrays: Arrays = first_arrays(network, encoder.shape)
    if network.memory != "STM":
        questions = tuple(_questions(lessons, encoder, number, progress) for number in range(len(encoder.attributes)))
        whole = encoder.whole(lessons.rows, lessons.rows)
        events = events_of(lessons.rows[:, PREVIOUS], whole, questions, network.context)
        arrays = fitted(network, arrays, encoder.blanks, events, lessons.tunes, progress, watch)
    # Half precision halves the files, and moves no figure in its third place.
    arrays = {name: array.astype(np.float16) for name, array in arrays.items()}
    return Weights(corpus.name, corpus.outlines_without(left_out), symbols, arrays)


def _questions(lessons: Lessons, encoder: Encoder, number: int, progress: Progress) -> Question:
    rows, found = lessons.rows, lessons.choices(ATTRIBUTES[encoder.attributes[number]], encoder.advised, progress)
    width = rounded(max(choices.sizes.max() for _, choices, _ in found) + 1)
    parts = [encoder.question(number, rows, rows[places], choices, advice, width) for places, choices, advice in found]
    order = np.argsort(lessons.places)
    question = Question(*(np.concatenate(own)[order] for own in zip(*parts, strict=True)))
    # A choice of blanks that is never right teaches the network that a symbol it has not met is unlikely.
    question.open[:, -1] = question.open.sum(axis=1) > 1
    return question


def learn_features(
    stage: Stage, name: str, domain: str, corpus: Corpus, left_out: Sequence[int], split: str, progress: Progress
) -> Weights:
    def report(share: float) -> None:
        progress(f"Learning the {stage.words} from {corpus.name}", share)

    lessons = Lessons(stage, domain, corpus, left_out, split)
    weigher, choices = Weigher(stage, name, lessons.tessitura), lessons.all_choices(name, lambda *_: report(0))
    arrays = weigher.learn(lessons.rows, lessons.places, *choices, np.arange(len(lessons.places)), report)
    return Weights(corpus.name, corpus.outlines_without(left_out), {"tessitura": lessons.tessitura}, arrays)
