"""Pitches and keys, spelled by their place on the line of fifths: F is -1, C is 0, F♯ is 6."""

import re
from typing import NamedTuple

from mvs_engine.errors import InputError

LETTERS = "FCGDAEB"
# Sharps in the signature of each mode on C.
MODES = {"major": 0, "minor": -3, "dorian": -2, "phrygian": -4, "lydian": 1, "mixolydian": -1}
_NAME = r"([A-G])([#♯]*)([b♭]*)"


def letter(fifths: int) -> str:
    return LETTERS[(fifths + 1) % 7]


def alteration(fifths: int) -> int:
    return (fifths + 1) // 7


def in_signature(step: str, signature: int) -> int:
    """What a key signature does to a letter."""
    return alteration(signature - 1 + (LETTERS.index(step) - signature) % 7)


def note_name(fifths: int) -> str:
    alter = alteration(fifths)
    return letter(fifths) + "♯" * alter + "♭" * -alter


def spell(pitch_class: int, flattest: int) -> int:
    """The spelling of a pitch class among the twelve fifths that start at `flattest`."""
    return flattest + (7 * pitch_class - flattest) % 12


class Pitch(NamedTuple):
    midi: int
    fifths: int

    @classmethod
    def written(cls, step: str, alter: int, octave: int) -> "Pitch":
        natural = LETTERS.index(step) - 1
        return cls(12 * (octave + 1) + 7 * natural % 12 + alter, natural + 7 * alter)

    @classmethod
    def named(cls, name: str) -> "Pitch":
        """From a name such as `F#4` or `Bb3`. Middle C is `C4`."""
        if not (match := re.fullmatch(_NAME + r"(\d)", name)):
            raise InputError(f"“{name}” is not a pitch such as F#4 or Bb3")
        return cls.written(match[1], len(match[2]) - len(match[3]), int(match[4]))

    @property
    def step(self) -> str:
        return letter(self.fifths)

    @property
    def alter(self) -> int:
        return alteration(self.fifths)

    @property
    def octave(self) -> int:
        return (self.midi - self.alter) // 12 - 1

    @property
    def line(self) -> int:
        """Its place on the staff, in steps from C0."""
        return 7 * self.octave + 4 * self.fifths % 7

    def moved(self, semitones: int, fifths: int = 0) -> "Pitch":
        return Pitch(self.midi + semitones, self.fifths + fifths)

    def __str__(self) -> str:
        return f"{note_name(self.fifths)}{self.octave}"


class Key(NamedTuple):
    tonic: int
    mode: str

    @classmethod
    def named(cls, name: str) -> "Key":
        """From a name such as `Eb major` or `D dorian`."""
        match = re.fullmatch(_NAME + r" +(\w+)", name.strip().capitalize())
        if not match or match[4] not in MODES:
            raise InputError(f"“{name}” is not a key such as “Eb major”; the modes are {', '.join(MODES)}")
        return cls(LETTERS.index(match[1]) - 1 + 7 * (len(match[2]) - len(match[3])), match[4])

    @property
    def pitch_class(self) -> int:
        return 7 * self.tonic % 12

    @property
    def signature(self) -> int:
        return self.tonic + MODES[self.mode]

    @property
    def minor(self) -> bool:
        """Whether the third above the tonic is minor."""
        return MODES[self.mode] <= -2

    @property
    def tonal(self) -> "Key":
        """The major or minor key in which this one is harmonised.

        A Phrygian final is heard as a dominant, as it is in Bach's settings.
        """
        return Key(self.tonic - (self.mode == "phrygian"), "minor" if self.minor else "major")

    def pitch(self, midi: int) -> Pitch:
        """The usual spelling in this key: sharps for leading notes, flats for borrowed notes."""
        return Pitch(midi, spell(midi % 12, self.tonal.tonic - (5 if self.minor else 3)))

    def __str__(self) -> str:
        return f"{note_name(self.tonic)} {self.mode}"
