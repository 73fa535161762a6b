"""Music typed as text: `G4 A4:1/2 B4:1.5 r:1 C5:2^`.

A length, in crotchets, follows the colon and is 1 if left out. `r` is a rest, `^` ends a phrase, and
a `|` is only for the reader.
"""

from dataclasses import replace
from fractions import Fraction

from mvs_engine.music.metre import CROTCHET, Metre, count_bars, rule_bars
from mvs_engine.music.pitch import Key, Pitch
from mvs_engine.music.score import Note, Score, Voice


def typed_voice(text: str, start: int = 0) -> Voice:
    notes, time = [], start
    for token in text.replace("|", " ").split():
        name, _, length = token.removesuffix("^").partition(":")
        duration = round(Fraction(length or 1) * CROTCHET)
        if name != "r":
            notes.append(Note(time, duration, Pitch.named(name), token.endswith("^")))
        time += duration
    return tuple(notes)


def typed_score(*voices: str, key: str = "C major", metre: str = "4/4", pickup: float = 0, title: str = "") -> Score:
    """Voices are given from the soprano down. `pickup` is in crotchets."""
    tonality, signature = Key.named(key), Metre.named(metre)
    start = -round(pickup * CROTCHET) % signature.length
    lines = [typed_voice(text, start) for text in (*voices, "", "", "")[:4]]
    bars = rule_bars(start, max(line[-1].end for line in lines if line), {0: signature}, {0: tonality.signature})
    ends = [index for index, note in enumerate(lines[0][:-1]) if note.fermata]
    counted = count_bars(bars) if len(bars) > 1 else (replace(bars[0], lead=start),)
    return Score(title, tuple(lines), counted, ((0, tonality),), (*ends, len(lines[0]) - 1))
