"""MusicXML, plain or compressed.

It is read straight from the XML. music21 is ten times slower, refuses a whole file over one bad
display hint, and loses notes when it merges ties on a shared staff.
"""

import io
import xml.etree.ElementTree as ET
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import accumulate, zip_longest

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Draft
from mvs_engine.formats.limits import MAX_BYTES, check_size
from mvs_engine.formats.voices import Staff
from mvs_engine.music import CROTCHET, Bar, Key, Metre, Note, Pitch
from mvs_engine.music.metre import Barline

SOFTWARE = "MVS Studio"
BARLINES: dict[str, Barline] = {"light-light": "double", "light-heavy": "final", "heavy-heavy": "double"}
MAX_VERSES = 20


@dataclass
class _Head:
    bar: int
    staff: int
    layer: int
    note: Note
    tied_on: bool


@dataclass
class _Part:
    """One part, read bar by bar. Times count from each bar's start until all the parts' bars are known."""

    heads: list[_Head] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    divisions: float = 1
    transposition: tuple[int, int] = (0, 0)
    metre: Metre | None = None
    signature: int | None = None
    ending: str = ""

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
        self.bars.append(self._read_barlines(measure, Bar(0, round(length), self.metre, self.signature or 0)))

    def _read_attributes(self, attributes: ET.Element) -> None:
        self.divisions = float(attributes.findtext("divisions") or self.divisions)
        if (transpose := attributes.find("transpose")) is not None:
            semitones, steps = (int(transpose.findtext("chromatic", "0")), int(transpose.findtext("diatonic", "0")))
            octaves = int(transpose.findtext("octave-change", "0"))
            self.transposition = (semitones + 12 * octaves, 7 * semitones - 12 * (steps or round(semitones * 7 / 12)))
        if fifths := attributes.findtext("key/fifths"):
            self.signature = int(fifths) + self.transposition[1]
        if (time := attributes.find("time")) is not None:
            beats = sum(map(int, time.findtext("beats", "0").split("+")))
            self.metre = Metre.named(f"{beats}/{time.findtext('beat-type')}") if beats else None

    def _read_note(self, element: ET.Element, onset: int, end: int) -> None:
        written = element.find("pitch")
        if written is None or end <= onset or element.find("cue") is not None:
            return
        pitch = Pitch.written(
            written.findtext("step", "?").strip().upper() or "?",
            round(float(written.findtext("alter") or 0)),
            int(written.findtext("octave", "")),
        ).moved(*self.transposition)
        if not 0 <= pitch.midi < 128 or abs(pitch.alter) > 3:
            raise ValueError("a pitch is out of range")
        note = Note(onset, end - onset, pitch, next(element.iter("fermata"), None) is not None, _words(element))
        tied_on = any(tie.get("type") == "start" for tag in ("tie", "tied") for tie in element.iter(tag))
        staff, layer = int(element.findtext("staff") or 1), int(element.findtext("voice") or 1)
        self.heads.append(_Head(len(self.bars), staff, layer, note, tied_on))

    def _read_barlines(self, measure: ET.Element, bar: Bar) -> Bar:
        label = self.ending
        for barline in measure.findall("barline"):
            if (ending := barline.find("ending")) is not None:
                label = ending.get("number") or label
                self.ending = label if ending.get("type") == "start" else ""
            if barline.find("repeat[@direction='forward']") is not None:
                bar = replace(bar, opens_repeat=True)
            elif barline.find("repeat") is not None:
                bar = replace(bar, barline="repeat")
            elif barline.get("location", "right") == "right":
                bar = replace(bar, barline=BARLINES.get(barline.findtext("bar-style", ""), "single"))
        return replace(bar, ending=label)

    def staves(self, starts: list[int]) -> list[Staff]:
        """The part's notes in score time, with ties merged."""
        layers: dict[tuple[int, int], list[Note]] = defaultdict(list)
        waiting: dict[tuple[int, int, int], dict[int, tuple[list[Note], int]]] = defaultdict(dict)
        written = {(head.staff, head.layer, head.bar, head.note.onset, head.note.pitch.midi) for head in self.heads}
        for head in sorted(self.heads, key=lambda head: (head.bar, head.note.onset)):
            note = head.note._replace(onset=head.note.onset + starts[head.bar])
            ties = waiting.get((head.staff, note.pitch.midi, note.onset), {})
            # A tie may pass from one layer to another, but its own layer has first claim.
            loose = [n for n in ties if (head.staff, n, head.bar, head.note.onset, note.pitch.midi) not in written]
            if head.layer in ties or loose:
                notes, index = ties.pop(head.layer if head.layer in ties else loose[0])
                first = notes[index]
                notes[index] = first._replace(duration=note.end - first.onset, fermata=first.fermata or note.fermata)
            else:
                notes = layers[head.staff, head.layer]
                index = len(notes)
                notes.append(note)
            if head.tied_on:
                waiting[head.staff, note.pitch.midi, note.end][head.layer] = notes, index
        order = sorted(layers)
        return [[layers[key] for key in order if key[0] == staff] for staff in sorted({key[0] for key in order})]


