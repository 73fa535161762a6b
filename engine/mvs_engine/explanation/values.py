"""What a primitive viewpoint sees in a piece, read back from the very symbols that the models count."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mvs_engine.corpus import Corpus
from mvs_engine.models.counts import CODE, SYMBOL, Counts
from mvs_engine.models.domains import find_tessitura
from mvs_engine.music import VOICES, Key, Score
from mvs_engine.music.pitch import note_name
from mvs_engine.music.slices import PULSE, slice_score
from mvs_engine.theory.chords import KINDS
from mvs_engine.viewpoints.chords import expand
from mvs_engine.viewpoints.foresight import ALTERED
from mvs_engine.viewpoints.notation import Viewpoint, parse_term
from mvs_engine.viewpoints.primitives import PRIMITIVES
from mvs_engine.viewpoints.symbols import RATIO_BITS, SALT, WILD, compile_viewpoints

_YES_OR_NO = ("InScale", "Tactus", "FirstInBar", "FirstInPhrase", "LastInPhrase", "FirstInPiece", "LastInPiece")
_WORDS = (
    {
        "Cont": ("struck", "held"),
        "Contour": ("same", "up", "down"),
        "Tessitura": ("middle", "high", "low"),
        "Mode": ("major", "minor"),
    }
    | dict.fromkeys(("Phrase", "Piece"), ("middle", "start", "end"))
    | dict.fromkeys((*_YES_OR_NO, "PrimaryFirstInBar"), ("no", "yes"))
)
_UNITS = dict.fromkeys(("Duration", "IOI", "PositionInBar", "BarLength", "Room", "Age"), PULSE) | {
    "DurRatio": 1 << RATIO_BITS,
    "EchoDuration": 1 << RATIO_BITS,
    "TactusDuration": 1 << RATIO_BITS,
    "TactusPositionInBar": 720,
}


class Values(NamedTuple):
    ticks: list[int]
    lines: dict[str, list[str]]
    """By voice, or under “all” if they share one. A dash is undefined, and times are in beats."""


def values_of(primitive: str, score: Score, corpus: Corpus | None = None) -> Values:
    """Of all four voices, or else of the melody. Registers are those of the corpus, or else of the piece itself."""
    voices, name = VOICES if all(score.voices) else "S", parse_term(0, primitive).name
    slices = slice_score(score if voices == VOICES else score.melody_alone())
    rows, origins = expand(slices, np.zeros(len(slices), int), "", voices)
    shown = list(voices) if PRIMITIVES[name].by_voice or voices == "S" else ["all"]
    shown = ["S"] if parse_term(0, primitive).offset > 0 else shown
    viewpoints = [Viewpoint((parse_term(voice, primitive),)) for voice in range(len(shown))]
    codes = compile_viewpoints(viewpoints, voices, find_tessitura(corpus.slices if corpus else slices), False)
    counts = Counts(codes, 0, False)
    counts.add_rows(rows, 0, len(rows))
    ticks, lines = slices["tick"][origins].tolist(), dict[str, list[str]]()
    for number, voice in enumerate(shown):
        # A symbol is the value times an odd number, which can be undone, plus the viewpoint's own.
        inverse, lines[voice] = pow(int(codes.terms[number, SALT]), -1, 1 << 64), []
        for tick, (gram, defined) in zip(ticks, counts.ends[:, number], strict=True):
            code = int(counts.trie.symbols[counts.trie.grams[gram, SYMBOL], CODE]) if defined else 0
            value = ((code - int(codes.salts[number, 0])) * inverse + (1 << 63)) % (1 << 64) - (1 << 63)
            lines[voice].append(_in_words(name, value, score.key_at(tick).tonal) if defined else "–")
    return Values(ticks, lines)


def _in_words(name: str, value: int, key: Key) -> str:
    if value == WILD:
        return "any"
    if name in _WORDS:
        return _WORDS[name][value]
    if name in _UNITS:
        return str(Fraction(value, _UNITS[name]).limit_denominator(720))
    if name == "Harmony":
        root = note_name(key.pitch(key.pitch_class + value % 16).fifths)
        return "?" if value < 0 else root + (KINDS[value // 16].symbol if value >= 16 else "5")
    if name == "Inversion":
        return "?" if value < 0 else f"{KINDS[value // 16].symbol if value >= 16 else '5'} +{value % 16}".strip()
    if name in ("LocalKey", "ComingKey"):
        altered = (degree for bit, degree in enumerate(ALTERED[int(key.minor)].tolist()) if value >> bit & 1)
        return " ".join(note_name(key.pitch(key.pitch_class + degree).fifths) for degree in altered) or "none"
    if name in ("Pitch", "GoalPitch", "PitchClass"):
        return str(key.pitch(value)) if name != "PitchClass" else note_name(key.pitch(value).fifths)
    return f"{value:+}" if value and name.startswith("Int") else str(value)
