"""Turning a corpus's slices back into a score, with a crotchet to the pulse."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from mvs_engine.corpus.corpus import Corpus
from mvs_engine.music import CROTCHET, Bar, Key, Metre, Note, Pitch, Score
from mvs_engine.music.editing import transposed
from mvs_engine.music.slices import PULSE, Slices, unpack

UNIT = CROTCHET // PULSE


def as_score(slices: Slices, title: str) -> Score:
    """`slices` are successive ones of one piece. Time counts from the barline before them."""
    onsets = UNIT * (slices["onset"] - slices["onset"][0] + slices["position"][0])
    ends, pitches = onsets + UNIT * slices["duration"], unpack(slices["pitch"])
    voices = []
    for voice in range(4):
        notes: list[Note] = []
        for index in np.flatnonzero(pitches[:, voice]):
            if notes and slices["cont"][index] >> voice & 1:
                notes[-1] = notes[-1]._replace(duration=int(ends[index]) - notes[-1].onset)
            else:
                pitch = Pitch(int(pitches[index, voice]), int(slices["fifths"][index, voice]))
                notes.append(Note(int(onsets[index]), int(ends[index] - onsets[index]), pitch))
        voices.append(tuple(notes))
    key = Key(int(slices["tonic"][0]), "minor" if slices["minor"][0] else "major")
    barlines, first = np.unique(onsets - UNIT * slices["position"], return_index=True)
    bars = []
    for (start, end), opening in zip(pairwise([*barlines.tolist(), int(ends[-1])]), slices[first], strict=True):
        lead = max(int(onsets[0]) - start, 0)
        bars.append(Bar(start + lead, end, Metre(int(opening["pulses"]), 4), key.signature, int(opening["bar"]), lead))
    closing = set(onsets[slices["phrase"] == -1].tolist())
    pauses = [index for index, note in enumerate(voices[0][:-1]) if note.onset in closing]
    return Score(title, tuple(voices), tuple(bars), ((0, key),), (*pauses, len(voices[0]) - 1))


def excerpt(corpus: Corpus, first: int, stop: int, origin: int, tonic: int) -> tuple[Score, int]:
    """Those of some slices that are in the same piece as `origin`, moved to a tonic, and that slice's time in them."""
    piece, span = corpus.owners[origin], np.arange(max(first, 0), min(stop, len(corpus.slices)))
    slices = corpus.slices[span[corpus.owners[span] == piece]]
    score = transposed(as_score(slices, corpus.pieces[piece].title), tonic - int(slices["tonic"][0]))
    time = UNIT * int(corpus.slices["onset"][origin] - slices["onset"][0] + slices["position"][0])
    return replace(score, phrase_ends=()), time
