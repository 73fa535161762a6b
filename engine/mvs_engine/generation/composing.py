"""Composing with no melody given (Whorley 2013, §9.1): a tune by version 0, or four parts by version 1, blind.

It is random sampling with thresholds, kept to what makes a hymn tune singable. Several lines are
sampled at once, and at each phrase end one is drawn, in proportion to how likely the model was to
keep to those limits by itself.
"""

import re
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from mvs_engine.arrays import Flags, Floats, Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.generation.settings import Settings
from mvs_engine.models.run import StageRun, start_runs
from mvs_engine.models.spec import Model, Task
from mvs_engine.music import Bar, Key, Metre, Note, Pitch, Score
from mvs_engine.music.metre import COMMON_TIME, count_bars, rule_bars
from mvs_engine.music.pulse import find_pulses
from mvs_engine.music.slices import PULSE, SLICE, slice_score, unpack
from mvs_engine.progress import Progress, quietly
from mvs_engine.theory.checker import check
from mvs_engine.theory.sonority import read_sonorities
from mvs_engine.theory.spelling import respell
from mvs_engine.viewpoints.chords import CONT, DURATION, ONSET, PITCH, PREVIOUS, SETTING, as_rows
from mvs_engine.viewpoints.primitives import ATTRIBUTES

LINES = {1: 48, 4: 8}
"""By the number of voices."""
COMPASS = (60, 79)
G_MAJOR = Key(1, "major")
MOST_PHRASES, MOST_NOTES = 64, 32
# In nats, for a phrase whose last note falls on a weak beat.
WEAK_ENDING = 4.0
# In nats, for each fault that the checker finds in four parts.
FAULT = 2.0


@dataclass(frozen=True)
class Form:
    key: Key = G_MAJOR
    metre: Metre = COMMON_TIME
    start: int = 4
    """The beat, counted from 1, on which every phrase starts."""
    phrases: tuple[int, ...] = (8, 6, 8, 6)
    """The melody notes in each."""

    def __post_init__(self) -> None:
        beats = self.metre.length // self.metre.beat
        if self.key != self.key.tonal or abs(self.key.signature) > 7:
            raise InputError(
                f"a tune can be composed in a major or minor key of up to seven sharps or flats, not {self.key}"
            )
        if not 2 <= self.metre.upper <= 12 or not 2 <= self.metre.lower <= 8:
            raise InputError(f"a tune can be composed in 2 to 12 minims, crotchets or quavers a bar, not {self.metre}")
        if not 1 <= self.start <= beats:
            raise InputError(f"in {self.metre} the starting beat must be from 1 to {beats}")
        if not 1 <= len(self.phrases) <= MOST_PHRASES or not all(2 <= notes <= MOST_NOTES for notes in self.phrases):
            raise InputError(f"give 1 to {MOST_PHRASES} phrases, each of 2 to {MOST_NOTES} notes")


def phrase_lengths(text: str) -> tuple[int, ...]:
    """From a hymn's metre: `8.6.8.6`, or `8.7.8.7 D` for that twice."""
    if not (match := re.fullmatch(r"((?:\d{1,3}[., ]+)*\d{1,3})[., ]*(D?)", text.strip().upper())):
        raise InputError(f"“{text}” is not a list of phrase lengths such as 8.6.8.6")
    return tuple(map(int, re.findall(r"\d+", match[1]))) * (2 if match[2] else 1)


def can_compose(model: Model) -> bool:
    stage = model.stages[0]
    blind = not stage.attributes[3:] and not any(term.needs for v in model.viewpoints for term in v.all_terms)
    return blind and stage.voices in ("S", "SATB") and len(stage.systems) == (2 if model.melodic else 3)


