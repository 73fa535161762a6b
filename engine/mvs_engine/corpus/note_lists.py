"""A corpus given as JSON note lists, in 24ths of a crotchet. docs/files.md describes the format."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from mvs_engine.corpus.corpus import Corpus, Piece
from mvs_engine.corpus.tunes import outline
from mvs_engine.errors import InputError
from mvs_engine.formats import bytes_of
from mvs_engine.formats.limits import check_size
from mvs_engine.formats.unpacking import text_of
from mvs_engine.music import CROTCHET, Bar, Key, Note, Score
from mvs_engine.music.pulse import Pulse
from mvs_engine.music.slices import PULSE, Slices, slice_score

UNIT = CROTCHET // PULSE


def read_note_lists(path: Path) -> Corpus:
    try:
        entries = json.loads(text_of(bytes_of(path)))
        sliced = [_slices(entry) for entry in entries]
        pieces = [
            Piece(str(e["name"]), str(e["name"]), "", outline(s), len(s)) for e, s in zip(entries, sliced, strict=True)
        ]
        return Corpus(path.stem, tuple(pieces), np.concatenate(sliced))
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: this is not a corpus of note lists ({cause})") from error


def _slices(entry: dict[str, Any]) -> Slices:
    key = Key(entry["keysig"] + 3, "minor") if entry["mode"] else Key(entry["keysig"], "major")
    voices = [
        tuple(Note(onset * UNIT, duration * UNIT, key.pitch(midi)) for onset, duration, midi in notes)
        for notes in entry["voices"]
    ]
    if not all(note.duration > 0 and 0 < note.pitch.midi < 128 for voice in voices for note in voice):
        raise InputError(f"{entry['name']} has an impossible pitch or duration")
    if entry["barlength"] <= 0 or not 0 < entry["pulses"] < 100:
        raise InputError(f"{entry['name']} has an impossible bar length or number of pulses")
    end = voices[0][-1].end
    check_size(sum(map(len, voices)), end)
    score = Score("", (*voices, (), (), ())[:4], (Bar(0, end, None),), ((0, key),), tuple(entry["phrase_ends"]))
    slices = slice_score(
        score, pulses=[Pulse(entry["barlength"] * UNIT // entry["pulses"], entry["pulses"])], unit=UNIT
    )
    slices["bar"] = slices["onset"] // entry["barlength"] + (slices["onset"][0] == 0)
    slices["accent"] += (slices["accent"] < 3) & (slices["position"] == 0)
    return slices
