"""Adding chords to lines of thought, a moment at a time. Sampling and the search differ only in what they pick."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvs_engine.arrays import Flags, Floats, Ints
from mvs_engine.generation.frame import BITS, Frame
from mvs_engine.models.run import StageRun
from mvs_engine.models.spec import Task
from mvs_engine.music.slices import pack, unpack
from mvs_engine.viewpoints.chords import (
    CADENCE,
    CADENCE_ONSET,
    CONT,
    DURATION,
    HARMONY,
    ONSET,
    PITCH,
    PREVIOUS,
    ROOM,
    expand,
    name_chords,
    pitch_bits,
    voice_bits,
)
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES

Lines = NDArray[Any]
LINE = [("row", np.int32, 3), ("until", np.int32, 3)]
"""For each stage, a line's latest chord and the time at which that ends. A method may add fields."""

# Chords adapted from the corpus's, where it has none that fits the locks.
BORROWED = 40
_PITCH_BITS = pack(127 * (np.arange(16)[:, None] & BITS > 0))


@dataclass
class Offer:
    """The values that one attribute of each line's next chord may take."""

    moment: int
    stage: int
    attribute: int
    later: tuple[int, ...]
    """The attributes still to be chosen after this one."""
    lines: Lines
    drafts: Ints
    owners: Ints
    """The line, and draft, that each value is for."""
    values: Ints
    logs: Floats
    cut: Flags
    """Whether each is below the threshold."""


Picker = Callable[[Offer], tuple[Ints, Lines]]
"""It returns the places of the values that it takes, and a line for each."""


