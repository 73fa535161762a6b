"""MusicXML 4.0, in closed or open score."""

import io
import xml.etree.ElementTree as ET
import zipfile
from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter

from mvs_engine.formats.markup import add
from mvs_engine.formats.musicxml_labels import label_elements
from mvs_engine.formats.musicxml_reader import SOFTWARE
from mvs_engine.music import CROTCHET, VOICE_NAMES, Bar, Note, Score
from mvs_engine.music.metre import Sign
from mvs_engine.music.notation import SHORTEST, Written, write_staff
from mvs_engine.music.repeats import AT_START, WORDS

_NAMES = ("128th", "64th", "32nd", "16th", "eighth", "quarter", "half", "whole", "breve")
TYPES = {SHORTEST << power: name for power, name in enumerate(_NAMES)}
ACCIDENTALS = dict(
    enumerate(("triple-flat", "flat-flat", "flat", "natural", "sharp", "double-sharp", "triple-sharp"), -3)
)
BAR_STYLES = {"double": "light-light", "final": "light-heavy", "repeat": "light-heavy"}
TARGETS = {"segno": "segno", "dalsegno": "segno", "coda": "coda", "tocoda": "coda"}
DOCTYPE = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE score-partwise PUBLIC'
    b' "-//Recordare//DTD MusicXML 4.0 Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">\n'
)
CONTAINER = '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'


def write_musicxml(
    score: Score,
    layout: Sequence[Sequence[int]],
    dialect: str = "",
    labelled: Score | None = None,
    words: Sequence[tuple[int, str]] = (),
    remarks: Sequence[str] = (),
) -> bytes:
    """With a `dialect`, chord labels go under the last staff: the score's own, or those of a fuller one, `labelled`.

    `words` go above the first staff, and `remarks` at the foot of the page.
    """
    labels = label_elements(labelled or score, dialect)
    above = [(time, _direction("words", text)) for time, text in words]
    root = ET.Element("score-partwise", version="4.0")
    add(add(root, "work"), "work-title", score.title)
    identification = add(root, "identification")
    add(add(identification, "encoding"), "software", SOFTWARE)
    fields = add(identification, "miscellaneous")
    for time, key in score.keys:
        add(fields, "miscellaneous-field", f"{score.bars.index(score.bar_at(time))} {key}", name="key")
    for text, top in ((score.title, True), ("\n".join(remarks), False)) if remarks else ():
        credit = add(root, "credit", page=1)
        if top:
            add(credit, "credit-type", "title")
        add(credit, "credit-words", text, valign="top" if top else "bottom", justify="center" if top else "left")
    part_list = add(root, "part-list")
    add(add(part_list, "part-group", type="start"), "group-symbol", "bracket")
    for number, voices in enumerate(layout, 1):
        name = " and ".join(VOICE_NAMES[voice] for voice in voices).capitalize()
        add(add(part_list, "score-part", id=f"P{number}"), "part-name", name)
        own = sorted([*above * (number == 1), *labels * (number == len(layout))], key=itemgetter(0))
        _write_part(add(root, "part", id=f"P{number}"), score, voices, own)
    add(part_list, "part-group", type="stop")
    ET.indent(root, " ")
    return DOCTYPE + ET.tostring(root, encoding="unicode").encode()


def write_mxl(score: Score, layout: Sequence[Sequence[int]], dialect: str = "") -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.recordare.musicxml", zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", CONTAINER)
        archive.writestr("score.musicxml", write_musicxml(score, layout, dialect))
    return buffer.getvalue()


def _write_part(part: ET.Element, score: Score, voices: Sequence[int], labels: list[tuple[int, ET.Element]]) -> None:
    pauses, joined = score.pauses, _joined_syllables(score)
    for index, (bar, layers) in enumerate(zip(score.bars, write_staff(score, voices), strict=True)):
        before = score.bars[index - 1] if index else None
        after = score.bars[index + 1] if index + 1 < len(score.bars) else None
        split = before is not None and before.number == bar.number
        measure = add(part, "measure", number=f"{bar.number}{'a' if split else ''}")
        if bar.lead:
            measure.set("implicit", "yes")
        _open_bar(measure, bar, before)
        _write_attributes(measure, score, bar, before, voices)
        signs = bar.signs if 0 in voices else ()
        _write_signs(measure, [sign for sign in signs if sign in AT_START])
        for layer, (voice, values) in enumerate(zip(voices, layers, strict=True)):
            if layer:
                add(add(measure, "backup"), "duration", bar.end - bar.start)
            stem = ("up", "down")[layer] if len(voices) > 1 else ""
            for value in values:
                if voice == voices[-1]:
                    _write_labels(measure, labels, value)
                note = _write_note(measure, value, layer + 1, stem)
                if value.note and value.onset + value.duration in pauses and (not stem or voice in (0, 3)):
                    add(_notations(note), "fermata", type="inverted" if stem == "down" else "upright")
                if value.note and voice == 0 and not value.tied_back:
                    _write_words(note, value.note, joined)
        _write_signs(measure, [sign for sign in signs if sign not in AT_START])
        _close_bar(measure, bar, after)


