"""MEI for display. Several settings of one tune share a score, so that their beats line up."""

import xml.etree.ElementTree as ET
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mvs_engine.formats.markup import add
from mvs_engine.music import CROTCHET, Bar, Score
from mvs_engine.music.notation import CLOSED_SCORE, Written, write_staff
from mvs_engine.music.repeats import AT_START, WORDS
from mvs_engine.theory.analysis import Label
from mvs_engine.theory.numerals import cadence_name, chord_names

ACCIDENTALS = {-3: "tf", -2: "ff", -1: "f", 0: "n", 1: "s", 2: "x", 3: "ts"}
BARLINES = {"single": "single", "double": "dbl", "final": "end", "repeat": "rptend"}
MARKS = {"tocoda": "coda", "dacapo": "daCapo", "dalsegno": "dalSegno"}
Captions = Sequence[tuple[int, str]]


class Row(NamedTuple):
    """One setting. Captions are in order of time, and one with several lines is set as figures."""

    score: Score
    staves: Sequence[Sequence[int]] = CLOSED_SCORE
    below: Captions = ()
    above: Captions = ()
    verses: int = 0
    """How many to show."""
    unfinished: bool = False
    """Whether gaps in the lower voices are left blank, in place of rests."""
    ringed: frozenset[tuple[int, int]] = frozenset()
    """The voice and onset of each note that is ringed on paper."""


def captions_for(score: Score, labels: Sequence[Label], dialect: str) -> tuple[Captions, Captions]:
    """The chords' names to go below, and the cadences' to go above."""
    names = chord_names(labels, dialect, score)
    below = [(label.start, name + "\n" * (dialect == "figures")) for label, name in zip(labels, names, strict=True)]
    return below, [(label.start, cadence_name(label, dialect)) for label in labels if label.cadence]


def note_id(row: int, voice: int, onset: int) -> str:
    return f"n{row}-{voice}-{onset}"


def write_mei(rows: Sequence[Row], bare: bool = False, spans: Sequence[range] = ()) -> list[str]:
    """A document for each span of bars, or one for them all. The bars are the first row's.

    A `bare` score has no time signature or fermatas.
    """
    bars, group, number = rows[0].score.bars, ET.Element("staffGrp"), 0
    measures = [_measure(bar, bare) for bar in bars]
    for index, row in enumerate(rows):
        own = add(group, "staffGrp", **{"symbol": "bracket" if len(row.staves) > 1 else "none", "bar.thru": "false"})
        first = number + 1
        for voices in row.staves:
            number += 1
            _define_staff(own, number, voices, row.score)
            _write_staff(measures, row, index, voices, number, bare)
        for captions, staff, place in ((row.below, number, "below"), (row.above, first, "above")):
            _write_captions(measures, bars, captions, staff, place)
    for measure in measures:
        measure[:] = sorted(measure, key=lambda child: child.tag != "staff")
    return [_document(group, measures, bars, span, bare) for span in spans or [range(len(bars))]]


def _document(staves: ET.Element, measures: list[ET.Element], bars: Sequence[Bar], span: range, bare: bool) -> str:
    root = ET.Element("mei", xmlns="http://www.music-encoding.org/ns/mei", meiversion="5.0")
    score = add(add(add(add(root, "music"), "body"), "mdiv"), "score")
    # In a bar with no metre, captions are still placed by the last one's unit.
    metre = next((bars[index].metre for index in range(span.start, -1, -1) if bars[index].metre), None)
    definition = _define(score, replace(bars[span.start], metre=metre), None, bare)
    definition.attrib |= {"ending.rend": "top", "mnum.visible": "false" if span.start else "true"}
    definition.append(staves)
    parent = section = add(score, "section")
    for index in span:
        bar, before = bars[index], bars[index - 1] if index > span.start else None
        if before and (before.signature, before.metre) != (bar.signature, bar.metre):
            _define(section, bar, before, bare)
        if bar.ending != (before.ending if before else ""):
            parent = add(section, "ending", n=bar.ending, label=f"{bar.ending}.") if bar.ending else section
        parent.append(measures[index])
    return ET.tostring(root, encoding="unicode")


def _define(parent: ET.Element, bar: Bar, before: Bar | None, bare: bool) -> ET.Element:
    definition = add(parent, "scoreDef")
    if not before or before.signature != bar.signature:
        definition.set(
            "keysig", f"{min(abs(bar.signature), 7)}{'s' if bar.signature > 0 else 'f'}" if bar.signature else "0"
        )
    if bar.metre and not bare and (not before or before.metre != bar.metre):
        definition.attrib |= {"meter.count": str(bar.metre.upper), "meter.unit": str(bar.metre.lower)}
    return definition


