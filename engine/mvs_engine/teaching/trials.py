"""The smallest changes to the lower voices that take one fault out of a piece, or put one in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.jit import kernel
from mvs_engine.music import Note, Pitch, Score
from mvs_engine.music.slices import slice_score
from mvs_engine.theory.analysis import analyse
from mvs_engine.theory.checker import apply_book
from mvs_engine.theory.chords import DOMINANT7
from mvs_engine.theory.rules import RULES, Rule, apply_rules
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.theory.rules.declaring import Terms
from mvs_engine.theory.sonority import BASS, Sonorities, read_sonorities, read_sonority

MOST_NOTES = 15
"""That are open to change at one place."""
REACH = 24
"""Slices after a change at which it is still looked for harm, if the phrase goes on so long."""
# What a change costs, beside its size in octaves.
NEW_CHORD, IN_THE_BASS = 2.0, 0.5


class Change(NamedTuple):
    voice: int
    note: Note
    pitch: Pitch


def changed(score: Score, changes: Sequence[Change]) -> Score:
    voices = [list(notes) for notes in score.voices]
    for voice, note, pitch in changes:
        voices[voice][voices[voice].index(note)] = note._replace(pitch=pitch)
    return replace(score, voices=tuple(map(tuple, voices)))


@kernel
def _first_to_pass(
    past: Sonorities,
    written: Sonorities,
    terms: Terms,
    allowed: Ints,
    options: Ints,
    trials: Ints,
    first: int,
    stop: int,
    wanted: int,
    results: Ints,
) -> int:
    """The first trial that breaks no rule in more voices than are `allowed`, except that it breaks any `wanted`."""
    for trial in range(len(trials)):
        for index in range(first, stop):
            for voice in range(4):
                past[index].pitch[voice] = written[index].pitch[voice]
                past[index].fifths[voice] = written[index].fifths[voice]
        for place in range(trials.shape[1]):
            option = trials[trial, place]
            for index in range(options[option, 1], options[option, 2]):
                past[index].pitch[options[option, 0]] = options[option, 3]
                past[index].fifths[options[option, 0]] = options[option, 4]
        sound, gained = True, wanted < 0
        for index in range(first, stop):
            now, was = past[index], written[index]
            read_sonority(now, past)
            # No chord may turn into a clash, or into a rarer kind than it was.
            thinned = wanted >= 0 and now.classes & ~was.classes == 0
            sound = now.classes == was.classes or thinned or 0 < now.kind <= DOMINANT7 or now.kind == was.kind
            apply_rules(now, past[now.previous], past, terms, results)
            for rule in range(len(results)):
                if results[rule] & 15 & ~allowed[index, rule]:
                    gained, sound = gained or rule == wanted, sound and rule == wanted
            if not sound:
                break
        if sound and gained:
            return trial
    return -1


class Trials:
    """What these suggest has been tried only as far as the end of its phrase, so it is for the checker to confirm."""

    def __init__(self, score: Score, book: RuleBook) -> None:
        self.score, self.book, self.labels = score, book, analyse(score)
        self._past = read_sonorities(slice_score(score))
        self._ticks, self._starts = self._past["tick"][1:], np.array([label.start for label in self.labels])
        self._faults = np.where([book.applies(rule) for rule in RULES], apply_book(self._past, book) & 15, 15)

    def removing(self, rule: Rule, start: int, end: int) -> Iterator[list[Change]]:
        """For the fault from the chord at `start` to that at `end`: one note, then two, then three."""
        allowed, number, index = self._faults.copy(), RULES.index(rule), self._index(end)
        lasting = allowed[index:, number] == allowed[index, number]
        # A state, such as crossed voices, must go for as long as it lasts.
        length = int(np.r_[lasting, False].argmin()) if start == end else 1
        allowed[index : index + length, number] = 0
        beat, end = self.score.bar_at(start).beat, int(self._ticks[index + length - 2])
        notes = self._notes(start - beat, end + beat + 1)
        notes.sort(key=lambda one: max(start - one[1].end + 1, one[1].onset - end, 0))
        return self._search(notes[:MOST_NOTES], allowed, -1, 3, True)

    def adding(self, rule: Rule, start: int, end: int, new_chords: bool) -> Iterator[list[Change]]:
        """Among the notes that start between two times."""
        notes = [(voice, note) for voice, note in self._notes(start, end) if note.onset >= start]
        return self._search(notes[:MOST_NOTES], self._faults, RULES.index(rule), 2, new_chords)

    def _index(self, time: int) -> int:
        return 1 + int(np.searchsorted(self._ticks, time))

    def _notes(self, start: int, end: int) -> list[tuple[int, Note]]:
        return [
            (v, note) for v in range(1, 4) for note in self.score.voices[v] if note.end > start and note.onset < end
        ]

    def _choices(self, voice: int, note: Note, beyond: int) -> Iterator[tuple[float, Change]]:
        """Notes of the chord or the key, within an octave and no more than `beyond` semitones out of range."""
        place = int(np.searchsorted(self._starts, note.onset, "right")) - 1
        label = self.labels[place] if place >= 0 and note.onset < self.labels[place].end else None
        key = label.key if label else self.score.key_at(note.onset).tonal
        scale = [*range(key.signature - 1, key.signature + 6), *[key.tonic + 5] * key.minor]
        chord = label.fifths if label else []
        spellings = {7 * fifths % 12: fifths for fifths in (*scale, *chord)}
        lowest, highest = self.book.terms.ranges[voice]
        for midi in range(
            max(lowest - beyond, note.pitch.midi - 12, 1), min(highest + beyond, note.pitch.midi + 12) + 1
        ):
            if midi % 12 in spellings and (pitch := Pitch(midi, spellings[midi % 12])) != note.pitch:
                cost = abs(midi - note.pitch.midi) / 12 + NEW_CHORD * (pitch.fifths not in chord)
                yield cost + IN_THE_BASS * (voice == BASS), Change(voice, note, pitch)

    def _search(
        self, notes: list[tuple[int, Note]], allowed: Ints, wanted: int, most: int, new_chords: bool
    ) -> Iterator[list[Change]]:
        beyond = 5 * (wanted >= 0 and RULES[wanted].name == "out-of-range")
        priced = [(n, *choice) for n, one in enumerate(notes) for choice in self._choices(*one, beyond)]
        if not (priced := [one for one in priced if new_chords or one[1] < NEW_CHORD]):
            return
        owners, costs, changes = (
            np.array([p[0] for p in priced]),
            np.array([p[1] for p in priced]),
            [p[2] for p in priced],
        )
        spans = [(self._index(note.onset), self._index(note.end)) for _, note in notes]
        options = np.array([(change.voice, *spans[owner], *change.pitch) for owner, _, change in priced], np.int64)
        first, last = int(options[:, 1].min()), int(options[:, 2].max())
        opens = np.r_[self._past["opens"][last : last + REACH] > 0, True]
        stop, past = min(last + int(opens.argmax()) + 1, len(self._past)), self._past.copy()
        terms, results, trials = self.book.terms, np.zeros(len(RULES), np.int64), np.arange(len(priced))[:, None]
        for size in range(1, most + 1):
            if size > 1:
                # Three notes may only revoice the chords, or there would be too many ways.
                usable = costs < NEW_CHORD if size > 2 else np.ones(len(costs), bool)
                trials = trials[usable[trials].all(axis=1)]
                earlier, added = np.nonzero((owners[trials[:, -1], None] < owners) & usable)
                trials = np.c_[trials[earlier], added]
            left = np.ascontiguousarray(trials[np.argsort(costs[trials].sum(axis=1), kind="stable")], np.int64)
            while (
                at := _first_to_pass(past, self._past, terms, allowed, options, left, first, stop, wanted, results)
            ) >= 0:
                yield [changes[option] for option in left[at]]
                left = left[at + 1 :]
