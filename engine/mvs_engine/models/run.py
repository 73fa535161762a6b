"""A model at work on one tune: the interface on which generating, scoring and explaining are written."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.blend import Weigher
from mvs_engine.models.combination import mean_of
from mvs_engine.models.domains import Domain, find_chords, stage_domain
from mvs_engine.models.listening import Listener
from mvs_engine.models.predictor import Advice, Choices, Predictor
from mvs_engine.models.spec import Model, Stage
from mvs_engine.models.training import Trained, shared_training
from mvs_engine.models.weight_sets import weights_for_tune
from mvs_engine.networks.weights import Weights
from mvs_engine.progress import Progress, quietly
from mvs_engine.threads import in_parallel
from mvs_engine.viewpoints.chords import DURATION, PITCH, PREVIOUS, ROOM, WIDTH, link
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES

_WHOLE = np.ones(1)


class Panel(NamedTuple):
    """A prediction, with the members of the ensemble that made it."""

    choices: Choices
    listeners: list[Listener]
    members: list[Floats]
    """Each network's logarithms, and then those of the viewpoints' mean if that has a say of its own."""
    weights: Floats
    """Theirs, for the last draft."""
    advice: Advice


class StageRun:
    """One stage's predictions for a tree of chords.

    A draft is a row that names the chord it follows. Ask for each attribute in turn, fill it in,
    and `advance`. Any number of drafts may follow the same chord.
    """

    def __init__(
        self, stage: Stage, trained: Trained, domain: Domain, left_out: Sequence[int], weights: Sequence[Weights]
    ) -> None:
        """`weights` has a set for each of the stage's learners."""
        self.stage, self.trained, self.domain, self.left_out = stage, trained, domain, left_out
        self.listeners = [Listener(stage, *pair) for pair in zip(stage.networks, weights, strict=False)]
        self.weighers = {
            ALL_ATTRIBUTES.index(name): Weigher(stage, name, own.symbols["tessitura"], own.arrays)
            for name, own in zip(stage.learners, weights, strict=True)
            if isinstance(name, str)
        }
        self.restart()

    def restart(self) -> None:
        """Forget every chord of the tune."""
        self.rows: Ints = np.zeros((256, WIDTH), np.int32)
        self.used = 0
        for listener in self.listeners:
            listener.restart()
        self.predictors: dict[int, Predictor] = {}
        for name, system in self.stage.systems:
            shared, attribute = self.trained.counts[name], ALL_ATTRIBUTES.index(name)
            counts = shared.fork()
            for piece in self.left_out:
                counts.learn(shared.ends[self.trained.span(piece)], -1)
            self.predictors[attribute] = Predictor(self.stage, name, [system], self.domain, counts)

    def admit(self, chords: Ints | Sequence[int] = (), durations: Ints | Sequence[int] = ()) -> None:
        """Widen the domain to take in what a given piece, or a lock, needs."""
        old = self.domain
        new = stage_domain(self.stage, np.r_[old.chords, chords].astype(int), old.durations, bool(old.carried))
        new = new._replace(durations=np.union1d(old.durations, durations).astype(np.int64))
        if (len(new.chords), len(new.durations)) != (len(old.chords), len(old.durations)):
            self.domain = new
            for predictor in self.predictors.values():
                predictor.choose_from(new)

    def predict(self, attribute: int, drafts: Ints) -> Choices:
        return self.consult(attribute, drafts).choices

    def consult(self, attribute: int, drafts: Ints, tallied: bool = False) -> Panel:
        link(self.rows, drafts)
        predictor = self.predictors[attribute]
        listeners = [listener for listener in self.listeners if attribute in listener.encoder.attributes]
        advised = any(listener.network.advised for listener in listeners)
        counted, advice = predictor.advise(self.rows, drafts, tallied, advised or attribute in self.weighers)
        if weigher := self.weighers.get(attribute):
            weigher.predict(self.rows, drafts, counted, advice)
        members = [listener.predict(attribute, self.rows, drafts, counted, advice) for listener in listeners]
        members += [counted.logs] * (
            not listeners or bool(weigher) or (bool(len(predictor.counts.codes.salts)) and not advised)
        )
        logs, weights = members[0], _WHOLE
        if len(members) > 1:
            logs, weights = mean_of(
                np.array(members), counted.cuts, predictor.recipe.geometric, predictor.system.ensemble_bias
            )
        return Panel(Choices(counted.cuts, counted.values, logs), listeners, members, weights, advice)

    def advance(self, drafts: Ints) -> Ints:
        """Keep finished drafts, and return the numbers by which others can follow them."""
        start, stop = self.used, self.used + len(drafts)
        if stop > len(self.rows):
            self.rows = np.resize(self.rows, (2 * stop, WIDTH))
        self.rows[start:stop], self.used = drafts, stop
        link(self.rows, self.rows[start:stop])
        for predictor in self.predictors.values():
            predictor.counts.add_rows(self.rows, start, stop)
        for listener in self.listeners:
            listener.add_rows(self.rows, start, stop, self.predictors)
        return np.arange(start, stop)

    def follow(self, chords: Ints) -> None:
        """Advance through finished pieces, whatever they have."""
        self.admit(chords[:, PITCH], chords[chords[:, DURATION] != chords[:, ROOM], DURATION])
        self.advance(chords)

    def path(self, row: int) -> Ints:
        """The chords up to `row`, as a chain of their own."""
        chords = self.rows[ancestors(self.rows[:, PREVIOUS], row)]
        chords[:, PREVIOUS] = np.arange(len(chords)) - 1
        return chords


def ancestors(previous: Ints, index: int) -> list[int]:
    """`index` and all that it follows, earliest first."""
    found = []
    while index >= 0:
        found.append(index)
        index = int(previous[index])
    return found[::-1]


def start_runs(
    model: Model,
    corpus: Corpus,
    modes: tuple[int, ...],
    left_out: tuple[int, ...],
    tune: str = "",
    progress: Progress = quietly,
) -> list[StageRun]:
    """A run for each stage, knowing nothing of the pieces `left_out`, nor of the tune that has this outline."""
    prepared = []
    for stage in model.stages:
        trained = shared_training(
            replace(stage, networks=()), corpus, modes if all(system.by_mode for _, system in stage.systems) else (0, 1)
        )
        kept = ~np.isin(corpus.owners[trained.origins], left_out)
        if not kept.any():
            raise InputError(f"the corpus “{corpus.name}” has nothing to learn from but this tune itself")
        chords = known_chords(corpus, stage.voices == "S", model.domain, left_out)
        prepared.append(
            (stage, trained, stage_domain(stage, chords, trained.rows[kept, DURATION], model.domain == "open"))
        )
    jobs = [(stage, learner) for stage in model.stages for learner in stage.learners]
    shares = np.zeros(len(jobs))

    def learnt(job: int) -> Weights:
        def report(_: str, share: float) -> None:
            shares[job] = share
            progress(f"{model.title} is learning from {corpus.name}", float(shares.mean()))

        weights = weights_for_tune(*jobs[job], model.domain, corpus, tune, left_out, report)
        shares[job] = 1
        return weights

    found = iter(in_parallel(learnt, range(len(jobs))))
    return [StageRun(*parts, left_out, [next(found) for _ in parts[0].learners]) for parts in prepared]


@lru_cache(maxsize=8)
def known_chords(corpus: Corpus, melodic: bool, kind: str, left_out: tuple[int, ...]) -> Ints:
    return find_chords(corpus.slices[~np.isin(corpus.owners, left_out)], melodic, kind)
