"""Cross-validated cross-entropy."""

import time
from dataclasses import dataclass

import numpy as np

from mvs_engine.arrays import Floats
from mvs_engine.corpus import Corpus
from mvs_engine.models.domains import find_chords, stage_domain
from mvs_engine.models.predictor import Predictor
from mvs_engine.models.scoring import BATCH, BIT
from mvs_engine.models.spec import Model, Task
from mvs_engine.models.training import Trained, train
from mvs_engine.models.warm_up import warm_up
from mvs_engine.music import VOICES
from mvs_engine.progress import Progress, quietly
from mvs_engine.viewpoints.chords import DURATION, expand
from mvs_engine.viewpoints.primitives import ATTRIBUTES


@dataclass(frozen=True)
class Evaluation:
    surprise: dict[Task, list[Floats]]
    """For each piece, the bits that each of a task's chords cost."""
    shares: dict[Task, Floats]
    """Each choice's probability as a share of the likeliest's: a threshold above that would forbid it."""
    chords: int
    """In the full expansion of all the voices, so that every version is measured per the same chord."""
    cpu_seconds: float

    @property
    def tasks(self) -> dict[str, float]:
        return {str(task): float(np.concatenate(bits).sum()) / self.chords for task, bits in self.surprise.items()}

    @property
    def bits_per_chord(self) -> float:
        return sum(self.tasks.values())


def evaluate(
    model: Model, corpus: Corpus, folds: int = 10, split: str = "tune", progress: Progress = quietly
) -> Evaluation:
    """Predict each piece with counts from the other folds.

    As in the thesis (§4.3.1), domains and Tessitura's bands come from all the pieces, those being
    scored included.
    """
    tested = corpus.folds(folds, split)
    progress("Preparing the engine", 0)
    warm_up()
    started = time.process_time()
    melodic = model.stages[-1].voices == "S"
    surprise: dict[Task, list[Floats]] = {}
    shares = {}
    for stage in model.stages:
        trained = train(stage, corpus)
        chords = find_chords(corpus.slices, stage.voices == "S", model.domain)
        domain = stage_domain(stage, chords, trained.rows[:, DURATION])
        for name, system in stage.systems:
            predictor = Predictor(ATTRIBUTES.index(name), system, domain, trained.counts[name])
            task, bits = Task(stage.predicted, name), dict[int, Floats]()
            for number, fold in enumerate(tested):
                progress(f"Predicting {task}", (len(surprise) + number / len(tested)) / len(model.tasks))
                bits |= _test_fold(predictor, trained, fold)
            surprise[task] = [bits[piece][0] for piece in range(len(corpus.pieces))]
            shares[task] = np.concatenate([found[1] for found in bits.values()])
    count = len(expand(corpus.slices, corpus.owners, "", "S" if melodic else VOICES)[0])
    return Evaluation(surprise, shares, count, time.process_time() - started)


def _test_fold(predictor: Predictor, trained: Trained, fold: list[int]) -> dict[int, Floats]:
    """For each piece, a row of bits and a row of shares."""
    counts, keeps_learning = predictor.counts, predictor.system.memory.endswith("+")
    ends = {piece: counts.ends[trained.span(piece)] for piece in fold}
    for piece in fold:
        counts.learn(ends[piece], -1)
    bits = {}
    for piece in fold:
        chords = trained.rows[trained.span(piece)]
        bits[piece] = found = np.empty((2, len(chords)))
        for start in range(0, len(chords), BATCH):
            batch = chords[start : start + BATCH]
            choices = predictor.predict(trained.rows, batch)
            logs = choices.log_of(batch[:, predictor.attribute])
            found[:, start : start + BATCH] = logs / -BIT, np.exp(logs - choices.best())
        if keeps_learning:
            counts.learn(ends[piece], 1)
    if not keeps_learning:
        for piece in fold:
            counts.learn(ends[piece], 1)
    return bits
