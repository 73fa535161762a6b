"""What a reader finds in a file, and how that becomes a `Score`."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from mvs_engine.errors import InputError
from mvs_engine.formats.limits import MAX_TITLE
from mvs_engine.formats.voices import Staff, find_voices
from mvs_engine.music import Bar, Key, Score, Voice
from mvs_engine.music.metre import count_bars
from mvs_engine.music.repeats import AT_START
from mvs_engine.theory.key_finding import find_key
from mvs_engine.theory.phrasing import find_phrase_ends
from mvs_engine.theory.spelling import respell


class UnreadTune(InputError):
    """One of a file's tunes cannot be read, but the others may be."""

    def __init__(self, message: str, tunes: int = 1) -> None:
        super().__init__(message)
        self.tunes = tunes


@dataclass(frozen=True)
class Choices:
    """What a user may say in place of a reader's guesses. Numbers count from 0."""

    tune: int = 0
    """Of a file that holds several."""
    part: int = 0
    """The line that has the melody."""
    rhythm: str = "auto"
    """For MIDI: one of `RHYTHMS`."""

    def tune_among(self, count: int) -> int:
        if not 0 <= self.tune < count:
            raise InputError(f"there is no tune {self.tune + 1}; the file has {count}")
        return self.tune


@dataclass(frozen=True)
class Source:
    """A file as it was read, and the other ways in which it could be."""

    name: str
    data: bytes = field(repr=False)
    choices: Choices
    score: Score
    tunes: tuple[str, ...]
    parts: tuple[str, ...]
    rhythm: str
    """How its rhythm was found, or nothing if it was written down."""


@dataclass
class Draft:
    title: str
    staves: list[Staff]
    """From the top down."""
    bars: list[Bar]
    signed: bool = True
    """Whether the file gives a key signature."""
    spelled: bool = True
    stated_keys: dict[int, Key] = field(default_factory=dict)
    """Keys to trust, by time. Most programs write “major” whatever the key, so most files have none."""
    notices: list[str] = field(default_factory=list)
    tunes: list[str] = field(default_factory=list)
    """The titles of all those in the file, in a format that can hold several."""
    rhythm: str = ""


def finish(draft: Draft, name: str, data: bytes, choices: Choices) -> Source:
    tunes = tuple(tidy(title) or f"Tune {number}" for number, title in enumerate(draft.tunes or [""], 1))
    choices.tune_among(len(tunes))
    voices, parts, notices = find_voices(draft.staves, choices.part)
    notices += [f"The file has {len(tunes)} tunes; this is number {choices.tune + 1}."] * (len(tunes) > 1)
    bars = _without_silent_ends(count_bars(draft.bars), voices)
    shift = -bars[0].downbeat
    keys = _find_keys(draft, voices, bars)
    if not draft.signed:
        notices.append(f"The file has no key signature; the key seems to be {keys[0][1]}.")
        if not draft.spelled:
            bars = tuple(replace(bar, signature=keys[0][1].signature) for bar in bars)
    score = Score(
        title=tidy(draft.title) or tidy(Path(name).stem),
        voices=tuple(tuple(note._replace(onset=note.onset + shift) for note in voice) for voice in voices),
        bars=tuple(bar.shifted(shift) for bar in bars),
        keys=tuple((time + shift if index else 0, key) for index, (time, key) in enumerate(keys)),
        phrase_ends=(len(voices[0]) - 1,),
        notices=(*draft.notices, *notices),
    )
    # Only our own files state keys, and they have a fermata at every phrase end.
    score = find_phrase_ends(score, all_marked=bool(draft.stated_keys))
    return Source(name, data, choices, score if draft.spelled else respell(score), tunes, parts, draft.rhythm)


def tidy(title: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in title[:MAX_TITLE]).split())


def _without_silent_ends(bars: tuple[Bar, ...], voices: tuple[Voice, ...]) -> tuple[Bar, ...]:
    start = min(voice[0].onset for voice in voices if voice)
    end = max(voice[-1].end for voice in voices if voice)
    kept = [bar for bar in bars if bar.end > start and bar.start < end]
    # What a silent bar at the end says about repeats still holds.
    for gone in (bar for bar in bars if bar.start >= end):
        signs = tuple(sorted({*kept[-1].signs, *(sign for sign in gone.signs if sign not in AT_START)}))
        kept[-1] = replace(kept[-1], signs=signs, barline="repeat" if gone.barline == "repeat" else kept[-1].barline)
    if kept[-1].barline != "repeat":
        kept[-1] = replace(kept[-1], barline="final")
    return tuple(kept)


def _find_keys(draft: Draft, voices: tuple[Voice, ...], bars: tuple[Bar, ...]) -> list[tuple[int, Key]]:
    """A key for each stretch under one signature."""
    if draft.stated_keys:
        return sorted(draft.stated_keys.items())
    keys: list[tuple[int, Key]] = []
    for signature, stretch in groupby(bars, key=lambda bar: bar.signature):
        section = list(stretch)
        # A piece with a da capo ends, and shows its key, at the word “Fine”.
        start, end = section[0].start, next((bar for bar in section if "fine" in bar.signs), section[-1]).end
        heard = [tuple(note for note in voice if start <= note.onset < end) for voice in voices]
        if heard[0]:
            keys.append((start, find_key(heard, signature if draft.signed else None, draft.spelled)))
    return keys or [(0, find_key(voices, bars[0].signature if draft.signed else None, draft.spelled))]
