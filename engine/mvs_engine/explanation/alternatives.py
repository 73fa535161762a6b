"""The other chords that could have stood in one place, each lasting as long as the one that does."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Flags, Floats, Ints
from mvs_engine.explanation.decisions import Decision, decide
from mvs_engine.models.scoring import Reading
from mvs_engine.models.spec import Task
from mvs_engine.viewpoints.chords import CADENCE, CONT, DURATION, HARMONY, PITCH, name_chords, pitch_bits, voice_bits
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES

BEAM = 48


class Ranked(NamedTuple):
    """Whole chords, likeliest first, packed as the models pack them."""

    pitches: Ints
    holds: Ints
    logs: Floats
    cut: Flags

    def only(self, places: Ints) -> "Ranked":
        return Ranked(self.pitches[places], self.holds[places], self.logs[places], self.cut[places])


def deciding_stages(reading: Reading, chord: int) -> list[tuple[int, int]]:
    """Each stage that makes a choice at this chord, with its row."""
    origin = reading.chords[chord]
    rows = [int(np.searchsorted(origins, origin)) for origins in reading.origins]
    return [
        (stage, row) for stage, row in enumerate(rows) if reading.origins[stage][row : row + 1].tolist() == [origin]
    ]


def actual_chord(reading: Reading, chord: int) -> tuple[int, int]:
    pitches, holds = (int(reading.slices[name][reading.chords[chord]]) for name in ("pitch", "cont"))
    for stage, row in deciding_stages(reading, chord):
        # After a rest in any voice, the models start all of them afresh.
        run = reading.runs[stage]
        holds = holds & ~voice_bits(run.stage.voices) | int(run.rows[row, CONT])
    return pitches, holds


def rank(reading: Reading, chord: int, thresholds: Mapping[Task, float], only: int | None = None) -> Ranked:
    """The likeliest chords, and the actual one; or the ways of holding and striking `only` these pitches."""
    true_pitches, true_holds = actual_chord(reading, chord)
    pitches = np.array([only or true_pitches])
    holds = np.array([true_holds])
    logs = np.zeros(1)
    cut = np.zeros(1, bool)
    for stage, row in deciding_stages(reading, chord):
        run, names = reading.runs[stage], np.zeros(len(logs), int)
        for attribute in run.predictors:
            drafts = _drafts(reading, stage, row, pitches, holds)
            if HARMONY in run.predictors and attribute == PITCH:
                drafts[:, HARMONY] = names
            choices = run.predict(attribute, drafts)
            owners, values, shares = choices.drafts, choices.values, np.zeros(0)
            if choices.sizes.all():
                shares = choices.shares()
            elif len(values):
                shares = np.exp(choices.logs - choices.logs.max())
            pitches, holds, logs = pitches[owners], holds[owners], logs[owners] + choices.logs
            cut = cut[owners] | (shares < thresholds.get(Task(run.stage.predicted, ALL_ATTRIBUTES[attribute]), 0))
            fixed = attribute in (DURATION, CADENCE) or (attribute in (PITCH, HARMONY) and only is not None)
            kept = np.flatnonzero((values == drafts[owners, attribute]) | (not fixed))
            if attribute == CONT:
                holds = holds & ~voice_bits(run.stage.voices) | values
            elif attribute == PITCH:
                pitches = pitches & ~pitch_bits(run.stage.voices) | values
            actual = (pitches[kept] == true_pitches) & (holds[kept] == true_holds)
            names = values if attribute == HARMONY else names[owners]
            order = np.argsort(-logs[kept], kind="stable")
            kept = kept[order][(np.arange(len(kept)) < BEAM) | actual[order]]
            pitches, holds, logs, cut, names = pitches[kept], holds[kept], logs[kept], cut[kept], names[kept]
            if not len(kept):
                return Ranked(pitches, holds, logs, cut)
    return Ranked(pitches, holds, logs, cut)


def decisions_for(reading: Reading, chord: int, pitches: int, holds: int) -> tuple[Decision, ...]:
    """Every prediction that goes into the probability of one of the chords that `rank` gives."""
    found = [
        decide(
            reading.runs[stage],
            stage,
            attribute,
            _drafts(reading, stage, row, np.array([pitches]), np.array([holds]))[0],
        )
        for stage, row in deciding_stages(reading, chord)
        for attribute in reading.runs[stage].predictors
    ]
    return tuple(decision for decision in found if decision)


def _drafts(reading: Reading, stage: int, row: int, pitches: Ints, holds: Ints) -> Ints:
    run = reading.runs[stage]
    drafts = np.repeat(run.rows[row : row + 1], len(pitches), axis=0)
    drafts[:, PITCH], drafts[:, CONT] = (pitches & pitch_bits(run.stage.voices), holds & voice_bits(run.stage.voices))
    name_chords(drafts)
    return drafts
