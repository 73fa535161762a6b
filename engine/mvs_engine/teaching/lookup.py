"""How a style harmonises a few melody notes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.corpus import Corpus
from mvs_engine.corpus.excerpts import excerpt
from mvs_engine.errors import InputError
from mvs_engine.music import Key, Score
from mvs_engine.music.pitch import alteration
from mvs_engine.music.slices import Slices, scale_degrees, slice_score, voice_pitch
from mvs_engine.theory.analysis import Label, spelled_root
from mvs_engine.theory.cadences import PERFECT
from mvs_engine.theory.numerals import spoken_name
from mvs_engine.theory.segmenting import Segment, find_segments
from mvs_engine.theory.sonority import read_sonorities

MOST_NOTES = 8


class Instance(NamedTuple):
    title: str
    bar: int
    first: int
    last: int
    """The corpus's slices at which the first and last notes start."""


@dataclass(frozen=True)
class Progression:
    name: str
    instances: tuple[Instance, ...]


@dataclass(frozen=True)
class Answer:
    question: str
    """Such as `3–2–1 at a phrase end, in a major key`."""
    key: Key
    progressions: tuple[Progression, ...]
    """Commonest first."""
    corpus: Corpus

    @property
    def count(self) -> int:
        return sum(len(progression.instances) for progression in self.progressions)

    def passage(self, instance: Instance) -> tuple[Score, int]:
        """In the key of the question, with the time at which the notes asked about start."""
        return excerpt(self.corpus, instance.first - 2, instance.last + 1, instance.first, self.key.tonic)


def _melody(slices: Slices) -> tuple[Ints, Ints]:
    """The slices at which melody notes start, and for each all that must be the same in a match."""
    places = np.flatnonzero((slices["cont"] & 1 == 0) & (voice_pitch(slices["pitch"], 0) > 0))
    notes = slices[places]
    degrees = scale_degrees(notes)[:, 0]
    return places, degrees + 12 * notes["minor"] + 24 * (notes["phrase"] == -1) + 48 * (notes["accent"] > 0)


def ask_corpus(score: Score, start: int, end: int, corpus: Corpus, dialect: str = "uk") -> Answer:
    """For the melody notes that sound between two times.

    A match has the same degrees and intervals in the same mode, on and off the beat alike, and ends a phrase only
    if these notes do.
    """
    chosen = [index for index, note in enumerate(score.melody) if note.end > start and note.onset < end]
    if not 1 <= len(chosen) <= MOST_NOTES:
        raise InputError(f"Select 1 to {MOST_NOTES} melody notes.")
    notes, key = [score.melody[index] for index in chosen], score.key_at(start).tonal
    wanted, (places, symbols) = _melody(slice_score(score))[1][chosen], _melody(corpus.slices)
    spans = np.arange(max(len(places) - len(notes) + 1, 0))[:, None] + np.arange(len(notes))
    found = places[spans[(symbols[spans] == wanted).all(axis=1)]]
    steps = np.diff(voice_pitch(corpus.slices["pitch"][found], 0)) == np.diff([note.pitch.midi for note in notes])
    harmonised = (voice_pitch(corpus.slices["pitch"][found], 3) > 0).all(axis=1)
    found = found[steps.all(axis=1) & harmonised & (corpus.owners[found[:, 0]] == corpus.owners[found[:, -1]])]
    named: dict[str, list[Instance]] = defaultdict(list)
    for (first, last), labels in zip(found[:, [0, -1]].tolist(), _chords(corpus, found, key), strict=True):
        names = (spoken_name(label, dialect) for label in labels)
        title = corpus.pieces[corpus.owners[first]].title
        if labels:
            name = " – ".join(name for name, _ in groupby(names))
            named[name].append(Instance(title, int(corpus.slices["bar"][first]), first, last))
    ranked = sorted(named.items(), key=lambda one: (-len(one[1]), one[0]))
    degrees = "–".join(_degree(note.pitch.fifths, key) for note in notes)
    where = "at a phrase end" if chosen[-1] in score.phrase_ends else "within a phrase"
    progressions = tuple(Progression(name, tuple(instances)) for name, instances in ranked)
    return Answer(f"{degrees} {where}, in a {key.mode} key", key, progressions, corpus)


def _degree(fifths: int, key: Key) -> str:
    sharps = alteration(fifths - key.signature)
    return "♯" * sharps + "♭" * -sharps + str(4 * (fifths - key.tonic) % 7 + 1)


def _chords(corpus: Corpus, found: Ints, key: Key) -> list[list[Label]]:
    """Those under each match, moved to `key`. Only the stretches of the corpus around them are analysed."""
    near = np.zeros(len(corpus.slices), bool)
    for first, last in found[:, [0, -1]].tolist():
        near[max(first - 2, 0) : last + 4] = True
    if not near.any():
        return []
    slices, places = corpus.slices[near], np.cumsum(near) - 1
    read = read_sonorities(slices)[1:]
    segments = find_segments(slices, read)
    stops, every = np.array([segment.stop for segment in segments]), []
    for notes in places[found]:
        low, high = np.searchsorted(stops, notes[[0, -1]], "right")
        under, labels = [s for s in segments[low : high + 1] if s.first <= notes[-1]], []
        for segment in _principal(under, notes.tolist(), slices):
            tonic = int(slices["tonic"][segment.first])
            root, inversion = spelled_root(segment, read, key._replace(tonic=tonic))
            labels.append(Label(0, 0, key, root - tonic + key.tonic, segment.kind, inversion))
        # Only at a cadence is a major tonic chord in a minor key not the dominant of IV.
        closes = slices["phrase"][notes[-1]] == -1
        every.append([*labels[:-1], replace(labels[-1], cadence=PERFECT)] if labels and closes else labels)
    return every


def _principal(segments: Sequence[Segment], notes: Sequence[int], slices: Slices) -> list[Segment]:
    """Chords between beats would split the counts too finely, so only a new one that leads to the last is kept."""
    return [
        segment
        for place, segment in enumerate(segments)
        if not place
        or slices["accent"][segment.first]
        or segment.first in notes
        or (place == len(segments) - 2 and segment.root != segments[place - 1].root)
    ]
