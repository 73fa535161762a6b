"""Putting faults into a clean piece, for a class to find."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import product

from mvs_engine.errors import InputError
from mvs_engine.music import Score
from mvs_engine.teaching.trials import Trials, changed
from mvs_engine.theory.checker import check
from mvs_engine.theory.rules import RULES, Rule
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.words import counted

USUAL_FAULTS = (
    "consecutive-fifths",
    "consecutive-octaves",
    "doubled-leading-note",
    "incomplete-chord",
    "spacing",
    "crossing",
    "awkward-interval",
    "leading-note",
)
MOST_FAULTS = 50


def plant(score: Score, count: int, kinds: Sequence[str], book: RuleBook, seed: int) -> Score:
    """Each fault breaks one rule, a chord or more away from the others. The kinds take turns, as far as they fit."""
    RuleBook(on=frozenset(kinds))
    if not 1 <= count <= MOST_FAULTS or not kinds:
        raise InputError(f"ask for 1 to {MOST_FAULTS} faults, of at least one kind")
    rules = [rule for rule in RULES if rule.name in kinds]
    if idle := [rule.name for rule in rules if not book.applies(rule)]:
        raise InputError(f"“{idle[0]}” is not a fault under the rules in force")
    chance, planted = random.Random(seed), Counter[str]()
    chance.shuffle(rules)
    while planted.total() < count:
        if not rules:
            raise InputError(f"this piece has room for {counted(planted.total(), 'fault')} of those kinds, not {count}")
        rule = min(rules, key=lambda rule: planted[rule.name])
        if faulty := _with_fault(score, rule, book, chance):
            score, planted[rule.name] = faulty, planted[rule.name] + 1
        else:
            rules.remove(rule)
    return score


def _with_fault(score: Score, rule: Rule, book: RuleBook, chance: random.Random) -> Score | None:
    trials, known = Trials(score, book), check(score, book)
    places = list(zip(trials.labels[1:], [*trials.labels[2:], *trials.labels[-1:]], strict=False))
    chance.shuffle(places)
    # A slip in the voicing is what students make, so a chord is changed only for a fault that needs it.
    for new_chords, (first, second) in product((False, True), places):
        if any(first.start <= finding.end and second.end > finding.start for finding in known):
            continue
        if changes := trials.adding(rule, first.start, second.end, new_chords):
            return changed(score, changes)
    return None
