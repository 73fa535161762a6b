"""MusicXML, plain or compressed.

It is read straight from the XML. music21 is ten times slower, refuses a whole file over one bad
display hint, and loses notes when it merges ties on a shared staff.
"""

import xml.etree.ElementTree as ET
from dataclasses import dataclass, replace
from itertools import accumulate

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Choices, Draft
from mvs_engine.formats.limits import MAX_VERSES, check_size
from mvs_engine.formats.parts import Part, assemble, reading_bar, transposition, verses
from mvs_engine.formats.unpacking import parse_xml, unzipped
from mvs_engine.music import CROTCHET, Bar, Key, Metre, Note, Pitch
from mvs_engine.music.metre import Barline, Sign
from mvs_engine.music.repeats import AT_START, WORDS, ending_label, signs_in

SOFTWARE = "MVS Studio"
BARLINES: dict[str, Barline] = {"light-light": "double", "light-heavy": "final", "heavy-heavy": "double"}
IN_C = Pitch(0, 0)


@dataclass
class _Part(Part):
    divisions: float = 1
    interval: Pitch = IN_C
    metre: Metre | None = None
    signature: int | None = None
    ending: str = ""
    repeats_next: bool = False

    def read_bar(self, measure: ET.Element) -> None:
        time = onset = length = 0.0
        for element in measure:
            if element.tag == "attributes":
                self._read_attributes(element)
            elif element.tag in ("note", "forward", "backup") and element.find("grace") is None:
                duration = float(element.findtext("duration") or 0) * CROTCHET / self.divisions
                if element.tag == "backup":
                    time = max(time - duration, 0)
                    continue
                if element.find("chord") is None:
                    onset, time = time, time + duration
                self._read_note(element, round(onset), round(onset + duration))
                # Some programs give a whole-bar rest its full length in a pickup bar too.
                if element.find("rest[@measure='yes']") is None:
                    length = max(length, onset + duration)
        bar = Bar(0, round(length), self.metre, self.signature or 0, signs=_signs(measure))
        self.bars.append(self._read_barlines(measure, bar))

    def _read_attributes(self, attributes: ET.Element) -> None:
        self.divisions = float(attributes.findtext("divisions") or self.divisions)
        if (transpose := attributes.find("transpose")) is not None:
            semitones, steps, octaves = (
                int(transpose.findtext(n, "0")) for n in ("chromatic", "diatonic", "octave-change")
            )
            self.interval = transposition(semitones, steps).moved(12 * octaves)
        if fifths := attributes.findtext("key/fifths"):
            self.signature = int(fifths) + self.interval.fifths
        if (time := attributes.find("time")) is not None:
            beats = sum(map(int, (time.findtext("beats") or "0").split("+")))
            self.metre = Metre.named(f"{beats}/{time.findtext('beat-type', '').strip()}") if beats else None

    def _read_note(self, element: ET.Element, onset: int, end: int) -> None:
        written = element.find("pitch")
        if written is None or element.find("cue") is not None:
            return
        pitch = Pitch.written(
            written.findtext("step", "?").strip().upper() or "?",
            round(float(written.findtext("alter") or 0)),
            int(written.findtext("octave", "")),
        ).moved(*self.interval)
        note = Note(onset, end - onset, pitch, next(element.iter("fermata"), None) is not None, _words(element))
        tied_on = any(tie.get("type") == "start" for tag in ("tie", "tied") for tie in element.iter(tag))
        self.add(int(element.findtext("staff") or 1), int(element.findtext("voice") or 1), note, tied_on)

    def _read_barlines(self, measure: ET.Element, bar: Bar) -> Bar:
        label, bar, self.repeats_next = self.ending, replace(bar, opens_repeat=self.repeats_next), False
        for barline in measure.findall("barline"):
            closes = barline.get("location", "right") == "right"
            if (ending := barline.find("ending")) is not None:
                label = ending_label(ending.get("number", "")) or label
                self.ending = label if ending.get("type") == "start" else ""
            if barline.find("repeat[@direction='forward']") is not None:
                self.repeats_next = barline.get("location") == "right"
                bar = replace(bar, opens_repeat=bar.opens_repeat or not self.repeats_next)
            elif (repeat := barline.find("repeat")) is not None:
                bar = replace(bar, barline="repeat", plays=max(int(repeat.get("times") or 2), 2))
            elif closes and bar.barline != "repeat":
                bar = replace(bar, barline=BARLINES.get(barline.findtext("bar-style", "").strip(), "single"))
        return replace(bar, ending=label)