class Walk:
    """At each moment, every stage whose chord has ended chooses its next, knowing those of the stages before."""

    def __init__(self, frame: Frame, runs: Sequence[StageRun], thresholds: Mapping[Task, float]) -> None:
        self.frame, self.runs = frame, runs
        with np.errstate(divide="ignore"):
            self._floors = np.log(
                [[thresholds.get(Task(r.stage.predicted, a), 0) for a in ALL_ATTRIBUTES] for r in runs]
            )
        self._until = [frame.until(run.stage.predicted) for run in runs]
        self._open = [frame.open_times(run.stage.predicted) for run in runs]
        for run, until in zip(runs, self._until, strict=True):
            run.admit(durations=(until - frame.onsets)[until < frame.melody_until])
        if (frame.fixed > 1).any():
            # A locked note may also end part of the way through an earlier stage's chord.
            for run in runs:
                run.admit(frame.pitches if run.domain.carried else (), frame.slices["duration"][frame.fixed > 1])

    def first_line(self, fields: Sequence[Any] = ()) -> Lines:
        line = np.zeros(1, [*LINE, *fields])
        line["row"] = -1
        return line

    def next_moments(self, lines: Lines) -> Ints:
        return np.searchsorted(self.frame.onsets, lines["until"][:, len(self.runs) - 1])

    def chords(self, line: Any) -> Ints:
        """The four-part chords of one line."""
        return self.runs[-1].path(line["row"][len(self.runs) - 1])

    def keep_only(self, line: Lines) -> None:
        """Free the memory of every other line. This one must stand where all its stages' chords have ended."""
        for stage, run in enumerate(self.runs):
            chords = run.path(line["row"][0, stage])
            run.restart()
            line["row"][0, stage] = run.advance(chords)[-1]

    @cached_property
    def _fixed_chords(self) -> list[tuple[Ints, Ints]]:
        slices = self.frame.slices
        return [expand(slices, np.zeros(len(slices), int), run.stage.given, run.stage.voices) for run in self.runs]

    def follow(self, line: Lines, start: int, stop: int) -> Ints:
        """Take one line through moments at which every voice is fixed, all at once. Returns the four-part chords."""
        for stage, (run, (rows, origins)) in enumerate(zip(self.runs, self._fixed_chords, strict=True)):
            chords = rows[(start <= origins) & (origins < stop)]
            chords[:, PREVIOUS] = np.r_[line["row"][0, stage], run.used + np.arange(len(chords) - 1)]
            line["row"][0, stage], line["until"][0, stage] = run.advance(chords)[-1], self.frame.ends[stop - 1]
        return np.asarray(chords)

    def extend(self, lines: Lines, moment: int, pick: Picker) -> Lines:
        for stage in range(len(self.runs)):
            due = lines["until"][:, stage] <= self.frame.onsets[moment]
            if due.all():
                lines = self._add_chords(lines, moment, stage, pick)
            elif due.any():
                added = self._add_chords(lines[due], moment, stage, pick)
                lines = np.concatenate([lines[~due], added], dtype=lines.dtype)
        return lines

    def _add_chords(self, lines: Lines, moment: int, stage: int, pick: Picker) -> Lines:
        run, drafts = self.runs[stage], self._drafts(lines, moment, stage)
        if CADENCE in run.predictors and self.frame.fixed[cadence := self._cadence(moment)] > 1:
            self._make_possible(cadence, stage, self._drafts(lines[:1], cadence, stage))
        if self.frame.fixed[moment] > 1:
            possible = self._make_possible(moment, stage, drafts)
            lines, drafts = lines[possible], drafts[possible]
        for place, attribute in enumerate(order := tuple(run.predictors), 1):
            choices = run.predict(attribute, drafts)
            owners, values, logs = choices.drafts, choices.values, choices.logs
            allowed = self._allowed(moment, stage, attribute, drafts, owners, values)
            if allowed is not None:
                owners, values, logs = owners[allowed], values[allowed], logs[allowed]
            best = np.maximum.reduceat(logs, np.searchsorted(owners, np.arange(len(drafts))))
            cut = logs < (best + self._floors[stage, attribute])[owners]
            picked, lines = pick(
                Offer(moment, stage, attribute, order[place:], lines, drafts, owners, values, logs, cut)
            )
            drafts = drafts[owners[picked]]
            drafts[:, attribute] = values[picked]
            lines["until"][:, stage] = drafts[:, ONSET] + drafts[:, DURATION]
        lines["row"][:, stage] = run.advance(drafts)
        return lines

    def _drafts(self, lines: Lines, moment: int, stage: int) -> Ints:
        drafts = np.repeat(self.frame.rows[moment : moment + 1], len(lines), axis=0)
        drafts[:, PREVIOUS], onset = lines["row"][:, stage], self.frame.onsets[moment]
        if stage:
            above = self.runs[stage - 1].rows[lines["row"][:, stage - 1]]
            drafts[:, PITCH], drafts[:, ROOM] = above[:, PITCH], lines["until"][:, stage - 1] - onset
            drafts[:, CONT] = np.where(
                above[:, ONSET] == onset, above[:, CONT], voice_bits(self.runs[stage].stage.given)
            )
        else:
            drafts[:, PITCH] &= 127
            drafts[:, CONT] &= 1
            drafts[:, ROOM] = self.frame.melody_until[moment] - onset
        return drafts

    def _allowed(
        self, moment: int, stage: int, attribute: int, drafts: Ints, owners: Ints, values: Ints
    ) -> Flags | None:
        frame, run = self.frame, self.runs[stage]
        if attribute == DURATION:
            ends = frame.onsets[moment] + values
            last = np.minimum(frame.onsets[moment] + drafts[owners, ROOM], self._until[stage][moment])
            return np.asarray((ends == last) | ((ends < last) & self._open[stage][ends]))
        own, place = voice_bits(run.stage.predicted), self._cadence(moment) if attribute == CADENCE else moment
        locked, allowed = frame.fixed[place] > 1, np.ones(len(values), bool)
        if attribute in (PITCH, CADENCE):
            return self._fits(place, values, pitch_bits(run.stage.voices)) if locked else None
        if attribute == CONT:
            allowed = (values & frame.struck[moment] & own == 0) & (~values & frame.held[moment] & own == 0)
        if locked:
            held = _PITCH_BITS[(values if attribute == CONT else drafts[owners, CONT]) & own]
            pitches = drafts[owners, PITCH] | run.rows[drafts[owners, PREVIOUS], PITCH] & held
            named = (values, pitch_bits(run.stage.voices)) if attribute == HARMONY else None
            allowed &= self._fits(moment, pitches, held | pitch_bits(run.stage.given), named)
        return allowed

    def _cadence(self, moment: int) -> int:
        return int(np.searchsorted(self.frame.onsets, self.frame.rows[moment, CADENCE_ONSET]))

    def _melody_chords(self, moment: int) -> Ints:
        chords = self.runs[-1].domain.chords
        return np.asarray(chords[chords & 127 == self.frame.pitches[moment] & 127])

    def _fits(self, moment: int, pitches: Ints, known: Ints | int, named: tuple[Ints, int] | None = None) -> Flags:
        """Whether the domain has a chord with the locked notes and the `known` voices of each of `pitches`.

        `named` is a harmony that each must have, and the bits of the voices that make it.
        """
        locks, locked = self.frame.pitches[moment], self.frame.fixed_pitches[moment]
        if self.runs[-1].domain.carried:
            return np.asarray((pitches ^ locks) & known & locked == 0)
        chords = self._melody_chords(moment)
        chords = chords[chords & locked == locks]
        if isinstance(known, int):
            return np.isin(pitches & known, chords & known)
        fits = (chords ^ pitches[:, None]) & known[:, None] == 0
        if named:
            rows = self.frame.rows[[moment] * len(chords)]
            rows[:, PITCH] = chords & named[1]
            name_chords(rows)
            fits &= rows[:, HARMONY] == named[0][:, None]
        return np.asarray(fits.any(axis=1))

    def _make_possible(self, moment: int, stage: int, drafts: Ints) -> Flags:
        """Which drafts can be completed around the locks. If none can, the domain is widened until they all can."""
        given = pitch_bits(self.runs[stage].stage.given)
        if (possible := self._fits(moment, drafts[:, PITCH], given)).any():
            return possible
        chords, known = self._melody_chords(moment), given | self.frame.fixed_pitches[moment]
        borrowed = []
        for wanted in np.unique(drafts[:, PITCH] | self.frame.pitches[moment]):
            altered = chords & ~known | wanted
            apart = np.abs(unpack(altered) - unpack(chords))
            borrowed.append(altered[np.argsort((apart + 24 * (apart % 12 > 0)).sum(axis=1), kind="stable")[:BORROWED]])
        for run in self.runs:
            run.admit(np.concatenate(borrowed))
        return np.ones(len(drafts), bool)
