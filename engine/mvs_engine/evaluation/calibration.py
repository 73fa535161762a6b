"""Setting thresholds as the thesis does (§9.3): so that sampled harmony is as surprising as the real thing."""

import numpy as np

from mvs_engine.arrays import Floats
from mvs_engine.corpus import Corpus
from mvs_engine.corpus.excerpts import as_score
from mvs_engine.evaluation.cross_validation import Evaluation
from mvs_engine.generation.composing import Form, can_compose, compose
from mvs_engine.generation.harmonising import can_harmonise, harmonise
from mvs_engine.generation.settings import Settings
from mvs_engine.models.scoring import Reading
from mvs_engine.models.spec import Model, Task
from mvs_engine.progress import Progress, quietly
from mvs_engine.threads import in_parallel

TUNES, ROUNDS = 12, 8
LOWEST = 1e-4


def forbidden_shares(evaluation: Evaluation, task: Task, thresholds: Floats) -> Floats:
    """The share of the corpus's real choices that each threshold would forbid: the thesis's Figure 9.2."""
    return np.searchsorted(evaluation.shares[task], thresholds) / len(evaluation.shares[task])


def can_calibrate(model: Model) -> bool:
    return can_compose(model) if model.melodic else can_harmonise(model)


def sampled_bits(model: Model, corpus: Corpus, thresholds: dict[Task, float], seed: int = 0) -> Floats:
    """For each task, the bits per choice in samples on some of the corpus's own melodies, or in their keys."""
    named = tuple((str(task), share) for task, share in thresholds.items())
    pieces = np.unique(np.linspace(0, len(corpus.pieces) - 1, TUNES).astype(int)).tolist()
    bits, choices = np.zeros((2, len(corpus.pieces), len(model.tasks)))

    def work(piece: int) -> None:
        tune = as_score(corpus.slices[corpus.owners == piece], "")
        settings = Settings("sample", seed + piece, thresholds=named)
        if model.melodic:
            score = compose(Form(tune.key, phrases=(8,) * 6), model, corpus, settings)
        else:
            score = harmonise(tune, model, corpus, settings).score
        profile = Reading(score, model, corpus).profile()
        bits[piece], choices[piece] = profile.surprise.sum(axis=1), (profile.survivors > 0).sum(axis=1)

    in_parallel(work, pieces)
    return np.asarray(bits.sum(axis=0) / choices.sum(axis=0))


def calibrate(model: Model, corpus: Corpus, evaluation: Evaluation, progress: Progress = quietly) -> dict[Task, float]:
    """All the thresholds are bisected at once, in logarithms. A higher one gives fewer bits."""
    wanted = [np.concatenate(evaluation.surprise[task]).mean() for task in model.tasks]
    logs = np.full(len(wanted), np.log(LOWEST) / 2)
    for done in range(ROUNDS):
        progress(f"Calibrating {model.title}", done / ROUNDS)
        bits = sampled_bits(model, corpus, dict(zip(model.tasks, np.exp(logs).tolist(), strict=True)))
        logs -= np.sign(bits - wanted) * np.log(LOWEST) / 2 ** (done + 2)
    return {task: float(f"{share:.2g}") for task, share in zip(model.tasks, np.exp(logs), strict=True)}
