"""A tune, with up to three voices beneath it."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from mvs_engine.music.metre import Bar
from mvs_engine.music.pitch import Key, Pitch
from mvs_engine.words import listed

VOICES = "SATB"
VOICE_NAMES = ("soprano", "alto", "tenor", "bass")


def voice_words(voices: str) -> str:
    """`AT` is `alto and tenor`."""
    return listed([VOICE_NAMES[VOICES.index(voice)] for voice in voices])


class Note(NamedTuple):
    """A sounding note: tied notes are one, and rests are the gaps between notes."""

    onset: int
    duration: int
    pitch: Pitch
    fermata: bool = False
    words: tuple[str, ...] = ()
    """A syllable for each verse. A hyphen at the end joins it to the next."""

    @property
    def end(self) -> int:
        return self.onset + self.duration


Voice = tuple[Note, ...]


def sounding(voice: Voice, time: int) -> Note | None:
    index = bisect_right(voice, time, key=lambda note: note.onset) - 1
    return voice[index] if index >= 0 and time < voice[index].end else None


@dataclass(frozen=True)
class Score:
    title: str
    voices: tuple[Voice, ...]
    """Soprano, alto, tenor and bass. The soprano is the melody, and is empty only in a score that is being written."""
    bars: tuple[Bar, ...]
    keys: tuple[tuple[int, Key], ...]
    """Each key with the time at which it starts."""
    phrase_ends: tuple[int, ...]
    """Indices of the melody notes that end phrases, the last note among them."""
    notices: tuple[str, ...] = ()
    """What was guessed or left out on the way here."""

    @property
    def melody(self) -> Voice:
        return self.voices[0]

    @property
    def key(self) -> Key:
        return self.keys[0][1]

    @property
    def breaks_off(self) -> bool:
        """Whether the melody stops short of the last bar, as in unfinished work."""
        return not self.melody or self.melody[-1].end <= self.bars[-1].start

    @property
    def outlasts_melody(self) -> bool:
        """Whether it breaks off while another voice goes on to the last bar, as over a given bass."""
        return self.breaks_off and any(notes[-1].end > self.bars[-1].start for notes in self.voices if notes)

    @cached_property
    def pauses(self) -> set[int]:
        """The times at which notes with a fermata end. Where the melody breaks off, the bass has them."""
        ends = {self.melody[index].end for index in self.phrase_ends}
        if not self.breaks_off:
            return ends
        last = self.melody[-1:]
        ends -= {note.end for note in last if not note.fermata}
        return ends | {note.end for note in self.voices[3] if note.fermata and all(note.end > n.end for n in last)}

    def key_at(self, time: int) -> Key:
        return self.keys[max(bisect_right(self.keys, time, key=lambda change: change[0]) - 1, 0)][1]

    def bar_at(self, time: int) -> Bar:
        return self.bars[max(bisect_right(self.bars, time, key=lambda bar: bar.start) - 1, 0)]

    def place(self, time: int) -> tuple[int, float]:
        """The bar number, and the beat counted from 1."""
        bar = self.bar_at(time)
        return bar.number, round(1 + (time - bar.downbeat) / bar.beat, 3)

    def where(self, time: int) -> str:
        return "bar {}, beat {:g}".format(*self.place(time))

    def melody_alone(self) -> "Score":
        return replace(self, voices=(self.melody, (), (), ()))

    def noting(self, *notices: str) -> "Score":
        return replace(self, notices=(*self.notices, *notices))
