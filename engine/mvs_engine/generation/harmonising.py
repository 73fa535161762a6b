"""From a tune to its harmonisation."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from mvs_engine.corpus import Corpus
from mvs_engine.corpus.tunes import outline_of
from mvs_engine.errors import InputError
from mvs_engine.generation.appraisal import standards_for
from mvs_engine.generation.compass import in_soprano_range
from mvs_engine.generation.frame import Frame
from mvs_engine.generation.sampling import sample
from mvs_engine.generation.search import Search
from mvs_engine.generation.settings import Settings
from mvs_engine.generation.walk import Lines, Walk
from mvs_engine.models.run import start_runs
from mvs_engine.models.spec import Model
from mvs_engine.music import VOICE_NAMES, VOICES, Score, Voice
from mvs_engine.progress import Progress, quietly
from mvs_engine.theory.checker import Finding, check
from mvs_engine.words import listed

MOST_BLAMED = 5


@dataclass(frozen=True)
class Harmonisation:
    score: Score
    findings: tuple[Finding, ...]
    notices: tuple[str, ...]
    """What was done to the tune to harmonise it, and the first few locks that forced a fault."""
    left_out: tuple[int, ...]
    """The corpus's own settings of this tune, which the model was not allowed to know."""


def harmonise(
    tune: Score,
    model: Model,
    corpus: Corpus,
    settings: Settings | None = None,
    locked: Sequence[Voice] = ((), (), (), ()),
    progress: Progress = quietly,
    so_far: Callable[[Callable[[], Score]], None] | None = None,
) -> Harmonisation:
    """Add alto, tenor and bass to the melody, around any `locked` notes, which are given by voice.

    After each phrase `so_far` is handed a function that gives the best result up to there.
    """
    settings = settings or Settings()
    check_harmonises(model)
    if not tune.melody:
        raise InputError("there is no melody to harmonise yet")
    given, notices = in_soprano_range(replace(tune, voices=(tune.melody, *(tuple(sorted(v)) for v in locked[1:]))))
    frame = Frame(given, settings)
    thresholds, left_out = settings.thresholds_for(model), corpus.settings_of(tune)
    activity = f"Harmonising with {model.title}"
    progress(activity, 0)
    modes, sampled = tuple(np.unique(frame.slices["minor"]).tolist()), settings.method == "sample"
    # The first time, each of these has the whole corpus to go through.
    with ThreadPoolExecutor(1, "mvs-standards") as pool:
        standards = None if sampled else pool.submit(standards_for, corpus, settings, left_out)
        walk = Walk(frame, start_runs(model, corpus, modes, left_out, outline_of(tune), progress), thresholds)
    lines = (
        iter(Search(walk, standards.result(), thresholds, settings.seed)) if standards else sample(walk, settings.seed)
    )

    def filled(best: Lines) -> Score:
        return frame.filled(walk.chords(best[0]))

    for line in lines:
        progress(activity, float(line["until"].max() / frame.ends[-1]))
        if so_far:
            so_far(partial(filled, line))
    score = filled(line)
    findings = tuple(check(score, settings.book))
    if settings.method == "search":
        notices += islice(filter(None, (_blame(finding, frame.score) for finding in findings)), MOST_BLAMED)
    return Harmonisation(score, findings, tuple(notices), left_out)


def check_harmonises(model: Model) -> None:
    known = "S"
    for stage in model.stages:
        if set(stage.given) != set(known) or len(stage.systems) < len(stage.attributes):
            needs = "the melody and all earlier voices given, and systems for Duration, Cont and Pitch"
            raise InputError(f"{model.name} cannot harmonise: every stage needs {needs}")
        known += stage.predicted
    if missing := [VOICE_NAMES[index] for index, voice in enumerate(VOICES) if voice not in known]:
        raise InputError(f"{model.name} cannot harmonise: it does not predict the {listed(missing)}")


def can_harmonise(model: Model) -> bool:
    try:
        check_harmonises(model)
    except InputError:
        return False
    return True


def _blame(finding: Finding, fixed: Score) -> str:
    """Name the lock behind a fault: one in a voice at fault if there is one, or else the nearest."""
    reach = fixed.bar_at(finding.start).beat
    near = [
        (VOICES[voice] not in finding.voices, not note.onset <= finding.time < note.end, note, voice)
        for voice in range(1, 4)
        for note in fixed.voices[voice]
        if note.end >= finding.start - reach and note.onset <= finding.end + reach
    ]
    if not near:
        return ""
    *_, note, voice = min(near)
    lock = f"The locked {note.pitch} in the {VOICE_NAMES[voice]} at {fixed.where(note.onset)}"
    return f"{lock} left no clean solution ({finding.rule.words})."
