"""Each rule with a fault, and with near misses and exceptions. Chords are written from the bass up."""

from collections import Counter

import pytest

from making import chords
from mvs_engine.api import InputError, RuleBook, check, typed_score
from mvs_engine.theory.rules import RULES

# The rule, the profile, the voices at fault or None, and the passage, in C major unless it starts with a key.
CASES = [
    ("consecutive-fifths", "bach", "TB", "C3 G3 E4 C5 / D3 A3 D4 F4"),
    ("consecutive-fifths", "bach", "TB", "C3 G3 E4 C5 / F2 C4 F4 A4"),
    ("consecutive-fifths", "bach", None, "C3 G3 E4 C5 / C3 G3 E4 C5"),
    ("consecutive-fifths", "bach", None, "C3 G3 E4 C5 / C2 G2 E4 C5"),
    ("consecutive-fifths", "bach", None, "C3 G3 E4 C5 ^ / D3 A3 D4 F4"),
    ("consecutive-fifths", "strict", "TB", "C3 G3 E4 C5 ^ / D3 A3 D4 F4"),
    ("consecutive-fifths", "bach", None, "G3 B3 G4 D5 :.5 / - - F4 C5 :.5 / C3 G3 E4 C5"),
    ("consecutive-fifths", "strict", "SA", "G3 B3 G4 D5 :.5 / - - F4 C5 :.5 / C3 G3 E4 C5"),
    ("consecutive-octaves", "bach", "SB", "C3 G3 E4 C5 / D3 F3 A4 D5"),
    ("consecutive-octaves", "bach", "AT", "C3 E4 E4 G4 / B2 D4 D4 G4"),
    ("consecutive-octaves", "bach", None, "C3 G3 E4 C5 / B2 G3 D4 D5"),
    ("beat-consecutives", "bach", "SB", "F3 C4 A4 F5 :.5 / - - - E5 :.5 / G3 B3 D4 G5"),
    ("beat-consecutives", "strict", "TB", "C3 G3 E4 C5 :.5 / - C4 - - :.5 / D3 A3 F4 D4"),
    ("beat-consecutives", "bach", None, "C3 G3 E4 C5 :.5 / - C4 - - :.5 / D3 A3 D4 F4"),
    ("beat-consecutives", "strict", None, "C3 G3 E4 C5 :.5 / A2 C4 - - :.5 / D3 A3 D4 F4"),
    ("unequal-fifths", "strict", "SB", "B2 G3 D4 F4 / C3 E3 C4 G4"),
    ("unequal-fifths", "strict", None, "C3 E3 C4 G4 / B2 G3 D4 F4"),
    ("unequal-fifths", "strict", None, "D3 G3 B3 F4 / E3 G3 C4 G4"),
    ("hidden-fifths", "bach", "SB", "C3 G3 C4 E4 / D3 F3 D4 A4"),
    ("hidden-fifths", "bach", None, "C3 G3 E4 C5 / G3 B3 G4 D5"),
    ("hidden-fifths", "bach", None, "D3 D4 A4 F5 / G2 B3 G4 D5"),
    ("hidden-octaves", "bach", "SB", "E3 G3 C4 G4 / F3 A3 C4 F5"),
    ("hidden-octaves", "bach", None, "G2 G3 D4 B4 / C3 G3 E4 C5"),
    ("hidden-octaves", "bach", None, "C3 G3 C4 E4 / G3 C4 E4 G4"),
    ("out-of-range", "strict", "T", "F3 A4 C5 F5"),
    ("out-of-range", "bach", None, "F3 A4 C5 F5"),
    ("out-of-range", "strict", None, "C3 G4 C5 E6"),
    ("spacing", "bach", "SA", "C3 G3 C4 E5"),
    ("spacing", "bach", "AT", "C3 E3 G4 C5"),
    ("spacing", "strict", None, "C2 E4 G4 G5"),
    ("crossing", "bach", "SA", "C3 G3 C5 E4"),
    ("crossing", "strict", "AT", "C3 G3 E4 C5 / C3 G4 E4 C5"),
    ("crossing", "bach", None, "C3 G3 E4 C5 / C3 G3 E4 C5 / C3 G4 E4 C5"),
    ("crossing", "bach", "AT", "C3 G4 E4 C5 / C3 G3 E4 C5"),
    ("crossing", "strict", None, "C3 E4 E4 G4"),
    ("overlap", "strict", "SA", "C3 G3 C4 E4 / F3 C4 F4 A4"),
    ("overlap", "strict", None, "C3 G3 C4 E4 / C3 C4 G4 E5"),
    ("overlap", "strict", None, "C3 G3 C4 E4 ^ / F3 C4 F4 A4"),
    ("awkward-interval", "bach", "A", "A minor: D3 A3 F4 D5 / E3 E3 G#4 B4"),
    ("awkward-interval", "bach", "B", "G2 B3 D4 G4 / F3 B3 D4 G4"),
    ("awkward-interval", "bach", None, "G2 B3 D4 G4 / G3 B3 D4 G4"),
    ("awkward-interval", "bach", None, "F3 A3 C4 F4 / F#3 A3 D4 D5"),
    ("awkward-interval", "bach", None, "G2 B3 D4 G4 ^ / F3 B3 D4 G4"),
    ("diminished-leap", "bach", "B", "F3 A3 D4 D5 / B2 G3 D4 D5 / A2 A3 E4 C5"),
    ("diminished-leap", "bach", None, "F3 A3 D4 D5 / B2 G3 D4 D5 / C3 G3 E4 C5"),
    ("wide-leap", "strict", "T", "C3 G3 E4 C5 / C3 E4 G4 C5"),
    ("wide-leap", "strict", None, "G3 B3 D4 G4 / G2 B3 D4 G4"),
    ("leading-note", "bach", "S", "G2 G3 D4 B4 / C3 E3 C4 G4"),
    ("leading-note", "bach", "B", "F#3 A3 D4 D5 / D3 B3 D4 G4"),
    ("leading-note", "strict", None, "G3 D4 B4 D5 / C3 E4 G4 C5"),
    ("leading-note", "bach", None, "C3 G3 E4 C5 / G2 G3 D4 B4 / A2 E3 C4 A4"),
    ("leading-note", "bach", None, "G2 G3 D4 B4 ^ / C3 E3 C4 G4"),
    ("unresolved-seventh", "bach", "A", "G2 B3 F4 D5 / C3 C4 G4 E5"),
    ("unresolved-seventh", "bach", "A", "G2 B3 F4 D5 / - - - - / G3 - - - / C3 C4 G4 E5"),
    ("unresolved-seventh", "bach", None, "G2 B3 F4 D5 / C3 C4 E4 C5"),
    ("unresolved-seventh", "strict", None, "C3 G3 C4 E4 / D3 G3 B3 F4 / E3 G3 C4 G4"),
    ("unresolved-seventh", "strict", None, "G2 B3 F4 D5 / G2 F3 D4 B4 / C3 E3 C4 C5"),
    ("seventh-approach", "strict", "S", "C3 G3 E4 C5 / G2 B3 D4 F4"),
    ("seventh-approach", "strict", None, "C3 C4 E4 G4 / G2 B3 D4 F4"),
    ("unprepared-seventh", "bach", "T", "C3 G3 E4 E5 / F3 C4 A4 D5"),
    ("unprepared-seventh", "bach", None, "C3 C4 G4 E5 / F3 C4 A4 D5"),
    ("suspension", "bach", "T", "F3 C4 F4 A4 / G3 - D4 G4 :.5 / - D4 - - :.5"),
    ("suspension", "bach", "T", "F3 C4 F4 A4 / G3 - D4 B4 :.5 / - B3 - - :.5"),
    ("suspension", "strict", None, "F3 C4 F4 A4 / G3 - D4 G4 :.5 / - B3 - - :.5"),
    ("suspension", "strict", None, "G2 B3 D4 G4 / C3 G3 - E4 :.5 / - - C4 - :.5"),
    ("suspension", "bach", None, "F3 C4 F4 A4 / G3 - D4 G4 :.5 / - A3 - - :.5 / - B3 - -"),
    ("non-chord-note", "bach", "T", "C3 G3 E4 C5 :.5 / - D4 - - :.5 / F3 A3 F4 C5"),
    ("non-chord-note", "bach", None, "C3 C4 E4 G4 :.5 / D3 - - - :.5 / E3 C4 G4 C5"),
    ("false-relation", "bach", "AB", "F3 A3 C4 A4 / D3 A3 F#4 D5"),
    ("false-relation", "bach", None, "F3 A3 F4 C5 / D3 A3 F#4 D5"),
    ("false-relation", "bach", None, "F3 A3 C4 A4 ^ / D3 A3 F#4 D5"),
    ("incomplete-chord", "bach", "SATB", "C3 G3 G4 C5"),
    ("incomplete-chord", "bach", "SATB", "E3 C4 E4 C5"),
    ("incomplete-chord", "bach", None, "C3 C4 E4 C5"),
    ("doubled-leading-note", "bach", "ST", "G2 B3 D4 B4"),
    ("doubled-leading-note", "bach", "AB", "F#3 A3 F#4 D5"),
    ("doubled-leading-note", "bach", None, "A2 C4 E4 C5"),
    ("doubled-seventh", "bach", "AT", "G2 F3 F4 B4"),
    ("doubled-seventh", "bach", None, "G2 G3 F4 B4"),
    ("six-four-doubling", "bach", "SATB", "G2 C4 E4 C5"),
    ("six-four-doubling", "bach", None, "G2 G3 E4 C5"),
    ("six-four", "bach", "B", "D3 A3 F4 D5 / G2 G3 E4 C5 / D3 A3 F4 A4"),
    ("six-four", "bach", None, "G2 G3 E4 C5 / G2 G3 D4 B4 / C3 G3 E4 C5"),
    ("six-four", "bach", None, "C3 G3 C4 E4 / D3 G3 B3 D4 / E3 G3 C4 C5"),
    ("six-four", "bach", None, "C3 G3 E4 C5 / C3 A3 F4 C5 / C3 G3 E4 C5"),
    ("six-four", "bach", None, "C3 G3 E4 C5 / G2 G3 E4 C5 / F2 A3 F4 C5"),
    ("diminished-root-position", "bach", "B", "B2 D4 F4 D5"),
    ("diminished-root-position", "bach", None, "D3 D4 F4 B4"),
    ("repeated-bass", "bach", "B", "C3 G3 E4 C5 / F3 A3 F4 C5 / F3 A3 F4 D5"),
    ("repeated-bass", "bach", None, "F3 A3 F4 C5 / G3 G3 E4 C5 / G3 G3 D4 B4"),
    ("repeated-bass", "bach", None, "C3 G3 E4 C5 ^ / F3 A3 F4 C5 / F3 A3 F4 D5"),
    ("dominant-to-subdominant", "bach", "B", "G3 B3 D4 G4 / F3 C4 F4 A4"),
    ("dominant-to-subdominant", "bach", None, "G3 B3 D4 G4 / A3 C4 F4 F4"),
    ("cadence", "bach", "B", "G2 G3 D4 B4 / E3 G3 C4 C5"),
    ("cadence", "bach", "B", "A minor: E3 G3 E4 B4 / A2 A3 E4 C5"),
    ("cadence", "bach", None, "A minor: E3 G#3 E4 B4 / A2 A3 E4 C#5"),
    ("cadence", "bach", None, "A minor: F3 A3 D4 A4 / E3 G#3 E4 B4"),
    ("cadence", "bach", None, "G2 G3 D4 B4 / A2 E3 C4 C5"),
    ("cadence", "bach", None, "F3 A3 F4 C5 / C3 G3 E4 C5"),
    ("cadence", "bach", None, "D dorian: C3 G3 E4 C5 / D3 F3 D4 A4"),
]


