"""MEI, versions 3 to 5.

It is read straight from the XML. Many files leave the key signature's sharps and flats to the
reader, and music21 takes those notes as natural.
"""

import re
import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Choices, Draft
from mvs_engine.formats.limits import check_size
from mvs_engine.formats.parts import Part, assemble, reading_bar, transposition, verses
from mvs_engine.formats.unpacking import parse_xml
from mvs_engine.music import CROTCHET, Bar, Metre, Note, Pitch
from mvs_engine.music.metre import Barline, Sign
from mvs_engine.music.pitch import in_signature
from mvs_engine.music.repeats import WORDS, ending_label, signs_in

ID = "{http://www.w3.org/XML/1998/namespace}id"
ALTERATIONS = {"n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "ns": 1, "nf": -1, "ts": 3, "tf": -3}
BARLINES: dict[str, Barline] = {"dbl": "double", "end": "final", "rptend": "repeat", "rptboth": "repeat"}
LONG_VALUES = {"long": Fraction(1, 4), "breve": Fraction(1, 2)}
METRE_SIGNS = {"common": "4/4", "cut": "2/2"}
# Of an editor's alternatives, only the first that is not one of these is read.
SET_ASIDE = ("sic", "orig", "abbr", "del", "graceGrp")


class _Event(NamedTuple):
    onset: int
    end: int
    layer: int
    element: ET.Element


class _Marks:
    """What is written apart from the notes, by the names of the notes that it starts on."""

    def __init__(self, music: ET.Element) -> None:
        self.ties, self.fermatas = ({_start(mark) for mark in music.iter(tag)} - {""} for tag in ("tie", "fermata"))
        self.tuplets = {_start(span): span for span in music.iter("tupletSpan") if span.get("endid")}


@dataclass
class _Staff(Part):
    metre: Metre | None = None
    signature: int | None = None
    interval: tuple[int, int] = (0, 0)
    tied: dict[tuple[str, int], int] = field(default_factory=dict)
    """The alteration of each note that is waiting for the end of its tie."""

    def define(self, definition: ET.Element) -> None:
        values = definition.attrib | {
            f"{prefix}.{name}": value
            for tag, prefix in (("keySig", "key"), ("meterSig", "meter"))
            for child in definition.findall(tag)
            for name, value in child.items()
        }
        self.name = "".join(t for label in definition.findall("label") for t in label.itertext()) or values.get(
            "label", self.name
        )
        if "trans.semi" in values:
            self.interval = transposition(int(values["trans.semi"]), int(values.get("trans.diat", 0)))
        if key := re.fullmatch(r"(\d+)([sf]?)", values.get("keysig") or values.get("key.sig", "")):
            self.signature = int(key[1]) * (-1 if key[2] == "f" else 1)
        if "meter.count" in values and "meter.unit" in values:
            self.metre = Metre.named(f"{sum(map(int, values['meter.count'].split('+')))}/{values['meter.unit']}")
        elif values.get("meter.sym") in METRE_SIGNS:
            self.metre = Metre.named(METRE_SIGNS[values["meter.sym"]])

    def read_bar(self, staff: ET.Element, bar: Bar, marks: _Marks, pauses: list[float]) -> None:
        """`pauses` are the beats of fermatas that name no note."""
        layers = (_events(layer, int(layer.get("n", n)), marks) for n, layer in enumerate(_within(staff, "layer"), 1))
        events = sorted((event for layer in layers for event in layer), key=lambda e: e.onset)
        altered = dict[object, int]()
        paused_at = {round((beat - 1) * (self.metre.unit if self.metre else CROTCHET)) for beat in pauses}
        for onset, end, layer, chord in events:
            for head in (head for head in chord.iter("note") if head.get("pname")):
                line, both = (head.attrib["pname"].upper(), int(head.attrib["oct"])), (head, chord)
                signs = [
                    holder.get(name, "") for name in ("accid.ges", "accid") for holder in (head, *head.iter("accid"))
                ]
                usual = self.tied.pop(line, altered.get(line, in_signature(line[0], self.signature or 0)))
                alter = next((ALTERATIONS[sign] for sign in signs if sign in ALTERATIONS), usual)
                altered |= {line: alter} if alter != usual or any(signs[len(signs) // 2 :]) else {}
                tied_on = any(set(e.get("tie", "")) & {"i", "m"} or e.get(ID) in marks.ties for e in both)
                self.tied |= {line: alter} if tied_on else {}
                paused = onset in paused_at or any(e.get("fermata") or e.get(ID) in marks.fermatas for e in both)
                pitch = Pitch.written(line[0], alter, line[1]).moved(*self.interval)
                self.add(1, layer, Note(onset, end - onset, pitch, paused, _words(chord)), tied_on)
        length = max((event.end for event in events), default=0)
        self.bars.append(replace(bar, end=length, metre=self.metre, signature=(self.signature or 0) + self.interval[1]))


def _start(mark: ET.Element) -> str:
    return mark.get("startid", "").lstrip("#")


def _children(element: ET.Element) -> list[ET.Element]:
    kept = [child for child in element if child.tag not in SET_ASIDE]
    return kept[:1] if element.tag in ("app", "choice") else kept


def _within(element: ET.Element, *tags: str) -> Iterator[ET.Element]:
    for child in _children(element):
        yield from [child] if child.tag in tags else _within(child, *tags)


def _events(layer: ET.Element, number: int, marks: _Marks) -> Iterator[_Event]:
    def scaled(holder: ET.Element, ratio: Fraction) -> Iterator[tuple[ET.Element, Fraction]]:
        for child in _within(holder, "note", "chord", "rest", "space", "tuplet"):
            yield from scaled(child, ratio * _ratio(child)) if child.tag == "tuplet" else [(child, ratio)]

    time, span, value = Fraction(0), None, "4"
    for element, ratio in scaled(layer, Fraction(1)):
        if not element.get("grace"):
            names = [part.get(ID, "") for part in element.iter()]
            span = next((marks.tuplets[name] for name in names if name and name in marks.tuplets), span)
            value = next((part.attrib["dur"] for part in element.iter() if "dur" in part.attrib), value)
            dots = int(element.get("dots", len(element.findall("dot"))))
            length = (
                4 * CROTCHET * ratio / (LONG_VALUES.get(value) or int(value)) * (2 - Fraction(1, 1 << min(dots, 4)))
            )
            start, time = time, time + length * (1 if span is None else _ratio(span))
            span = None if span is None or span.attrib["endid"].lstrip("#") in names else span
            yield _Event(round(start), round(time), number, element)


def _ratio(tuplet: ET.Element) -> Fraction:
    count = int(tuplet.get("num", 3))
    return Fraction(int(tuplet.get("numbase", 3 if count in (2, 4) else 1 << count.bit_length() - 1)), count)


def _words(chord: ET.Element) -> tuple[str, ...]:
    found = {}
    for place, verse in enumerate(list(chord.iter("verse")) or [chord]):
        if syllables := list(verse.iter("syl")):
            joined = syllables[-1].get("con") == "d" or syllables[-1].get("wordpos") in ("i", "m")
            number = int(label) - 1 if verse is not chord and (label := verse.get("n", "")).isdecimal() else place
            found[number] = " ".join("".join(syllable.itertext()) for syllable in syllables).strip() + "-" * joined
    return verses(found)


def _blank_bar(measure: ET.Element, ending: str, after_repeat: bool) -> Bar:
    named = {mark.get("func", "").lower() for mark in measure.iter("repeatMark")}
    signs: set[Sign] = {sign for sign in WORDS if sign in named}
    signs.update(*(signs_in("".join(words.itertext())) for words in measure.iter("dir")))
    opens = after_repeat or measure.get("left") in ("rptstart", "rptboth")
    barline = BARLINES.get(measure.get("right", ""), "single")
    return Bar(0, 0, None, opens_repeat=opens, barline=barline, ending=ending, signs=tuple(signs))


def _read_staves(score: ET.Element) -> list[_Staff]:
    numbers = (element.get("n", "1") for element in score.iter() if element.tag in ("staffDef", "staff"))
    staves, marks, count, after_repeat = {number: _Staff() for number in numbers}, _Marks(score), 0, False
    endings = {
        bar: ending_label(e.get("n") or e.get("label", "")) for e in score.iter("ending") for bar in e.iter("measure")
    }
    for element in _within(score, "scoreDef", "staffDef", "measure"):
        with reading_bar(element.get("n", count + 1) if element.tag == "measure" else count + 1):
            for staff in staves.values() if element.tag == "scoreDef" else ():
                staff.define(element)
            for definition in element.iter("staffDef"):
                staves[definition.get("n", "1")].define(definition)
            if element.tag != "measure":
                continue
            check_size(len(staves) * (count := count + 1), 0)
            bar = _blank_bar(element, endings.get(element, ""), after_repeat)
            after_repeat = element.get("right") in ("rptstart", "rptboth")
            written, pauses = {staff.get("n", "1"): staff for staff in _within(element, "staff")}, defaultdict(list)
            for mark in element.iterfind("fermata[@tstamp]"):
                pauses[mark.get("staff", "1")].append(float(mark.attrib["tstamp"]))
            for number, staff in staves.items():
                if staff.bars and element.get("left") in ("rptend", "rptboth"):
                    staff.bars[-1] = replace(staff.bars[-1], barline="repeat")
                staff.read_bar(written.get(number, ET.Element("staff")), bar, marks, pauses[number])
    return list(staves.values())


def read_mei(data: bytes, choices: Choices) -> Draft:
    root = parse_xml(data)
    if root.tag not in ("mei", "meiCorpus", "music"):
        raise InputError("the file is XML, but not MEI")
    check_size(sum(1 for _ in root.iter("note")), 0)
    movements = [mdiv for music in root.iter("body") for mdiv in music.iter("mdiv") if mdiv.find("score") is not None]
    if not movements:
        raise InputError("the MEI has no score")
    staves = _read_staves(movements[choices.tune_among(len(movements))])
    headings = (*root.iterfind(".//titleStmt/title"), *root.iterfind(".//pgHead//*[@type='title']"))
    draft = assemble(next((title.text for title in headings if title.text and title.text.strip()), ""), staves)
    draft.signed = any(staff.signature is not None for staff in staves)
    draft.tunes = [movement.get("label", "") for movement in movements]
    return draft
