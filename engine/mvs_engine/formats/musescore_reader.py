"""MuseScore's own files, from versions 3 and 4."""

import xml.etree.ElementTree as ET
from dataclasses import dataclass, replace
from fractions import Fraction
from math import prod

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Choices, Draft
from mvs_engine.formats.limits import check_size
from mvs_engine.formats.parts import Part, assemble, reading_bar, transposition, verses
from mvs_engine.formats.unpacking import parse_xml, unzipped
from mvs_engine.music import CROTCHET, Bar, Metre, Note, Pitch
from mvs_engine.music.metre import Barline, Sign
from mvs_engine.music.repeats import ending_label, signs_in

SEMIBREVE = 4 * CROTCHET
_VALUES = (
    "long",
    "breve",
    "whole",
    "half",
    "quarter",
    "eighth",
    "16th",
    "32nd",
    "64th",
    "128th",
    "256th",
    "512th",
    "1024th",
)
VALUES = {name: Fraction(4 * SEMIBREVE, 1 << power) for power, name in enumerate(_VALUES)}
BARLINES: dict[str, Barline] = {"double": "double", "end": "final"}
MARKERS: dict[str, Sign] = {
    "segno": "segno",
    "varsegno": "segno",
    "codab": "coda",
    "varcoda": "coda",
    "coda": "tocoda",
    "fine": "fine",
}
OTTAVAS = {"8va": 1, "8vb": -1, "15ma": 2, "15mb": -2, "22ma": 3, "22mb": -3}
C_NATURAL = 14
"""MuseScore's place for it on the line of fifths."""


@dataclass
class _Staff(Part):
    """Pitches are stored as they sound, except under an ottava. Version 3 stores a key signature as it is written."""

    written_key: int = 0
    metre: Metre | None = None
    signature: int = 0
    ending: str = ""
    ending_bars: int = 0
    octaves: tuple[int, int, int] = (0, 0, 0)
    """How many an ottava line adds, and the bar and time at which it ends."""

    def read_bar(self, measure: ET.Element) -> None:
        self.ending_bars -= 1
        length = max((self._read_layer(voice, n) for n, voice in enumerate(measure.findall("voice"))), default=0)
        if stated := measure.get("len"):
            length = round(_fraction(stated) * SEMIBREVE)
        signs = {MARKERS[label] for marker in measure.iter("Marker") if (label := marker.findtext("label")) in MARKERS}
        for jump in measure.iter("Jump"):
            signs.add("dacapo" if jump.findtext("jumpTo") == "start" else "dalsegno")
        signs.update(*(signs_in(_text(words)) for tag in ("StaffText", "SystemText") for words in measure.iter(tag)))
        bar = Bar(
            0, length, self.metre, self.signature, signs=tuple(signs), ending=self.ending * (self.ending_bars > 0)
        )
        bar = replace(bar, barline=BARLINES.get(measure.findtext("voice/BarLine/subtype", ""), "single"))
        if (repeat := measure.find("endRepeat")) is not None:
            bar = replace(bar, barline="repeat", plays=max(int(repeat.text or 2), 2))
        if any(measure.find(f"voice/{tag}") is not None for tag in ("RepeatMeasure", "MeasureRepeat")):
            self._repeat_bar(int(measure.findtext("voice/MeasureRepeat/subtype") or 1))
        elif measure.find("measureRepeatCount") is not None:
            raise InputError("a repeat of several bars must be written out")
        self.bars.append(replace(bar, opens_repeat=measure.find("startRepeat") is not None))

    def _repeat_bar(self, back: int) -> None:
        recent = (head for head in self.heads[-2000:] if head.bar == len(self.bars) - back)
        self.heads += [head._replace(bar=len(self.bars)) for head in recent]
        check_size(len(self.heads), 0)

    def _read_layer(self, voice: ET.Element, layer: int) -> int:
        """Returns the time at which it ends."""
        time, length, paused, tuplets = Fraction(0), 0, False, list[Fraction]()
        for element in voice:
            if element.tag == "location":
                time += _fraction(element.findtext("fractions") or "0") * SEMIBREVE
            elif element.tag == "Tuplet":
                tuplets.append(
                    Fraction(int(element.findtext("normalNotes", "")), int(element.findtext("actualNotes", "")))
                )
            elif element.tag == "endTuplet":
                del tuplets[-1:]
            elif element.tag == "Fermata":
                paused = True
            elif element.tag in ("Chord", "Rest") and not any(map(_is_grace, element)):
                start, time = round(time), time + _duration(element) * prod(tuplets)
                self._read_chord(element, layer, start, round(time), paused)
                length, paused = max(length, round(time)), False
            else:
                self._read_sign(element, time)
        return length

    def _read_sign(self, element: ET.Element, time: Fraction) -> None:
        if element.tag == "TimeSig":
            self.metre = Metre.named(f"{element.findtext('sigN')}/{element.findtext('sigD')}")
        elif element.tag == "KeySig":
            concert = element.findtext("concertKey")
            self.signature = int(concert) if concert else int(element.findtext("accidental") or 0) + self.written_key
        elif (line := element.findtext("Ottava/subtype")) in OTTAVAS:
            bars, ticks = _reach(element)
            self.octaves = OTTAVAS[line], len(self.bars) + bars, round(time + ticks)
        elif (volta := element.find("Volta")) is not None:
            self.ending = ending_label(volta.findtext("endings") or volta.findtext("beginText") or "")
            # One that ends with the score is measured to the end of its last bar, not to the start of the next.
            bars, ticks = _reach(element)
            self.ending_bars = max(bars + (ticks > 0), 1)

    def _read_chord(self, chord: ET.Element, layer: int, onset: int, end: int, paused: bool) -> None:
        words = {
            int(lyric.findtext("no") or 0): _text(lyric) + "-" * (lyric.findtext("syllabic") in ("begin", "middle"))
            for lyric in chord.findall("Lyrics")
        }
        for head in chord.findall("Note"):
            pitch = Pitch(int(head.findtext("pitch", "")), int(head.findtext("tpc", "")) - C_NATURAL)
            pitch = pitch.moved(12 * self.octaves[0] * ((len(self.bars), onset) < self.octaves[1:]))
            tied_on = head.find("Spanner[@type='Tie']/next") is not None
            self.add(1, layer, Note(onset, end - onset, pitch, paused, verses(words)), tied_on)


