"""How surprising a model finds each chord of a finished piece."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.corpus import Corpus
from mvs_engine.corpus.tunes import outline_of
from mvs_engine.errors import InputError
from mvs_engine.models.run import start_runs
from mvs_engine.models.spec import Model, Task
from mvs_engine.music import Score
from mvs_engine.music.slices import Slices, slice_score
from mvs_engine.progress import Progress, quietly
from mvs_engine.viewpoints.chords import expand
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES

BIT = log(2)
BATCH = 128
"""Drafts predicted at a time, which bounds the memory that their distributions take."""


@dataclass(frozen=True)
class Profile:
    """Arrays are by task, then chord. A stage adds nothing at a chord where it makes no choice."""

    tasks: tuple[Task, ...]
    ticks: Ints
    surprise: Floats
    """In bits: how unlikely the choice made was."""
    entropy: Floats
    """In bits: how uncertain the model was before each choice, given those made before it."""
    survivors: Ints
    """How many values were at or above the threshold."""

    @property
    def bits(self) -> float:
        """Per chord."""
        return float(self.surprise.sum(axis=0).mean())


class Following:
    """A model following the slices of a piece. It knows no setting of the piece's tune, and belongs to one thread."""

    def __init__(self, slices: Slices, tune: str, model: Model, corpus: Corpus, progress: Progress = quietly) -> None:
        self.slices, self.model, self.corpus, self.left_out = slices, model, corpus, corpus.settings_of(tune)
        expanded = [expand(slices, np.zeros(len(slices), int), stage.given, stage.voices) for stage in model.stages]
        if not len(expanded[0][0]):
            raise InputError(f"{model.title} needs all four voices; harmonise the tune first")
        self.runs = start_runs(model, corpus, tuple(np.unique(slices["minor"]).tolist()), self.left_out, tune, progress)
        self.origins = [origins for _, origins in expanded]
        """For each stage, the slice at which each of its chords starts."""
        self.chords = np.unique(np.concatenate(self.origins))
        for run, (rows, _) in zip(self.runs, expanded, strict=True):
            run.follow(rows)

    def profile(self, thresholds: Mapping[Task, float] | None = None) -> Profile:
        tasks = self.model.tasks
        surprise, entropy = np.zeros((2, len(tasks), len(self.chords)))
        survivors = np.zeros(surprise.shape, int)
        for run, origins in zip(self.runs, self.origins, strict=True):
            places = np.searchsorted(self.chords, origins)
            for attribute in run.predictors:
                task = Task(run.stage.predicted, ALL_ATTRIBUTES[attribute])
                for start in range(0, len(places), BATCH):
                    batch = places[start : start + BATCH]
                    drafts, cells = run.rows[start : start + len(batch)], (tasks.index(task), batch)
                    choices = run.predict(attribute, drafts)
                    surprise[cells], entropy[cells] = -choices.log_of(drafts[:, attribute]), choices.entropy()
                    above = choices.shares() >= (thresholds or {}).get(task, 0)
                    survivors[cells] = np.add.reduceat(above, choices.cuts[:-1], dtype=int)
        return Profile(tuple(tasks), self.slices["tick"][self.chords], surprise / BIT, entropy / BIT, survivors)


class Reading(Following):
    """The same, of a score."""

    def __init__(self, score: Score, model: Model, corpus: Corpus, progress: Progress = quietly) -> None:
        self.score = score.melody_alone() if model.melodic else score
        super().__init__(slice_score(self.score), outline_of(score), model, corpus, progress)