def compose(
    form: Form, model: Model, corpus: Corpus, settings: Settings | None = None, progress: Progress = quietly
) -> Score:
    """Of the settings, only the seed and the thresholds count."""
    settings = replace(settings or Settings(), method="sample")
    if not can_compose(model):
        raise InputError(f"{model.name} cannot compose: that needs a melody model, or one stage for all four voices")
    stage, shares = model.stages[0], settings.thresholds_for(model)
    # With no melody to lead it on, a harmony model that learns from its own output goes round in circles.
    systems = stage.systems if model.melodic else tuple((n, replace(s, memory="LTM")) for n, s in stage.systems)
    blind = replace(model, stages=(replace(stage, given="", predicted=stage.voices, systems=systems),))
    progress("Composing", 0)
    (run,) = start_runs(blind, corpus, (int(form.key.minor),), (), progress=progress)
    floors = [shares.get(Task(stage.predicted, attribute), 0) for attribute in ATTRIBUTES]
    composer, row = _Composer(form, run, floors, settings.seed), -1
    for phrase in range(len(form.phrases)):
        row = composer.phrase(row, phrase, progress)
    return composer.written(run.path(row), f"{'.'.join(map(str, form.phrases))} in {form.key}, no. {settings.seed}")


class _Composer:
    """Times are the models': 24 to the pulse."""

    def __init__(self, form: Form, run: StageRun, floors: list[float], seed: int) -> None:
        self.form, self.run, self.floors, self.chance = form, run, floors, np.random.default_rng(seed)
        (self.pulse,) = find_pulses(Score("", ((),), (Bar(0, form.metre.length, form.metre),), (), ()))
        self.bar, self.beat = (ticks * PULSE // self.pulse.ticks for ticks in (form.metre.length, form.metre.beat))
        self.start, self.voices = (form.start - 1) * self.beat, len(run.stage.voices)
        notes = range(COMPASS[0], COMPASS[1] + 1) if self.voices == 1 else ()
        run.admit(notes, range(PULSE // 2, self.bar + 1, PULSE // 2))

    def phrase(self, row: int, number: int, progress: Progress) -> int:
        """Add a phrase after a row, and return its last."""
        wanted, final = self.form.phrases[number], number == len(self.form.phrases) - 1
        opening = int(self.run.rows[row, ONSET] + self.run.rows[row, DURATION]) if row >= 0 else self.start
        count = LINES[self.voices]
        rows, times, notes, merit = np.full(count, row), np.full(count, opening), np.zeros(count, int), np.zeros(count)
        while len(live := np.flatnonzero(notes < wanted)):
            progress("Composing", (number + notes.min() / wanted) / len(self.form.phrases))
            closing = notes[live] == wanted - 1
            drafts = self._drafts(rows[live], times[live], opening, closing, final)
            for attribute in self.run.predictors:
                merit[live] += self._draw(attribute, drafts, wanted - notes[live], final)
            rows[live], times[live] = self.run.advance(drafts), times[live] + drafts[:, DURATION]
            notes[live] += ~drafts[:, CONT] & 1
            accent = np.where(times[live] - drafts[:, DURATION] == opening, 3, drafts[:, SETTING["Metre"]])
            merit[live] -= WEAK_ENDING * closing * np.maximum(2 - accent, 0)
        if self.voices > 1:
            merit -= [FAULT * len(check(self.written(self.run.path(last), ""))) for last in rows]
        return int(rows[np.argmax(merit + self.chance.gumbel(size=count))])

    def _drafts(self, rows: Ints, times: Ints, opening: int, closing: Flags, final: bool) -> Ints:
        # Each comes after the phrase's opening, from which one of the viewpoints counts.
        slices = np.zeros(1 + len(rows), SLICE)
        slices["onset"] = np.r_[opening, times]
        slices["pulses"] = self.pulse.group
        slices["bar_length"] = self.pulse.group * PULSE
        slices["position"] = slices["onset"] % slices["bar_length"]
        slices["tonic"], slices["minor"] = self.form.key.tonic, self.form.key.minor
        slices["phrase"] = np.where(np.r_[False, closing], -1, slices["onset"] == opening)
        slices["piece"] = np.where(np.r_[False, closing & final], -1, slices["onset"] == self.start)
        drafts = as_rows(slices)[1:]
        drafts[:, PREVIOUS] = rows
        return drafts

    def _draw(self, attribute: int, drafts: Ints, left: Ints, final: bool) -> Floats:
        """Fill in an attribute of each draft, with so many notes `left`. Returns the log probability allowed."""
        choices = self.run.predict(attribute, drafts)
        owners, starts = choices.drafts, choices.cuts[:-1]
        # Where nothing is allowed, as may be under held notes, anything is, at a price that loses the draw.
        masses = np.exp(choices.logs) * np.where(
            self._allowed(attribute, drafts[owners], left[owners], final, choices.values), 1, 1e-30
        )
        kept = masses >= (np.maximum.reduceat(masses, starts) * self.floors[attribute])[owners]
        keys = np.where(kept, np.log(masses) + self.chance.gumbel(size=len(masses)), -np.inf)
        drafts[:, attribute] = choices.values[keys == np.maximum.reduceat(keys, starts)[owners]]
        return np.asarray(np.log(np.add.reduceat(masses, starts)))

    def _allowed(self, attribute: int, drafts: Ints, left: Ints, final: bool, values: Ints) -> Flags:
        onset, opens, closing = drafts[:, ONSET], drafts[:, SETTING["FirstInPhrase"]] > 0, left == 1
        if attribute == DURATION:
            step = PULSE if self.form.metre.compound else PULSE // 2
            room = np.where(onset % self.beat, -onset % self.beat, self.bar - onset % self.bar)
            fits = (values % step == 0) & (values <= room) & ((left > 2) | ((onset + values) % self.beat == 0))
            return np.asarray(np.where(closing, values == (self.start - onset - 1) % self.bar + 1, fits))
        if attribute == CONT:
            before = self.run.rows[drafts[:, PREVIOUS]]
            # The melody holds a note for two chords at most, so that every phrase comes to an end.
            return np.asarray(np.where(closing | opens, values == 0, values & before[:, CONT] & 1 == 0))
        pitches = unpack(values)[:, : self.voices]
        degrees, third = (pitches - self.form.key.pitch_class) % 12, 4 - self.form.key.minor
        above_bass = np.bitwise_or.reduce(1 << (pitches - pitches[:, -1:]) % 12, axis=1)
        at_rest = np.isin(above_bass, (0b10010001, 0b10001001) if self.voices > 1 else (1,))
        home = (degrees[:, [0, -1]] == 0).all(axis=1) if final else np.isin(degrees[:, 0], (0, 2, third, 5, 7, 11))
        fresh = np.isin(degrees[:, 0], (0, third, 7)) | (onset != self.start)
        # A repeat is the likeliest thing after a repeat.
        before = self.run.rows[drafts[:, PREVIOUS]]
        earlier = self.run.rows[before[:, PREVIOUS], PITCH]
        stuck = ((values ^ before[:, PITCH]) | (values ^ earlier)) & 127 == 0
        stuck &= (drafts[:, CONT] | before[:, CONT]) & 1 == 0
        fresh &= opens | ~(stuck | ((values == before[:, PITCH]) & (self.voices > 1)))
        return np.asarray(
            (pitches[:, 0] >= COMPASS[0]) & (pitches[:, 0] <= COMPASS[1]) & fresh & (~closing | (at_rest & home))
        )

    def written(self, chords: Ints, title: str) -> Score:
        form, unit, voices = self.form, self.pulse.ticks // PULSE, []
        onsets, end = chords[:, ONSET] * unit, int(chords[-1, ONSET] + chords[-1, DURATION]) * unit
        for voice in range(self.voices):
            struck = np.flatnonzero(~chords[:, CONT] >> voice & 1)
            columns = onsets[struck], np.diff(onsets[struck], append=end), unpack(chords[struck, PITCH])[:, voice]
            voices.append(
                tuple(
                    Note(onset, length, form.key.pitch(midi))
                    for onset, length, midi in np.column_stack(columns).tolist()
                )
            )
        ends = tuple(end - 1 for end in accumulate(form.phrases) if end <= len(voices[0]))
        voices[0] = tuple(note._replace(fermata=index in ends) for index, note in enumerate(voices[0]))
        bars = count_bars(rule_bars(int(onsets[0]), end, {0: form.metre}, {0: form.key.signature}))
        score = respell(Score(title, (*voices, (), (), ())[:4], bars, ((0, form.key),), ends))
        return _spelled_by_chord(score) if self.voices > 1 else score


def _spelled_by_chord(score: Score) -> Score:
    read, voices = read_sonorities(slice_score(score), 1)[1:], [score.melody]
    for number, voice in enumerate(score.voices[1:], 1):
        fifths = read["fifths"][np.searchsorted(read["tick"], [note.onset for note in voice]), number].tolist()
        voices.append(tuple(n._replace(pitch=Pitch(n.pitch.midi, f)) for n, f in zip(voice, fifths, strict=True)))
    return replace(score, voices=tuple(voices))