def passage(text):
    key, _, notes = text.partition(": ") if text[1] == " " else ("C major", "", text)
    return chords(notes, key=key)


@pytest.mark.parametrize(("rule", "profile", "voices", "text"), CASES)
def test_a_rule_finds_its_fault_and_passes_its_exceptions(rule, profile, voices, text):
    found = [finding.voices for finding in check(passage(text), RuleBook(profile)) if finding.rule.name == rule]
    assert found == ([voices] if voices else [])


def test_every_rule_has_cases_both_ways():
    assert {(rule, voices is None) for rule, _, voices, _ in CASES} == {
        (r.name, b) for r in RULES for b in (True, False)
    }


def test_a_finding_says_where_and_what():
    score = chords("G2 G3 D4 B4 / C3 G3 E4 C5 / D3 A3 D4 F4 / G2 G3 D4 B4", pickup=1)
    finding = next(finding for finding in check(score) if finding.rule.name == "consecutive-fifths")
    assert (finding.bar, finding.beat) == (1, 2)
    assert finding.sentence == "The tenor and bass move from one perfect fifth to another (G3–A3, C3–D3)."


def test_rules_can_be_switched_and_ranges_set():
    def names(book):
        return {finding.rule.name for finding in check(chords("C3 G3 C4 E4 / F3 C4 F4 A4"), book)}

    changed = names(RuleBook(on=frozenset({"overlap"}), off=frozenset({"consecutive-fifths"})))
    assert changed ^ names(RuleBook()) == {"overlap", "consecutive-fifths"}
    assert "out-of-range" in names(RuleBook(ranges=((60, 67), (0, 127), (0, 127), (0, 127))))
    with pytest.raises(InputError, match="no rule “fifths”"):
        RuleBook(off=frozenset({"fifths"}))


def test_unfinished_work_is_checked_as_it_stands():
    outer_voices = typed_score("C5 D5 B4 C5", "", "", "C3 D3 G3 C3")
    assert [finding.rule.name for finding in check(outer_voices)] == ["consecutive-octaves"]


def test_bach_has_consecutives_in_the_dozens(bach):
    found = Counter(finding.rule.name for piece in bach.pieces for finding in check(piece.read()))
    assert 24 <= found["consecutive-fifths"] + found["consecutive-octaves"] < 100
