"""Checking a score that comes whole from a file, and not through a reader."""

from collections.abc import Sequence
from itertools import pairwise

from mvs_engine.errors import InputError
from mvs_engine.formats.limits import check_size
from mvs_engine.music import Metre, Score, Voice
from mvs_engine.music.pitch import MODES

FURTHEST = 40
"""Along the line of fifths, for a note, a key or a signature."""


def check_voices(voices: Sequence[Voice], start: int, end: int) -> None:
    check_size(sum(map(len, voices)), end)
    notes = [note for voice in voices for note in voice]
    if len(voices) != 4 or any(a.end > b.onset for voice in voices for a, b in pairwise(voice)):
        raise InputError("its voices are not four lines of notes")
    if not all(start <= note.onset < note.end <= end for note in notes):
        raise InputError("a note lies outside its bars")
    if not all(
        0 < midi < 128 and abs(fifths) < FURTHEST and (midi - 7 * fifths) % 12 == 0
        for _, _, (midi, fifths), *_ in notes
    ):
        raise InputError("a pitch makes no sense")


def check_score(score: Score) -> None:
    bars, ends = score.bars, score.phrase_ends
    if not bars or bars[0].start < 0 or any(a.end != b.start for a, b in pairwise(bars)):
        raise InputError("its bars do not follow one another")
    for bar in bars:
        longest = Metre.named(str(bar.metre)).length if bar.metre else 0
        if (
            bar.end <= bar.start
            or not 0 <= bar.lead <= longest
            or abs(bar.signature) > FURTHEST
            or abs(bar.number) > 10**6
        ):
            raise InputError("a bar makes no sense")
    check_voices(score.voices, bars[0].start, bars[-1].end)
    if not score.keys or not all(
        key.mode in MODES and abs(key.tonic) < FURTHEST and abs(time) <= bars[-1].end for time, key in score.keys
    ):
        raise InputError("a key makes no sense")
    if list(ends) != sorted(set(ends)) or min(ends, default=0) < 0 or max(ends, default=-1) != len(score.melody) - 1:
        raise InputError("its phrase ends do not fit its melody")
