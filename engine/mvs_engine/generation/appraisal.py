"""What the rules, good taste and the style's habits make of a candidate chord."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.corpus import Corpus
from mvs_engine.generation.habits import HABITS, MOST_PULL
from mvs_engine.generation.idioms import CODES, IDIOMS
from mvs_engine.generation.settings import Settings
from mvs_engine.generation.taste import DISLIKES
from mvs_engine.jit import kernel
from mvs_engine.music.slices import Slices
from mvs_engine.theory.rules import RULES, apply_rules
from mvs_engine.theory.rules.declaring import Terms, all_of
from mvs_engine.theory.sonority import Sonorities, Sonority, place_sonorities, read_sonority

FAULT = 40.0
"""In nats. No difference in probability is worth a broken rule."""
# For what only the other profile forbids, or what only Bach himself would risk.
LIBERTY = 3.0

RULE_COUNT, TASTE_END = len(RULES), len(RULES) + len(DISLIKES)
HABITS_END = TASTE_END + len(HABITS)
_apply_taste = all_of([d.test for d in DISLIKES] + [h.test for h in HABITS] + [i.test for i in IDIOMS])
# A candidate: the record that it follows, its pitches and holds as the models pack them, and its timing.
PAST, PITCHES, HOLDS, BEATS, ENDS_NOTE = range(5)


class Standards(NamedTuple):
    terms: Terms
    costs: Floats
    """For each rule, then each dislike."""
    rates: Floats
    stiffness: Floats
    rarity: Floats
    """The cost of each idiom's codes."""


class Verdicts(NamedTuple):
    results: Ints
    """By candidate: what each rule, dislike, habit and idiom returned."""
    costs: Floats
    faults: Ints
    debts: Floats


@kernel
def _appraise(
    past: Sonorities, places: Sonorities, candidates: Ints, slot: int, stride: int, standards: Standards, out: Verdicts
) -> None:
    for number in range(len(candidates)):
        candidate, index = candidates[number], slot + number * stride
        past[index] = places[min(number, len(places) - 1)]
        now: Sonority = past[index]
        now.index, now.previous, now.struck = index, candidate[PAST], 0
        now.ends_beat, now.ends_note = candidate[BEATS], candidate[ENDS_NOTE]
        for voice in range(4):
            now.pitch[voice] = candidate[PITCHES] >> 8 * voice & 127
            now.struck |= (now.pitch[voice] > 0 and not candidate[HOLDS] >> voice & 1) << voice
        read_sonority(now, past)
        results, cost, faults = out.results[number], 0.0, 0
        apply_rules(now, past[now.previous], past, standards.terms, results)
        _apply_taste(now, past[now.previous], past, standards.terms, results[RULE_COUNT:])
        for test in range(TASTE_END):
            flaws = results[test] if test >= RULE_COUNT else min(results[test], 1)
            faults += flaws and standards.costs[test] > FAULT / 2
            while flaws:
                cost += standards.costs[test]
                flaws &= flaws - 1
        for habit in range(len(standards.rates)):
            result, debt, stiffness = results[TASTE_END + habit], out.debts[number, habit], standards.stiffness[habit]
            change = standards.rates[habit] * (result >> 1) - (result & 1)
            cost += stiffness * change * (debt + change / 2)
            most = MOST_PULL / max(stiffness, 1e-9)
            out.debts[number, habit] = min(max(debt + change, -most), most)
        for idiom in range(len(standards.rarity)):
            cost += standards.rarity[idiom, results[HABITS_END + idiom]]
        out.costs[number], out.faults[number] = cost, faults


def appraise(
    past: Sonorities, places: Sonorities, candidates: Ints, debts: Floats, standards: Standards, slot: int, keep: bool
) -> Verdicts:
    """Judge candidates at one place, or each at its own. With `keep` their records stay in `past`, from `slot` on."""
    count = len(candidates)
    results = np.empty((count, HABITS_END + len(IDIOMS)), np.int64)
    verdicts = Verdicts(results, np.empty(count), np.empty(count, np.int64), np.array(debts, np.float64))
    _appraise(past, places, np.ascontiguousarray(candidates, np.int64), slot, int(keep), standards, verdicts)
    return verdicts


def standards_for(corpus: Corpus, settings: Settings, left_out: tuple[int, ...] = ()) -> Standards:
    """Habits and idioms are those of the corpus without the pieces `left_out`."""
    book = settings.book
    costs = [0 if rule.name in book.off else FAULT if book.applies(rule) else LIBERTY for rule in RULES]
    stiffness = [habit.stiffness * (habit.in_plain_texture or settings.texture == "style") for habit in HABITS]
    weights = np.array([*costs, *(entry.cost for entry in DISLIKES)], np.float64)
    rates, rarity = _style(corpus, left_out)
    return Standards(book.terms._replace(lenient=False), weights, rates, np.array(stiffness), rarity)


@lru_cache(maxsize=2)
def _style(corpus: Corpus, left_out: tuple[int, ...]) -> tuple[Floats, Floats]:
    results = _corpus_results(corpus)[~np.isin(corpus.owners, left_out)]
    habits, codes = results[:, : len(HABITS)], results[:, len(HABITS) :]
    rarity = np.zeros((len(IDIOMS), CODES))
    for costs, idiom, heard in zip(rarity, IDIOMS, codes.T, strict=True):
        counts = np.bincount(heard, minlength=CODES)[1:]
        costs[1:] = idiom.weight * np.log(np.maximum(idiom.common * counts.sum() / (counts + 0.3), 1))
    return (habits & 1).sum(axis=0) / np.maximum((habits >> 1).sum(axis=0), 1), rarity


@lru_cache(maxsize=2)
def _corpus_results(corpus: Corpus) -> Ints:
    """What each habit and idiom returns for each four-part slice of the corpus."""
    past, slices, nothing = place_sonorities(corpus.slices), corpus.slices, np.zeros(len(HABITS))
    places = past[1:].copy()
    standards = Standards(Settings().book.terms, np.zeros(TASTE_END), nothing, nothing, np.zeros((len(IDIOMS), CODES)))
    debts = np.zeros((len(slices), len(HABITS)))
    results = appraise(past, places, as_candidates(places, slices), debts, standards, 1, True).results
    return np.asarray(results[:, TASTE_END:] * past["full"][1:, None], np.int32)


def as_candidates(places: Sonorities, slices: Slices) -> Ints:
    """The chords of a finished piece."""
    return np.column_stack(
        [places["previous"], slices["pitch"], slices["cont"], places["ends_beat"], places["ends_note"]]
    )