def _signs(measure: ET.Element) -> tuple[Sign, ...]:
    signs = set[Sign]()
    for holder in (element for element in measure if element.tag in ("direction", "sound", "barline")):
        heard = {sign for sound in holder.iter("sound") for sign in WORDS if sound.get(sign, "no") != "no"}
        drawn = {sign for sign in AT_START if next(holder.iter(sign), None) is not None}
        signs |= heard or signs_in("".join(words.text or "" for words in holder.iter("words"))) or drawn
    return tuple(signs)


def _words(note: ET.Element) -> tuple[str, ...]:
    found: dict[int, str] = {}
    for lyric in note.findall("lyric"):
        number = lyric.get("number", "")[-2:].lstrip("abcdefghijklmnopqrstuvwxyz")
        verse = int(number) - 1 if number.isdecimal() and 0 < int(number) <= MAX_VERSES else len(found)
        if text := " ".join(text.text or "" for text in lyric.findall("text")).strip():
            found[verse] = text.rstrip("-") + "-" if lyric.findtext("syllabic") in ("begin", "middle") else text
    return verses(found) if found else ()


def _measures_by_part(root: ET.Element) -> list[tuple[str | None, list[ET.Element]]]:
    if root.tag == "score-partwise":
        return [(part.get("id"), part.findall("measure")) for part in root.findall("part")]
    if root.tag == "score-timewise":
        parts = zip(*(bar.findall("part") for bar in root.findall("measure")), strict=False)
        return [(part[0].get("id"), list(part)) for part in parts]
    raise InputError("the file is XML, but not a MusicXML score")


def _title(root: ET.Element) -> str:
    """The heading on the page comes first: programs leave their templates' titles in the other fields."""
    named = (credit for credit in root.iterfind("credit") if credit.findtext("credit-type") == "title")
    heading = next(("".join(words.text or "" for words in c.iterfind("credit-words")) for c in named), "")
    titles = (heading, root.findtext("work/work-title"), root.findtext("movement-title"))
    return next((title for title in titles if title and title.strip()), "")


def draft_of(root: ET.Element) -> Draft:
    check_size(sum(1 for _ in root.iter("note")), 0)
    names = {part.get("id"): part.findtext("part-name") or "" for part in root.iter("score-part")}
    parts = []
    for identity, measures in _measures_by_part(root):
        parts.append(part := _Part(names.get(identity, "")))
        for measure in measures:
            with reading_bar(measure.get("number", len(part.bars) + 1)):
                part.read_bar(measure)
    draft = assemble(_title(root), parts)
    draft.signed = next(part for part in parts if part.heads).signature is not None
    if root.findtext("identification/encoding/software") == SOFTWARE:
        draft.stated_keys = _stated_keys(root, [0, *accumulate(bar.end - bar.start for bar in draft.bars)])
    return draft


def _stated_keys(root: ET.Element, starts: list[int]) -> dict[int, Key]:
    """The keys that we wrote, which a signature and a mode cannot always express."""
    keys = {}
    for stated in root.iterfind("identification/miscellaneous/miscellaneous-field[@name='key']"):
        bar, _, name = (stated.text or "").partition(" ")
        if bar.isdecimal() and int(bar) < len(starts):
            keys[starts[int(bar)]] = Key.named(name)
    return keys


def read_musicxml(data: bytes, choices: Choices) -> Draft:
    return draft_of(parse_xml(unzipped(data, "xml", "MusicXML")))
