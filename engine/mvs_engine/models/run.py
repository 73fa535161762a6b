"""A model at work on one tune: the interface on which generating, scoring and explaining are written."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.domains import Domain, find_chords, stage_domain
from mvs_engine.models.predictor import Choices, Predictor
from mvs_engine.models.spec import Model, Stage
from mvs_engine.models.training import Trained, shared_training
from mvs_engine.viewpoints.chords import DURATION, PREVIOUS, WIDTH, link
from mvs_engine.viewpoints.primitives import ATTRIBUTES


class StageRun:
    """One stage's predictions for a tree of chords.

    A draft is a row that names the chord it follows. Ask for each attribute in turn, fill it in,
    and `advance`. Any number of drafts may follow the same chord.
    """

    def __init__(self, stage: Stage, trained: Trained, domain: Domain, left_out: tuple[int, ...]) -> None:
        self.stage, self.trained, self.domain, self.left_out = stage, trained, domain, left_out
        self.restart()

    def restart(self) -> None:
        """Forget every chord of the tune."""
        self.rows: Ints = np.zeros((256, WIDTH), np.int32)
        self.used = 0
        self.predictors: dict[int, Predictor] = {}
        for name, system in self.stage.systems:
            shared, attribute = self.trained.counts[name], ATTRIBUTES.index(name)
            counts = shared.fork()
            for piece in self.left_out:
                counts.learn(shared.ends[self.trained.span(piece)], -1)
            self.predictors[attribute] = Predictor(self.stage, name, [system], self.domain, counts)

    def admit(self, chords: Ints | Sequence[int] = (), durations: Ints | Sequence[int] = ()) -> None:
        """Widen the domain to take in what a given piece, or a lock, needs."""
        old = self.domain
        new = stage_domain(self.stage, np.r_[old.chords, chords].astype(int), np.r_[old.durations, durations])
        if (len(new.chords), len(new.durations)) != (len(old.chords), len(old.durations)):
            self.domain = new
            for predictor in self.predictors.values():
                predictor.choose_from(new)

    def predict(self, attribute: int, drafts: Ints, tallied: bool = False) -> Choices:
        link(self.rows, drafts)
        return self.predictors[attribute].predict(self.rows, drafts, tallied)

    def advance(self, drafts: Ints) -> Ints:
        """Keep finished drafts, and return the numbers by which others can follow them."""
        start, stop = self.used, self.used + len(drafts)
        if stop > len(self.rows):
            self.rows = np.resize(self.rows, (2 * stop, WIDTH))
        self.rows[start:stop], self.used = drafts, stop
        link(self.rows, self.rows[start:stop])
        for predictor in self.predictors.values():
            predictor.counts.add_rows(self.rows, start, stop)
        return np.arange(start, stop)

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


def start_runs(model: Model, corpus: Corpus, modes: tuple[int, ...], left_out: tuple[int, ...]) -> list[StageRun]:
    """A run for each stage, knowing nothing of the pieces `left_out`."""
    runs = []
    for stage in model.stages:
        trained = shared_training(
            stage, corpus, modes if all(system.by_mode for _, system in stage.systems) else (0, 1)
        )
        kept = ~np.isin(corpus.owners[trained.origins], left_out)
        if not kept.any():
            raise InputError(f"the corpus “{corpus.name}” has nothing to learn from but this tune itself")
        chords = known_chords(corpus, stage.voices == "S", model.domain, left_out)
        runs.append(StageRun(stage, trained, stage_domain(stage, chords, trained.rows[kept, DURATION]), left_out))
    return runs


@lru_cache(maxsize=8)
def known_chords(corpus: Corpus, melodic: bool, kind: str, left_out: tuple[int, ...]) -> Ints:
    return find_chords(corpus.slices[~np.isin(corpus.owners, left_out)], melodic, kind)
