"""A tune laid out for harmonising: the moments at which a chord may start, and what is fixed at each."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from mvs_engine.arrays import Flags, Ints
from mvs_engine.generation.settings import Settings
from mvs_engine.music import Note, Pitch, Score
from mvs_engine.music.notation import SHORTEST
from mvs_engine.music.pulse import find_pulses
from mvs_engine.music.slices import Slices, pack, slice_score, unpack, voice_pitch
from mvs_engine.theory.sonority import place_sonorities, read_sonorities
from mvs_engine.viewpoints.chords import CONT, DURATION, ONSET, PITCH, as_rows, look_ahead, voice_bits

BITS = 1 << np.arange(4)


class Frame:
    """Every note of `score` is fixed. Times are the models', and a set of voices is a bit to each."""

    def __init__(self, score: Score, settings: Settings) -> None:
        self.score = score
        slices = slice_score(score, _cuts(score, settings))
        self.slices = slices = slices[voice_pitch(slices["pitch"], 0) > 0]
        self.onsets, self.ends = slices["onset"], slices["onset"] + slices["duration"]
        joined = np.r_[False, self.onsets[1:] == self.ends[:-1]]
        slices["cont"] *= joined
        self.rows, self.places = as_rows(slices), place_sonorities(slices)[1:]
        look_ahead(self.rows, slices, np.arange(len(slices)))
        self.pitches: Ints = slices["pitch"]
        self.fixed: Ints = self.places["spelled"]
        self.fixed_pitches = pack(127 * (unpack(self.pitches) > 0))
        self.held: Ints = slices["cont"]
        # A locked note is never made longer, so the note after it is struck too.
        self._changes = (self.fixed | np.roll(self.fixed, 1)) & ~self.held
        afresh = self.places["opens"] if settings.method == "search" else 0
        self.struck: Ints = self._changes | (15 * afresh & ~self.held)
        self.melody_until = self.until("S")

    def until(self, voices: str) -> Ints:
        """For each moment, the time at which the melody, or a lock on one of these voices, next changes."""
        changes = np.r_[np.flatnonzero(self._changes & (voice_bits(voices) | 1)), len(self.onsets)]
        return np.asarray(self.ends[changes[np.searchsorted(changes, np.arange(len(self.onsets)), "right")] - 1])

    def passages(self) -> list[tuple[int, int, bool]]:
        """The first and stop moments of each phrase, and whether it is settled. Settled ones are run together.

        A settled phrase has nothing to choose, and does not follow one that has.
        """
        starts = np.flatnonzero(self.places["opens"])
        fixed = np.logical_and.reduceat(self.fixed == 15, starts)
        settled = fixed & np.r_[True, fixed[:-1]]
        firsts = ~(settled & np.r_[False, settled[:-1]])
        spans = pairwise([*starts[firsts].tolist(), len(self.onsets)])
        return [(*span, own) for span, own in zip(spans, settled[firsts].tolist(), strict=True)]

    def open_times(self, voices: str) -> Flags:
        """By time: whether one of these voices is free to start a note."""
        times = np.zeros(self.ends[-1] + 1, bool)
        times[self.onsets] = ~self.held & voice_bits(voices) > 0
        return times

    def sliced(self, chords: Ints) -> Slices:
        """A chain of four-part chords, as slices."""
        first = np.searchsorted(self.onsets, chords[:, ONSET])
        last = self.slices[np.searchsorted(self.ends, chords[:, ONSET] + chords[:, DURATION])]
        slices = self.slices[first]
        slices["pitch"], slices["cont"], slices["duration"] = chords[:, PITCH], chords[:, CONT], chords[:, DURATION]
        slices["ticks"] = last["tick"] + last["ticks"] - slices["tick"]
        return np.asarray(slices)

    def filled(self, chords: Ints) -> Score:
        """The score with these chords' notes, spelled, wherever it had none."""
        slices, fixed = self.sliced(chords), self.fixed[np.searchsorted(self.onsets, chords[:, ONSET])]
        read = read_sonorities(slices, fixed)[1:]
        ends = slices["tick"] + slices["ticks"]
        voices = [self.score.melody]
        for voice in range(1, 4):
            starts = np.flatnonzero(read["struck"] >> voice & 1)
            stops = ends[np.r_[starts[1:], len(ends)] - 1]
            columns = read["tick"][starts], stops, read["pitch"][starts, voice], read["fifths"][starts, voice]
            free = np.column_stack(columns)[fixed[starts] >> voice & 1 == 0].tolist()
            added = [Note(onset, end - onset, Pitch(midi, fifths)) for onset, end, midi, fifths in free]
            voices.append(tuple(sorted([*self.score.voices[voice], *added])))
        return replace(self.score, voices=tuple(voices))


def _cuts(score: Score, settings: Settings) -> list[int]:
    """Where a chord may start under a held melody note."""
    cuts = []
    # The search keeps one chord under a pause, and adds no semiquavers.
    pauses = set(score.phrase_ends) if settings.method == "search" else set()
    pulses = dict(zip((bar.start for bar in score.bars), find_pulses(score), strict=True))
    for index, note in enumerate(score.melody):
        time = note.onset
        while index not in pauses and time < note.end:
            bar = score.bar_at(time)
            pulse = pulses[bar.start].ticks
            if settings.texture == "plain":
                step = max(pulse, bar.beat)
            else:
                quick = bar.metre is not None and bar.metre.compound
                step = pulse // (1 if quick else 2 if settings.method == "search" else 4)
            # Nothing cuts across a tuplet, except the beat.
            step = max(pulse, step) if (note.onset - bar.downbeat) % SHORTEST or note.duration % SHORTEST else step
            time = min(time + step - (time - bar.downbeat) % step, bar.end if time < bar.end else note.end)
            cuts.append(min(time, note.end))
    return cuts