def in_bass_clef(score: Score, voices: Sequence[int]) -> bool:
    melody = [note.pitch.midi for note in score.melody]
    return 3 in voices or (tuple(voices) == (0,) and min(melody, default=60) < 55 and max(melody) < 66)


def _define_staff(group: ET.Element, number: int, voices: Sequence[int], score: Score) -> None:
    bass = in_bass_clef(score, voices)
    staff = add(group, "staffDef", n=number, lines=5, **{"clef.shape": "GF"[bass], "clef.line": 4 if bass else 2})
    if tuple(voices) == (2,):
        staff.attrib |= {"clef.dis": "8", "clef.dis.place": "below"}


def _measure(bar: Bar, bare: bool) -> ET.Element:
    measure = ET.Element("measure", right="invis" if bare else BARLINES[bar.barline], metcon="false")
    if not bar.lead:
        measure.set("n", str(bar.number))
    if bar.opens_repeat:
        measure.set("left", "rptstart")
    for sign in bar.signs:
        beat = 1 if sign in AT_START else 1 + (bar.end - bar.start) / (bar.metre.unit if bar.metre else CROTCHET)
        mark = add(measure, "repeatMark", staff=1, place="above", tstamp=f"{beat:g}", func=MARKS.get(sign, sign))
        if sign not in AT_START:
            add(mark, "rend", WORDS[sign], halign="right")
    return measure


def _write_staff(
    measures: list[ET.Element], row: Row, index: int, voices: Sequence[int], number: int, bare: bool
) -> None:
    pauses, melody = set() if bare else row.score.pauses, row.score.melody
    # An exercise may give the bass alone, and then that has the fermatas.
    melody_stops = (melody[-1].end if melody else 0) if row.score.outlasts_melody else row.score.bars[-1].end
    shared = sum(bool(row.score.voices[voice]) for voice in voices) > 1 or (row.unfinished and len(voices) > 1)
    for measure, layers in zip(measures, write_staff(row.score, voices), strict=True):
        staff = add(measure, "staff", n=number)
        for place, (voice, values) in enumerate(zip(voices, layers, strict=True)):
            holders = [add(staff, "layer", n=place + 1)]
            rests_above = {(value.onset, value.duration) for value in layers[0] if not value.note and place}
            for value in values:
                if value.opens_tuplet and value.tuplet:
                    holders.append(add(holders[-1], "tuplet", num=value.tuplet[0], numbase=value.tuplet[1]))
                if value.beam == "begin":
                    holders.append(add(holders[-1], "beam"))
                blank = (value.onset, value.duration) in rests_above or (
                    (voice > 0 or value.onset >= melody_stops) and (row.unfinished or not row.score.voices[voice])
                )
                element = _write_value(holders[-1], value, blank, row.verses * (voice == 0))
                element.set("xml:id", name := note_id(index, voice, value.onset))
                if value.note and shared:
                    element.set("stem.dir", ("up", "down")[place])
                leads = voice == (3 if value.onset >= melody_stops else 0) or len(voices) == 1
                if value.note and value.onset + value.duration in pauses and leads:
                    add(measure, "fermata", startid=f"#{name}", staff=number, place="above")
                del holders[len(holders) - (value.beam == "end") - value.closes_tuplet :]


def _write_value(parent: ET.Element, value: Written, blank: bool, verses: int) -> ET.Element:
    element = add(parent, "note" if value.note else "space" if blank else "rest")
    element.set("dur", str(4 * CROTCHET // value.plain or "breve"))
    if value.dots:
        element.set("dots", str(value.dots))
    if note := value.note:
        element.attrib |= {"pname": note.pitch.step.lower(), "oct": str(note.pitch.octave)}
        if value.shows_accidental:
            element.set("accid", ACCIDENTALS[note.pitch.alter])
        if tie := ("", "i", "t", "m")[value.tied_on + 2 * value.tied_back]:
            element.set("tie", tie)
        for number, syllable in enumerate(note.words[: verses * (not value.tied_back)], 1):
            joins = {"con": "d", "wordpos": "m"} if syllable.endswith("-") else {}
            if syllable:
                add(add(element, "verse", n=number), "syl", syllable.removesuffix("-"), **joins)
    return element


def _write_captions(
    measures: list[ET.Element], bars: Sequence[Bar], captions: Captions, staff: int, place: str
) -> None:
    ends, unit = [bar.end for bar in bars], CROTCHET
    units = [unit := bar.metre.unit if bar.metre else unit for bar in bars]
    for time, text in captions:
        index = min(bisect_left(ends, time + 1), len(bars) - 1)
        where = {"staff": staff, "place": place, "tstamp": round(1 + (time - bars[index].start) / units[index], 5)}
        if "\n" in text:
            figures = add(add(measures[index], "harm", **where), "fb")
            for line in text.split():
                add(figures, "f", line)
        elif text:
            add(measures[index], "harm" if place == "below" else "dir", text, **where)
