"""Suggesting how a fault could be put right."""

from mvs_engine.music import VOICE_NAMES, Score
from mvs_engine.teaching.trials import Change, Trials, changed
from mvs_engine.theory.checker import Finding, check
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.words import listed

Repair = tuple[Change, ...]
"""Empty if no three notes of the lower voices would do."""


def repair_for(trials: Trials, fault: Finding) -> Repair:
    """The fewest notes to change so that a fault goes and no other comes. The melody is left alone."""
    return tuple(sorted(trials.removing(fault), key=lambda change: (change.note.onset, change.voice)))


def mended(score: Score, book: RuleBook) -> Score:
    """With every fault repaired that can be."""
    time = -1
    while faults := [fault for fault in check(score, book) if fault.time >= time]:
        trials = Trials(score, book)
        if not (first := next(((f.time, repair) for f in faults if (repair := repair_for(trials, f))), None)):
            break
        time, score = first[0], changed(score, first[1])
    return score


def repair_sentence(score: Score, repair: Repair) -> str:
    if not repair:
        return "No change of three notes or fewer under the melody puts it right: rework the passage."
    notes = [f"{c.pitch} for the {VOICE_NAMES[c.voice]}'s {c.note.pitch} ({score.where(c.note.onset)})" for c in repair]
    return f"Try {listed(notes)}."
