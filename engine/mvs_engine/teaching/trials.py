"""The smallest changes to the lower voices that take one fault out of a piece, or put one in."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import kernel
from mvs_engine.music import VOICES, Note, Pitch, Score
from mvs_engine.music.slices import slice_score
from mvs_engine.theory.analysis import Label, analyse
from mvs_engine.theory.checker import Finding, apply_book, breaches
from mvs_engine.theory.chords import DOMINANT7
from mvs_engine.theory.rules import RULES, Rule, apply_rules
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.theory.rules.declaring import Terms
from mvs_engine.theory.sonority import BASS, Sonorities, read_all, read_sonorities, read_sonority

MOST_NOTES = 15
"""That are open to change at one place."""
CONFIRMED = 10
"""Trials of one size that may pass within their phrase, and fail on the whole piece."""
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
    failures: Ints,
) -> int:
    """The first trial that breaks no rule in more voices than are `allowed`, except that it breaks any `wanted`.

    `failures` keeps the record at which each option, or pair of them, went wrong. A later note cannot mend that.
    """
    stale = first
    for trial in range(len(trials)):
        one, two, three = trials[trial, 0], trials[trial, trials.shape[1] // 2], trials[trial, -1]
        doomed = stop
        for added, left, right in ((one, two, three), (two, one, three), (three, one, two)):
            if added != left and added != right and options[added, 1] > failures[left, right]:
                doomed = failures[left, right]
        if trials.shape[1] == 2 and options[two, 1] > failures[one, one]:
            doomed = failures[one, one]
        if doomed < stop:
            failures[one, two] = doomed if trials.shape[1] == 2 else failures[one, two]
            continue
        # Records before the first change are read again only if the last trial disturbed them.
        start, earliest = stale, stop
        for index in range(stale, stop):
            for voice in range(4):
                past[index].pitch[voice] = written[index].pitch[voice]
                past[index].fifths[voice] = written[index].fifths[voice]
        for place in range(trials.shape[1]):
            option = trials[trial, place]
            earliest = min(earliest, options[option, 1])
            for index in range(options[option, 1], options[option, 2]):
                past[index].pitch[options[option, 0]] = options[option, 3]
                past[index].fifths[options[option, 0]] = options[option, 4]
        for index in range(start, earliest):
            read_sonority(past[index], past)
        sound, gained, stale = True, wanted < 0, earliest
        for index in range(earliest, stop):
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
                failures[one, two] = index if trials.shape[1] < 3 else failures[one, two]
                break
        if sound and gained:
            return trial
    return -1


class Trials:
    """A change is tried as far as the end of its phrase, and one that passes is confirmed on the whole piece."""

    def __init__(self, score: Score, book: RuleBook, labels: Sequence[Label] | None = None) -> None:
        self.score, self.book, self.labels = score, book, analyse(score) if labels is None else labels
        self._past, self._terms = read_sonorities(slice_score(score)), book.terms
        self._ticks, self._starts = self._past["tick"][1:].tolist(), [label.start for label in self.labels]
        results = apply_book(self._past, book)
        self._faults = np.where([book.applies(rule) for rule in RULES], results & 15, 15)
        self._breaches, self._options = breaches(self._past, results), cache(self._choices)

    def removing(self, fault: Finding) -> list[Change]:
        """One note if that will do, or else two or three. None if three will not."""
        number, since, index = RULES.index(fault.rule), self._index(fault.start), self._index(fault.end)
        allowed, others = self._faults.copy(), self._breaches | {(number, since, index): 0}
        # A state, such as crossed voices, must go for as long as it lasts.
        length = int(np.r_[allowed[index:, number] == allowed[index, number], False].argmin()) if since == index else 1
        allowed[index : index + length, number] = 0
        beat, start, end = self.score.bar_at(fault.start).beat, fault.start, self._ticks[index + length - 2]
        notes = self._notes(start - beat, end + beat + 1)
        notes = sorted(notes, key=lambda one: max(start - one[1].end + 1, one[1].onset - end, 0))[:MOST_NOTES]
        # A fault between voices needs one of them to move. One in a single voice may be the chord's doing.
        culprits = [
            note.end > start and note.onset <= end and (len(fault.voices) == 1 or VOICES[voice] in fault.voices)
            for voice, note in notes
        ]
        for changes, found in self._search(notes, culprits, allowed, -1, 3, True):
            if not any(bits & ~others.get(breach, 0) for breach, bits in found.items()):
                return changes
        return []

    def adding(self, rule: Rule, start: int, end: int, new_chords: bool) -> list[Change]:
        """Among the notes that start between two times, for one fault more that touches no other."""
        notes = [(voice, note) for voice, note in self._notes(start, end) if note.onset >= start][:MOST_NOTES]
        for changes, found in self._search(notes, [True] * len(notes), self._faults, RULES.index(rule), 2, new_chords):
            if len(found) == len(self._breaches) + 1 and self._breaches.items() < found.items():
                ((_, since, index),) = found.keys() - self._breaches.keys()
                if all(since > last or index < first for _, first, last in self._breaches):
                    return changes
        return []

    def _index(self, time: int) -> int:
        return 1 + bisect_left(self._ticks, time)

    def _notes(self, start: int, end: int) -> list[tuple[int, Note]]:
        return [
            (v, note) for v in range(1, 4) for note in self.score.voices[v] if note.end > start and note.onset < end
        ]

    def _choices(self, voice: int, note: Note, beyond: int) -> Floats:
        """Notes of the chord or the key, within an octave and no more than `beyond` semitones out of range.

        Each row has the voice, the note's first and stop records, the new pitch's MIDI number and fifths, and a cost.
        """
        place = bisect_right(self._starts, note.onset) - 1
        label = self.labels[place] if place >= 0 and note.onset < self.labels[place].end else None
        key = label.key if label else self.score.key_at(note.onset).tonal
        scale = [*range(key.signature - 1, key.signature + 6), *[key.tonic + 5] * key.minor]
        chord = label.fifths if label else []
        spellings = {7 * fifths % 12: fifths for fifths in (*scale, *chord)}
        (lowest, highest), own = self._terms.ranges[voice].tolist(), note.pitch
        place_of, rows = (voice, self._index(note.onset), self._index(note.end)), []
        for midi in range(max(lowest - beyond, own.midi - 12, 1), min(highest + beyond, own.midi + 12) + 1):
            if (fifths := spellings.get(midi % 12)) is not None and (midi, fifths) != own:
                cost = abs(midi - own.midi) / 12 + NEW_CHORD * (fifths not in chord) + IN_THE_BASS * (voice == BASS)
                rows.append((*place_of, midi, fifths, cost))
        return np.array(rows, float).reshape(-1, 6)

    def _search(
        self,
        notes: list[tuple[int, Note]],
        culprits: list[bool],
        allowed: Ints,
        wanted: int,
        most: int,
        new_chords: bool,
    ) -> Iterator[tuple[list[Change], dict[tuple[int, int, int], int]]]:
        """Fewest and cheapest first, each with the whole piece's faults. Every trial changes one of the `culprits`."""
        if not any(culprits):
            return
        notes = [note for _, note in sorted(zip(culprits, notes, strict=True), key=lambda one: not one[0])]
        choices = [self._options(*one, 5 * (wanted >= 0 and RULES[wanted].name == "out-of-range")) for one in notes]
        table, owners = np.concatenate(choices), np.repeat(np.arange(len(notes)), [len(rows) for rows in choices])
        options, costs = table[:, :5].astype(np.int64), table[:, 5]
        first, last = self._index(min(note.onset for _, note in notes)), self._index(max(note.end for _, note in notes))
        stop = min(last + int(np.r_[self._past["opens"][last : last + REACH] > 0, True].argmax()) + 1, len(self._past))
        trials, results = np.flatnonzero(owners < sum(culprits))[:, None], np.zeros(len(RULES), np.int64)
        failures = np.full((len(options), len(options)), stop, np.int64)
        for size in range(1, most + 1):
            # Three notes may only revoice the chords, or there would be too many ways.
            usable = (costs < NEW_CHORD) | (new_chords and size < 3)
            trials = trials[usable[trials].all(axis=1)]
            if size > 1:
                earlier, added = np.nonzero((owners[trials[:, -1], None] < owners) & usable)
                trials = np.c_[trials[earlier], added]
            left = trials[np.argsort(costs[trials].sum(axis=1), kind="stable")].astype(np.int64)
            for _ in range(CONFIRMED):
                past = self._past.copy()
                given = self._past, self._terms, allowed, options
                at = _first_to_pass(past, *given, left, first, stop, wanted, results, failures)
                if at < 0:
                    break
                read_all(past)
                chosen = ((notes[owners[option]], options[option, 3:].tolist()) for option in left[at])
                changes = [Change(voice, note, Pitch(*pitch)) for (voice, note), pitch in chosen]
                yield changes, breaches(past, apply_book(past, self.book))
                left = left[at + 1 :]