def _write_labels(measure: ET.Element, labels: list[tuple[int, ET.Element]], value: Written) -> None:
    """Those that start under one note. A label is placed by its offset, and figures by how long each lasts."""
    first, stop = (bisect_left(labels, time, key=itemgetter(0)) for time in (value.onset, value.onset + value.duration))
    own = labels[first:stop]
    if own and own[0][1].tag == "figured-bass" and own[0][0] > value.onset:
        own.insert(0, (value.onset, ET.fromstring("<figured-bass><figure/></figured-bass>")))
    for (time, element), end in zip(own, [*(time for time, _ in own[1:]), value.onset + value.duration], strict=False):
        measure.append(element)
        if element.tag != "figured-bass" and time > value.onset:
            add(element, "offset", time - value.onset)
        elif element.tag == "figured-bass" and len(own) > 1:
            add(element, "duration", end - time)


def _direction(kind: str, *text: str) -> ET.Element:
    direction = ET.Element("direction", placement="above")
    add(add(direction, "direction-type"), kind, *text)
    return direction


def _write_signs(measure: ET.Element, signs: Sequence[Sign]) -> None:
    for sign in signs:
        measure.append(direction := _direction(sign) if sign in AT_START else _direction("words", WORDS[sign]))
        add(direction, "sound", **{sign: TARGETS.get(sign, "yes")})


def _write_attributes(measure: ET.Element, score: Score, bar: Bar, before: Bar | None, voices: Sequence[int]) -> None:
    if before and (before.signature, before.metre) == (bar.signature, bar.metre):
        return
    attributes = add(measure, "attributes")
    if not before:
        add(attributes, "divisions", CROTCHET)
    if not before or before.signature != bar.signature:
        signature, key = add(attributes, "key"), score.key_at(bar.start)
        add(signature, "fifths", bar.signature)
        if key.signature == bar.signature:
            add(signature, "mode", key.mode)
    if bar.metre and (not before or before.metre != bar.metre):
        time = add(attributes, "time")
        add(time, "beats", bar.metre.upper)
        add(time, "beat-type", bar.metre.lower)
    elif before and before.metre != bar.metre:
        add(add(attributes, "time"), "senza-misura")
    if not before:
        clef = add(attributes, "clef")
        add(clef, "sign", "F" if 3 in voices else "G")
        add(clef, "line", 4 if 3 in voices else 2)
        if tuple(voices) == (2,):
            add(clef, "clef-octave-change", -1)


def _open_bar(measure: ET.Element, bar: Bar, before: Bar | None) -> None:
    opens_ending = bar.ending and not (before and before.ending == bar.ending)
    if opens_ending or bar.opens_repeat:
        barline = add(measure, "barline", location="left")
        if opens_ending:
            add(barline, "ending", number=bar.ending, type="start")
        if bar.opens_repeat:
            add(barline, "repeat", direction="forward")


def _close_bar(measure: ET.Element, bar: Bar, after: Bar | None) -> None:
    closes_ending = bar.ending and not (after and after.ending == bar.ending)
    if closes_ending or bar.barline != "single":
        barline = add(measure, "barline", location="right")
        add(barline, "bar-style", BAR_STYLES.get(bar.barline, "regular"))
        if closes_ending:
            add(barline, "ending", number=bar.ending, type="stop" if bar.barline == "repeat" else "discontinue")
        if bar.barline == "repeat":
            add(barline, "repeat", direction="backward", **({"times": bar.plays} if bar.plays != 2 else {}))


def _write_note(measure: ET.Element, value: Written, layer: int, stem: str) -> ET.Element:
    note = add(measure, "note")
    if value.note:
        pitch = add(note, "pitch")
        add(pitch, "step", value.note.pitch.step)
        if value.note.pitch.alter:
            add(pitch, "alter", value.note.pitch.alter)
        add(pitch, "octave", value.note.pitch.octave)
    else:
        add(note, "rest")
    add(note, "duration", value.duration)
    ties = ["stop"] * value.tied_back + ["start"] * value.tied_on
    for tie in ties:
        add(note, "tie", type=tie)
    add(note, "voice", layer)
    add(note, "type", TYPES[value.plain])
    for _ in range(value.dots):
        add(note, "dot")
    if value.note and value.shows_accidental:
        add(note, "accidental", ACCIDENTALS[value.note.pitch.alter])
    if value.tuplet:
        ratio = add(note, "time-modification")
        add(ratio, "actual-notes", value.tuplet[0])
        add(ratio, "normal-notes", value.tuplet[1])
    if value.note and stem:
        add(note, "stem", stem)
    if value.beam:
        add(note, "beam", value.beam, number=1)
    for tie in ties:
        add(_notations(note), "tied", type=tie)
    for edge in ["start"] * value.opens_tuplet + ["stop"] * value.closes_tuplet:
        add(_notations(note), "tuplet", type=edge)
    return note


def _notations(note: ET.Element) -> ET.Element:
    return note[-1] if note[-1].tag == "notations" else add(note, "notations")


def _joined_syllables(score: Score) -> set[tuple[int, int]]:
    """The onset and verse of every syllable that carries a word on."""
    joined, last = set(), dict[int, str]()
    for note in score.melody:
        for verse, syllable in enumerate(note.words):
            if syllable and last.get(verse, "").endswith("-"):
                joined.add((note.onset, verse))
            last[verse] = syllable or last.get(verse, "")
    return joined


def _write_words(element: ET.Element, note: Note, joined: set[tuple[int, int]]) -> None:
    for verse, syllable in enumerate(note.words):
        if syllable:
            lyric = add(element, "lyric", number=verse + 1)
            kinds = ("end", "middle") if (note.onset, verse) in joined else ("single", "begin")
            add(lyric, "syllabic", kinds[syllable.endswith("-")])
            add(lyric, "text", syllable.removesuffix("-") or syllable)
