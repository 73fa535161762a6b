"""Humdrum kern, through music21. Ties, bar numbers and keys are worked out afresh, as for every format."""

import re
import warnings
from dataclasses import replace
from typing import Any

from music21 import bar as barlines
from music21 import stream
from music21.humdrum import spineParser

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Choices, Draft
from mvs_engine.formats.limits import check_size
from mvs_engine.formats.parts import Part, assemble, reading_bar, verses
from mvs_engine.formats.unpacking import text_of
from mvs_engine.music import CROTCHET, Bar, Metre, Note, Pitch
from mvs_engine.music.metre import Barline

BARLINES: dict[str, Barline] = {"double": "double", "final": "final"}


def read_kern(data: bytes, choices: Choices) -> Draft:
    text = "".join(line.rstrip() + "\n" for line in text_of(data).splitlines() if line.strip())
    pieces = [piece for piece in re.split(r"(?<=\*-\n)(?=(?:!.*\n)*\*\*)", text) if "**kern" in piece]
    if not pieces:
        raise InputError("the file has no **kern spine")
    piece = pieces[choices.tune_among(len(pieces))]
    check_size(len(re.findall(r"(?<!\S)[(\[{&]*\d", piece)), 0)
    if not re.search(r"^\*-", piece, re.MULTILINE):
        raise InputError("the file ends too soon: its spines are not closed with *-")
    # music21 would pass over an additive time signature, such as 3+2/8.
    piece = re.sub(r"(?<=\*M)\d{1,3}(\+\d{1,3})+(?=/)", lambda beats: str(sum(map(int, beats[0].split("+")))), piece)
    try:
        with warnings.catch_warnings(action="ignore"):
            # music21 takes the dots of a barline with no number as facing both ways.
            parsed: Any = spineParser.HumdrumDataCollection(re.sub(r"(?<!\S)=+(?=:)", "=0", piece))
            parsed.parse()
            score: Any = parsed.stream
            _check_notes(parsed.spineCollection)
    except Exception as error:  # music21 lets errors of any kind through.
        raise InputError(f"the kern cannot be read ({str(error)[:100]})") from error
    sections = set(re.findall(r"^\*>(\w+)\s", piece, re.MULTILINE))
    draft = assemble(_title(piece), [_part(part, sections) for part in score.parts])
    draft.signed, draft.tunes = "*k[" in piece, list(map(_title, pieces))
    return draft


def _check_notes(spines: Any) -> None:
    """music21 skips a note that it cannot read, and all the rest of its voice would come early."""
    events = (event for spine in spines if spine.spineType == "kern" for event in spine.eventList)
    for token in dict.fromkeys(token for e in events if e.contents[:1] not in ".*=!" for token in e.contents.split()):
        spineParser.hdStringToNote(token)


def _title(piece: str) -> str:
    found = re.search(r"^!!!OTL[^:]*:(.*)", piece, re.MULTILINE) or re.search(r"^!!!OMD:(.*)", piece, re.MULTILINE)
    return found[1].strip() if found else ""


def _part(spine: Any, sections: set[str]) -> Part:
    flat = spine.flatten()
    tandems = [(mark.offset, mark.tandem) for mark in flat.getElementsByClass("MiscTandem")]
    # Sections A1 and A2 are the first and second endings of section A.
    starts = [(at, text[2:]) for at, text in tandems if text.startswith("*>") and text[2:] in sections]
    part = Part(next((text[3:] for _, text in tandems if text.startswith('*I"')), ""))
    metres, keys = (
        [(mark.offset, mark) for mark in flat.getElementsByClass(k)] for k in ("TimeSignature", "KeySignature")
    )
    keys = [(at, mark) for at, mark in keys if "Key" not in mark.classes] or keys
    for measure in spine.getElementsByClass(stream.Measure) or [spine]:
        metre, key, section = (
            next((mark for at, mark in reversed(marks) if at <= measure.offset), None)
            for marks in (metres, keys, starts)
        )
        with reading_bar(len(part.bars) + 1):
            length = _read_notes(part, measure)
            bar = Bar(
                0, length, metre and Metre.named(f"{metre.numerator}/{metre.denominator}"), key.sharps if key else 0
            )
        if section and section[-1].isdigit() and section[:-1] in sections:
            bar = replace(bar, ending=section[-1])
        left, right = (getattr(measure, side, None) for side in ("leftBarline", "rightBarline"))
        repeats = isinstance(right, barlines.Repeat) and right.direction == "end"
        bar = replace(bar, opens_repeat=isinstance(left, barlines.Repeat) and left.direction == "start")
        part.bars.append(
            replace(bar, barline="repeat" if repeats else BARLINES.get(right.type if right else "", "single"))
        )
    return part


def _read_notes(part: Part, measure: Any) -> int:
    """Returns the bar's length."""
    length = 0
    for layer, holder in [(0, measure), *enumerate(measure.voices)]:
        for event in holder.notesAndRests:
            start = event.offset + (holder.offset if holder is not measure else 0)
            onset, end = round(start * CROTCHET), round((start + event.quarterLength) * CROTCHET)
            fermata, length = any("Fermata" in mark.classes for mark in event.expressions), max(length, end)
            words = verses(
                {n: (w.text or "") + "-" * (w.syllabic in ("begin", "middle")) for n, w in enumerate(event.lyrics)}
            )
            for head in event.notes if event.isChord else [event] * event.isNote:
                pitch = Pitch.written(head.pitch.step, round(head.pitch.alter), head.pitch.octave)
                paused = fermata or any("Fermata" in mark.classes for mark in head.expressions)
                part.add(
                    1, layer, Note(onset, end - onset, pitch, paused, words), bool(head.tie) and head.tie.type != "stop"
                )
    return length
