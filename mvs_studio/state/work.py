"""What the background threads do for a take."""

import gc
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module

from mvs_engine.corpus import Corpus, load_corpus
from mvs_engine.errors import InputError
from mvs_engine.explanation.explainer import Explainer
from mvs_engine.generation.compass import change_of_key
from mvs_engine.generation.harmonising import harmonise
from mvs_engine.jit import import_numba
from mvs_engine.models.scoring import Profile, Reading
from mvs_engine.models.spec import Model
from mvs_engine.models.training import shared_training
from mvs_engine.music import VOICES, Score
from mvs_engine.music.shorthand import typed_score
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.viewpoints.chords import complete
from mvs_studio.first_run import finish_compiling, start_compiling
from mvs_studio.state.document import Outcome, Take
from mvs_studio.state.jobs import Job

GROWTH_SECONDS = 0.12

# Numba imports this package and pyqtgraph one of its modules. From two threads at once, both would fail.
import_module("colorama")


def prepare(source: Sequence[str], models: Sequence[Model], job: Job) -> Corpus:
    """Do ahead of the first click all that does not depend on the tune."""
    start_compiling()
    import_module("pyqtgraph")  # Or the window would stop for it when the first profile is drawn.
    corpus = load_corpus(source, job.progress)
    import_numba()
    finish_compiling(job.progress)
    # A style with no major pieces in four parts may still serve for others.
    for done, model in enumerate(models if complete(corpus.slices[corpus.slices["minor"] == 0], VOICES).any() else ()):
        job.progress("Preparing the models", done / len(models))
        if done or any(stage.learners for stage in model.stages):
            for stage in model.stages:
                shared_training(replace(stage, networks=()), corpus, (0,))
        else:
            score = harmonise(typed_score("D5 C5"), model, corpus).score
            Explainer(score, model, corpus).explain(0)
    gc.freeze()  # Numba's own objects, which are as many again as all the rest.
    return corpus


def can_read(model: Model, score: Score) -> bool:
    return bool(score.melody) if model.melodic else all(score.voices)


def make(take: Take, book: RuleBook, job: Job, grown: Callable[[Profile], None]) -> Outcome:
    score, notices, profile = take.tune if take.settings else take.score, tuple[str, ...](), None
    if take.settings and score.melody and change_of_key(score):
        raise InputError("the melody goes beyond a soprano's range, G3 to D6. Harmonise will transpose it.")
    if take.settings or can_read(take.model, score):
        corpus = load_corpus(take.corpus, job.progress)
        finish_compiling(job.progress)
        due = time.monotonic() + GROWTH_SECONDS

        def so_far(best: Callable[[], Score]) -> None:
            nonlocal due
            if (started := time.monotonic()) > due:
                growing = Reading(best(), take.model, corpus).profile()
                job.post(lambda: grown(growing))
                # However long the tune, most of the time goes on harmonising it.
                due = time.monotonic() + max(GROWTH_SECONDS, 6 * (time.monotonic() - started))

        if take.settings:
            result = harmonise(
                score, take.model, corpus, take.settings, take.fixed, job.progress, None if take.before else so_far
            )
            score, notices = result.score, result.notices
        explainer = Explainer(score, take.model, corpus, take.settings, progress=job.progress)
        profile, notices = explainer.profile, (*notices, *filter(None, [explainer.note_on_corpus]))
    outcome = Outcome.of(score, profile, notices)
    outcome.findings(book)
    return outcome