def _words(note: ET.Element) -> tuple[str, ...]:
    verses: dict[int, str] = {}
    for lyric in note.findall("lyric"):
        number = lyric.get("number", "")[-2:].lstrip("abcdefghijklmnopqrstuvwxyz")
        verse = int(number) - 1 if number.isdecimal() and 0 < int(number) <= MAX_VERSES else len(verses)
        if text := " ".join(text.text or "" for text in lyric.findall("text")).strip():
            verses[verse] = text.rstrip("-") + "-" if lyric.findtext("syllabic") in ("begin", "middle") else text
    return tuple(verses.get(verse, "") for verse in range(max(verses, default=-1) + 1))


def _parse(data: bytes) -> ET.Element:
    try:
        return ET.fromstring(data)
    except (ET.ParseError, LookupError, ValueError) as error:
        raise InputError(f"the file is not well-formed XML ({error})") from error


def _measures_by_part(root: ET.Element) -> list[list[ET.Element]]:
    if root.tag == "score-partwise":
        return [part.findall("measure") for part in root.findall("part")]
    if root.tag == "score-timewise":
        return [list(part) for part in zip(*(bar.findall("part") for bar in root.findall("measure")), strict=False)]
    raise InputError("the file is XML, but not a MusicXML score")


def _read_part(measures: list[ET.Element]) -> _Part:
    part = _Part()
    for measure in measures:
        try:
            part.read_bar(measure)
        except (ValueError, ArithmeticError) as error:
            cause = error if isinstance(error, InputError) else "a pitch, duration or signature makes no sense"
            raise InputError(f"in bar {measure.get('number', len(part.bars) + 1)}, {cause}") from error
    return part


def read_musicxml(data: bytes) -> Draft:
    root = _parse(data)
    check_size(sum(1 for _ in root.iter("note")), 0)
    parts = [part for part in map(_read_part, _measures_by_part(root)) if part.heads]
    if not parts:
        raise InputError("the score has no notes")
    top = parts[0]
    across = [[bar for bar in bars if bar] for bars in zip_longest(*(part.bars for part in parts))]
    lengths = [max(bar.end for bar in bars) or (bars[0].metre.length if bars[0].metre else 0) for bars in across]
    starts = [0, *accumulate(lengths)]
    check_size(0, starts[-1])
    ours = root.findtext("identification/encoding/software") == SOFTWARE
    return Draft(
        title=(root.findtext("work/work-title") or root.findtext("movement-title") or "").strip(),
        staves=[staff for part in parts for staff in part.staves(starts)],
        bars=[replace(bars[0], start=starts[i], end=starts[i + 1]) for i, bars in enumerate(across) if lengths[i]],
        signed=top.signature is not None,
        stated_keys=_stated_keys(root, starts) if ours else {},
    )


def _stated_keys(root: ET.Element, starts: list[int]) -> dict[int, Key]:
    """The keys that we wrote, which a signature and a mode cannot always express."""
    keys = {}
    for stated in root.iterfind("identification/miscellaneous/miscellaneous-field[@name='key']"):
        bar, _, name = (stated.text or "").partition(" ")
        if bar.isdecimal() and int(bar) < len(starts):
            keys[starts[int(bar)]] = Key.named(name)
    return keys


def read_mxl(data: bytes) -> Draft:
    def member(name: str) -> bytes:
        if archive.getinfo(name).file_size > MAX_BYTES:
            raise InputError(f"the file unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        return archive.read(name)

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # The container names the score, but some programs leave an apostrophe in the name unescaped.
            listed = b"".join(member(name) for name in archive.namelist() if name == "META-INF/container.xml")
            names = [n for n in archive.namelist() if n.lower().endswith("xml") and not n.startswith("META-INF")]
            content = member(min(names, key=lambda name: listed.find(name.encode()) % (len(listed) + 1)))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError) as error:
        raise InputError("the file is not a whole compressed MusicXML archive") from error
    return read_musicxml(content)
