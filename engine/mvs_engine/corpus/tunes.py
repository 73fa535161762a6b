"""Telling when two pieces are settings of one tune, in whatever key, metre or decoration."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from mvs_engine.music import Score
from mvs_engine.music.slices import Slices, slice_score, voice_pitch

OPENING = 18
SAME_WHOLE, SAME_OPENING, RELATED_WHOLE = 0.8, 0.88, 0.55


def outline(slices: Slices) -> str:
    """The melody's pitch on each pulse, without repeated notes, around its mean: a character to a note."""
    slices = slices[voice_pitch(slices["pitch"], 0) > 0]
    on_pulse = slices["position"] * slices["pulses"] % slices["bar_length"] == 0
    pitches = voice_pitch(slices["pitch"][on_pulse if on_pulse.any() else slice(None)], 0)
    pitches = pitches[np.diff(pitches, prepend=0) != 0]
    return "".join(map(chr, pitches - round(pitches.mean()) + 160))


def outline_of(score: Score) -> str:
    return outline(slice_score(score.melody_alone()))


def same_tune(these: Sequence[str], those: Sequence[str]) -> NDArray[np.bool_]:
    """For each pair of outlines, whether they are alike all through, or open alike and go on related.

    The second test finds a setting whose repeats are written out.
    """

    def likeness(a: Sequence[str], b: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(process.cdist(a, b, scorer=Indel.normalized_similarity))

    same = np.zeros((len(these), len(those)), np.bool_)
    openings = [tune[:OPENING] for tune in those]
    for shift in range(-2, 3):
        moved = [tune.translate({code: code + shift for code in range(32, 288)}) for tune in these]
        whole, opening = likeness(moved, those), likeness([tune[:OPENING] for tune in moved], openings)
        same |= (whole >= SAME_WHOLE) | ((opening >= SAME_OPENING) & (whole >= RELATED_WHOLE))
    return same


def group_tunes(outlines: Sequence[str]) -> list[int]:
    """A tune number for each piece. Settings joined through a third are one tune."""
    same = same_tune(outlines, outlines)
    tunes = np.arange(len(outlines))
    for first, second in zip(*np.nonzero(np.triu(same | same.T, 1)), strict=True):
        if tunes[first] != tunes[second]:
            tunes[tunes == tunes[second]] = tunes[first]
    return [int(tune) for tune in np.unique(tunes, return_inverse=True)[1]]
