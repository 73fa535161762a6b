"""Chord labels as MusicXML elements."""

import re
import xml.etree.ElementTree as ET

from mvs_engine.formats.markup import add
from mvs_engine.music import Score
from mvs_engine.music.pitch import alteration, letter
from mvs_engine.theory.analysis import Label, analyse
from mvs_engine.theory.chords import KINDS
from mvs_engine.theory.numerals import chord_names

KIND_NAMES = {"dominant seventh": "dominant", "half-diminished seventh": "half-diminished"}
PREFIXES = {"♭♭": "flat-flat", "♭": "flat", "♮": "natural", "♯": "sharp", "♯♯": "double-sharp"}


def label_elements(score: Score, dialect: str) -> list[tuple[int, ET.Element]]:
    """Each with its time."""
    labels = analyse(score) if dialect and any(score.voices[1:]) else ()
    named = zip(labels, chord_names(labels, dialect, score), strict=True)
    if dialect == "figures":
        return [(label.start, _figures(name)) for label, name in named]
    return [(label.start, _harmony(label, name, dialect == "symbols")) for label, name in named]


def _harmony(label: Label, name: str, symbol: bool) -> ET.Element:
    harmony, kind = ET.Element("harmony", placement="below"), KINDS[label.kind]
    if symbol:
        _add_note(harmony, "root", label.root)
    else:
        numeral = add(harmony, "numeral")
        add(numeral, "numeral-root", 4 * (label.root - label.key.tonic) % 7 + 1, text=name.replace("\n", " = "))
        if alter := alteration(label.root - label.key.signature):
            add(numeral, "numeral-alter", alter, **{"print-object": "no"})
        key = add(numeral, "numeral-key", **{"print-object": "no"})
        add(key, "numeral-fifths", label.key.signature)
        add(key, "numeral-mode", "natural minor" if label.key.minor else "major")
    add(harmony, "kind", KIND_NAMES.get(kind.name, kind.name.replace(" ", "-")), text=kind.symbol if symbol else "")
    if label.inversion and symbol:
        _add_note(harmony, "bass", label.fifths[label.inversion])
    elif label.inversion:
        add(harmony, "inversion", label.inversion, text="")
    return harmony


def _add_note(harmony: ET.Element, role: str, fifths: int) -> None:
    note = add(harmony, role)
    add(note, f"{role}-step", letter(fifths))
    if alteration(fifths):
        add(note, f"{role}-alter", alteration(fifths))


def _figures(name: str) -> ET.Element:
    figures = ET.Element("figured-bass")
    for line in name.split("\n"):
        figure, number = add(figures, "figure"), re.sub("^[♭♮♯]+", "", line)
        if prefix := PREFIXES.get(line.removesuffix(number)):
            add(figure, "prefix", prefix)
        if number:
            add(figure, "figure-number", number)
    return figures
