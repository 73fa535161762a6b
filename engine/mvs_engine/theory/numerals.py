"""Chord labels in the dialects that classes use."""

from collections.abc import Sequence
from dataclasses import replace

from mvs_engine.music import Key, Score
from mvs_engine.music.pitch import alteration, note_name
from mvs_engine.theory.analysis import Label
from mvs_engine.theory.cadences import UK_NAMES, US_NAMES
from mvs_engine.theory.chords import DOMINANT7, HALF_DIMINISHED7, KINDS, MAJOR, is_diminished

DIALECTS = {
    "uk": "UK numerals (Ib, V7c)",
    "us": "US numerals (I6, V4/3)",
    "figures": "Figured bass",
    "symbols": "Chord symbols",
}
NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
# For triads, then sevenths, by inversion: every interval above the bass, and those that are always written.
INTERVALS = (((5, 3), (6, 3), (6, 4)), ((7, 5, 3), (6, 5, 3), (6, 4, 3), (6, 4, 2)))
FIGURES = (((), (6,), (6, 4)), ((7,), (6, 5), (4, 3), (4, 2)))
SIGNS = {-2: "♭♭", -1: "♭", 0: "♮", 1: "♯", 2: "♯♯"}


def chord_name(label: Label, dialect: str, signature: int = 0) -> str:
    """Figures are one to a line, from the top, and carry the accidentals that `signature` lacks."""
    if dialect == "figures":
        return "\n".join(_figures(label, signature))
    if dialect == "symbols":
        bass = f"/{note_name(label.fifths[label.inversion])}" if label.inversion else ""
        return note_name(label.root) + KINDS[label.kind].symbol + bass
    seventh, target = len(label.fifths) == 4, _tonicised(label)
    numeral = _numeral(label.root, label.kind, target or label.key)
    sign = "ø" if label.kind == HALF_DIMINISHED7 else "°" * is_diminished(label.kind)
    if dialect == "uk":
        name = numeral + sign * seventh + "7" * seventh + ("", "b", "c", "d")[label.inversion]
    else:
        name = numeral + sign + "/".join(map(str, FIGURES[seventh][label.inversion]))
    return f"{name}/{_numeral(target.tonic, MAJOR + target.minor, label.key)}" if target else name


def spoken_name(label: Label, dialect: str) -> str:
    """For a sentence, where figures would not do."""
    return chord_name(label, "uk" if dialect in ("", "figures") else dialect)


def chord_names(labels: Sequence[Label], dialect: str, score: Score) -> list[str]:
    """Numerals name each new key. Where the chord before belongs to both keys, it is the pivot, and has two lines."""
    names = [chord_name(label, dialect, score.bar_at(label.start).signature) for label in labels]
    for index, label in enumerate(labels if dialect in ("uk", "us") else ()):
        before = labels[index - 1]
        if index and before.key == label.key:
            continue
        key = note_name(label.key.tonic)
        key = key[0].lower() + key[1:] if label.key.minor else key
        if index > 1 and not before.cadence and labels[index - 2].key == before.key and _in_scale(before, label.key):
            names[index - 1] += f"\n{key}:{chord_name(replace(before, key=label.key), dialect)}"
        else:
            names[index] = f"{key}: {names[index]}"
    return names


def cadence_name(label: Label, dialect: str) -> str:
    return (US_NAMES if dialect == "us" else UK_NAMES)[label.cadence]


def _in_scale(label: Label, key: Key) -> bool:
    return all(-1 <= fifths - key.signature <= 5 or (key.minor and fifths == key.tonic + 5) for fifths in label.fifths)


def _tonicised(label: Label) -> Key | None:
    """The key to which a chromatic chord is dominant or leading note."""
    if _in_scale(label, label.key) and not (label.kind == DOMINANT7 and label.root != label.key.tonic + 1):
        return None
    tonic = label.root - 5 if is_diminished(label.kind) else label.root - 1
    place = tonic - label.key.signature
    picardy = label.kind == MAJOR and label.root == label.key.tonic and label.cadence
    melodic = label.key.minor and label.root - label.key.tonic in (-1, 3)
    if not (label.kind in (MAJOR, DOMINANT7) or is_diminished(label.kind)) or picardy or melodic:
        return None
    minor = place > 1 and tonic != label.key.tonic + 1
    return Key(tonic, "minor" if minor else "major") if -1 <= place <= 4 and tonic != label.key.tonic else None


def _numeral(root: int, kind: int, key: Key) -> str:
    degree, sharps = 4 * (root - key.tonic) % 7, alteration(root - key.signature)
    if key.minor and degree in (5, 6) and sharps == 1:
        sharps = 0  # The melodic minor's own notes.
    numeral = NUMERALS[degree] if KINDS[kind].fifths[1] == 4 else NUMERALS[degree].lower()
    return "♯" * sharps + "♭" * -sharps + numeral


def _figures(label: Label, signature: int) -> list[str]:
    seventh, bass = len(label.fifths) == 4, label.fifths[label.inversion]
    above = {4 * (fifths - bass) % 7 + 1: fifths for fifths in label.fifths}
    held = {4 * (s.pitch.fifths - bass) % 7 for s in label.strays if s.name == "suspension" and s.voice < 3}
    figures = ["9–8"] * (1 in held)
    for interval in INTERVALS[seventh][label.inversion]:
        sign = SIGNS.get(alteration(above[interval]), "") if alteration(above[interval] - signature) else ""
        if interval in held:
            figures.append(f"{interval + 1}–{sign}{interval}")
        elif sign or interval in FIGURES[seventh][label.inversion]:
            figures.append(sign if interval == 3 and sign else f"{sign}{interval}")
    return figures
