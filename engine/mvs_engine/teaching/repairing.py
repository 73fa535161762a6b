"""Suggesting how a fault could be put right."""

from collections.abc import Sequence
from itertools import islice

from mvs_engine.music import VOICE_NAMES, Score
from mvs_engine.teaching.trials import Change, Trials, changed
from mvs_engine.theory.checker import Finding, check
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.words import listed

Repair = tuple[Change, ...]
"""Empty if no three notes of the lower voices would do."""
CONFIRMED = 20
"""Suggestions that the checker hears before giving up."""


def new_faults(findings: Sequence[Finding], known: Sequence[Finding]) -> list[Finding]:
    voices = {(finding.rule.name, finding.time): set(finding.voices) for finding in known}
    return [
        finding for finding in findings if set(finding.voices) - voices.get((finding.rule.name, finding.time), set())
    ]


def repair_for(trials: Trials, fault: Finding, findings: Sequence[Finding]) -> Repair:
    others = [finding for finding in findings if finding is not fault]
    for changes in islice(trials.removing(fault.rule, fault.start, fault.end), CONFIRMED):
        if not new_faults(check(changed(trials.score, changes), trials.book), others):
            return tuple(sorted(changes, key=lambda change: (change.note.onset, change.voice)))
    return ()


def repairs(
    score: Score, findings: Sequence[Finding], book: RuleBook | None = None, most: int | None = None
) -> list[Repair]:
    """For each finding, the fewest notes to change so that it goes and no other comes. The melody is left alone."""
    trials = Trials(score, book or RuleBook()) if findings else None
    return [repair_for(trials, fault, findings) for fault in findings[:most]] if trials else []


def mended(score: Score, book: RuleBook) -> Score:
    """With every fault repaired that can be."""
    time = -1
    while True:
        findings, trials = check(score, book), Trials(score, book)
        found = ((fault, repair_for(trials, fault, findings)) for fault in findings if fault.time >= time)
        if not (first := next((one for one in found if one[1]), None)):
            return score
        time, score = first[0].time, changed(score, first[1])


def repair_sentence(score: Score, repair: Repair) -> str:
    if not repair:
        return "No change of three notes or fewer under the melody puts it right: rework the passage."
    notes = [f"{c.pitch} for the {VOICE_NAMES[c.voice]}'s {c.note.pitch} ({score.where(c.note.onset)})" for c in repair]
    return f"Try {listed(notes)}."
