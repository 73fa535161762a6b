"""A hint at one chord of an exercise."""

from dataclasses import dataclass

from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.generation.harmonising import harmonise
from mvs_engine.generation.settings import Settings
from mvs_engine.models.spec import Model
from mvs_engine.music import VOICE_NAMES, Score
from mvs_engine.music.editing import cleared
from mvs_engine.music.score import sounding
from mvs_engine.progress import Progress, quietly
from mvs_engine.teaching.repairing import repair_for, repair_sentence
from mvs_engine.teaching.trials import Trials, changed
from mvs_engine.theory.analysis import analyse
from mvs_engine.theory.checker import check
from mvs_engine.theory.numerals import spoken_name
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.words import listed


@dataclass(frozen=True)
class Hint:
    nudge: str
    answer: str
    """For one who asks again."""
    score: Score
    """With the answer in it, to be heard."""


def hint(
    score: Score, time: int, model: Model, corpus: Corpus, book: RuleBook, dialect: str, progress: Progress = quietly
) -> Hint:
    """What is wrong at a place, if anything is; or else a chord that fits there with all that has been written."""
    if not sounding(score.melody, time):
        raise InputError("A hint needs a melody note to go under.")
    place, findings = f"At {score.where(time)}", check(score, book)
    if fault := next((finding for finding in findings if finding.start <= time <= finding.end), None):
        repair = repair_for(Trials(score, book), fault)
        return Hint(f"{place}: {fault.sentence}", repair_sentence(score, repair), changed(score, repair))
    missing = [voice for voice in range(1, 4) if not sounding(score.voices[voice], time)]
    if not missing:
        return Hint(f"{place}, nothing breaks a rule.", "", score)
    locked = [cleared(notes, score.melody[-1].end, score.bars[-1].end) for notes in score.voices]
    done = harmonise(score, model, corpus, Settings(texture="plain", book=book), locked, progress).score
    if done.key != score.key:
        raise InputError("A hint needs a melody that fits a soprano's range, G3 to D6.")
    label = next((label for label in analyse(done) if label.start <= time < label.end), None)
    notes = [f"{note.pitch} in the {VOICE_NAMES[v]}" for v in missing if (note := sounding(done.voices[v], time))]
    chord = f"{spoken_name(label, dialect)} in {label.key}" if label else ""
    return Hint(f"{place}, try {chord or 'holding the last chord'}.", f"Try {listed(notes)}.", done)