def _fraction(text: str) -> Fraction:
    return Fraction(*map(int, text.split("/", 1)))


def _reach(line: ET.Element) -> tuple[int, Fraction]:
    """The bars and ticks from where a line starts to where it ends."""
    bars, rest = (line.findtext(f"next/location/{name}") or "0" for name in ("measures", "fractions"))
    return int(bars), _fraction(rest) * SEMIBREVE


def _is_grace(element: ET.Element) -> bool:
    return element.tag.startswith(("grace", "acciaccatura", "appoggiatura"))


def _duration(element: ET.Element) -> Fraction:
    if (value := element.findtext("durationType", "")) == "measure":
        return _fraction(element.findtext("duration") or "0") * SEMIBREVE
    return VALUES[value] * (2 - Fraction(1, 1 << min(int(element.findtext("dots") or 0), 4)))


def _text(element: ET.Element) -> str:
    return "".join(piece for text in element.findall("text") for piece in text.itertext())


def read_musescore(data: bytes, choices: Choices) -> Draft:
    root = parse_xml(unzipped(data, ".mscx", "MuseScore"))
    if root.tag != "museScore":
        raise InputError("the file is XML, but not a MuseScore score")
    if root.get("version", "").startswith(("1.", "2.")) or (score := root.find("Score")) is None:
        raise InputError("the file is from a MuseScore older than version 3; save it again with a newer one")
    check_size(sum(1 for _ in score.iterfind("Staff/Measure/voice/Chord/Note")), 0)
    kinds = [(part, staff) for part in score.findall("Part") for staff in part.findall("Staff")]
    staves = []
    for (part, kind), staff in zip(kinds, score.findall("Staff"), strict=False):
        with reading_bar(1):
            interval = (int(part.findtext(f"Instrument/transpose{name}") or 0) for name in ("Chromatic", "Diatonic"))
            written_key = transposition(*interval).fifths * (score.findtext("Style/concertPitch") != "1")
        name = part.findtext("Instrument/longName") or part.findtext("trackName") or ""
        staves.append(own := _Staff(name, written_key=written_key, signature=written_key))
        # A multi-bar rest stands beside the bars that it covers.
        for measure in (bar for bar in staff.findall("Measure") if bar.find("multiMeasureRest") is None):
            with reading_bar(len(own.bars) + 1):
                own.read_bar(measure)
        if kind.find("StaffType[@group='percussion']") is not None or kind.find("linkedTo") is not None:
            own.heads.clear()
    headings = (
        _text(text) for text in score.iterfind("Staff/VBox/Text") if text.findtext("style", "").lower() == "title"
    )
    return assemble(next(headings, None) or score.findtext("metaTag[@name='workTitle']") or "", staves)
