"""A model at work on one tune: the interface on which generating, scoring and explaining are written."""

from functools import lru_cache

import numpy as np

from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.jit import Ints
from mvs_engine.models.domains import Domain, find_chords, stage_domain
from mvs_engine.models.predictor import Choices, Predictor
from mvs_engine.models.spec import Model, Stage
from mvs_engine.models.training import Trained, shared_training
from mvs_engine.viewpoints.chords import DURATION, WIDTH, link
from mvs_engine.viewpoints.primitives import ATTRIBUTES


class StageRun:
    """One stage's predictions for a tree of chords.

    A draft is a row that names the chord it follows. Ask for each attribute in turn, fill it in,
    and `advance`. Any number of drafts may follow the same chord.
    """

    def __init__(self, stage: Stage, trained: Trained, domain: Domain, left_out: tuple[int, ...]) -> None:
        self.stage, self.trained, self.domain, self.left_out = stage, trained, domain, left_out
        self.rows: Ints = np.zeros((256, WIDTH), np.int32)
        self._used = 0
        self.predictors: dict[int, Predictor] = {}
        for name, system in stage.systems:
            counts, attribute = trained.counts[name].fork(), ATTRIBUTES.index(name)
            for piece in left_out:
                counts.learn(trained.counts[name].ends[trained.span(piece)], -1)
            self.predictors[attribute] = Predictor(attribute, system, domain, counts)

    def predict(self, attribute: int, drafts: Ints) -> Choices:
        link(self.rows, drafts)
        return self.predictors[attribute].predict(self.rows, drafts)

    def advance(self, drafts: Ints) -> Ints:
        """Keep finished drafts, and return the numbers by which others can follow them."""
        start, stop = self._used, self._used + len(drafts)
        if stop > len(self.rows):
            self.rows = np.resize(self.rows, (2 * stop, WIDTH))
        self.rows[start:stop], self._used = drafts, stop
        link(self.rows, self.rows[start:stop])
        for predictor in self.predictors.values():
            predictor.counts.add_rows(self.rows, start, stop)
        return np.arange(start, stop)


def start_runs(model: Model, corpus: Corpus, modes: tuple[int, ...], left_out: tuple[int, ...], extra: Ints) -> list[StageRun]:
    """A run for each stage, knowing nothing of the pieces `left_out`. The `extra` chords join the domain."""
    runs = []
    for stage in model.stages:
        trained = shared_training(stage, corpus, modes)
        kept = ~np.isin(corpus.owners[trained.origins], left_out)
        if not kept.any():
            raise InputError(f"the corpus “{corpus.name}” has nothing to learn from but this tune itself")
        chords = np.r_[known_chords(corpus, stage.voices == "S", model.domain, left_out), extra]
        runs.append(StageRun(stage, trained, stage_domain(stage, chords, trained.rows[kept, DURATION]), left_out))
    return runs


@lru_cache(maxsize=8)
def known_chords(corpus: Corpus, melodic: bool, kind: str, left_out: tuple[int, ...]) -> Ints:
    return find_chords(corpus.slices[~np.isin(corpus.owners, left_out)], melodic, kind)
