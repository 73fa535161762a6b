"""Explaining any chord of a piece, by any model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mvs_engine.arrays import Floats
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.explanation.alternatives import Ranked, actual_chord, deciding_stages, decisions_for, rank
from mvs_engine.explanation.decisions import Decision
from mvs_engine.explanation.influences import influences
from mvs_engine.explanation.objections import Objections, Objector
from mvs_engine.explanation.sentences import evidence_sentence, percent, precedent_sentence
from mvs_engine.generation.settings import Settings
from mvs_engine.models.scoring import Profile, Reading
from mvs_engine.models.spec import Model, Task
from mvs_engine.music import VOICE_NAMES, VOICES, Note, Pitch, Score, Voice
from mvs_engine.music.editing import overwritten
from mvs_engine.music.score import sounding
from mvs_engine.music.slices import pack
from mvs_engine.progress import Progress, quietly
from mvs_engine.theory.analysis import Label, analyse
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.words import listed

ALTERNATIVES, MOST_LINES = 10, 32


@dataclass(frozen=True)
class Alternative:
    pitches: tuple[Pitch, ...]
    """From the soprano down."""
    holds: int
    probability: float
    """Before any threshold, and with the length of the chord that stands there."""
    label: Label | None
    chosen: bool
    verdict: str
    """Why it was set aside, as a phrase; or for the chosen chord, anything notable."""


@dataclass(frozen=True)
class Explanation:
    chord: int
    start: int
    end: int
    sentences: tuple[str, ...]
    alternatives: tuple[Alternative, ...]
    """Likeliest first, the chosen one among them."""
    decisions: tuple[Decision, ...]

    @property
    def chosen(self) -> Alternative:
        return next(alternative for alternative in self.alternatives if alternative.chosen)


@dataclass(frozen=True)
class Comparison:
    other: Alternative
    decisions: tuple[Decision, ...]
    contributions: dict[tuple[Task, Viewpoint | str], float]
    """Bits for the chosen chord over the other. They add up to the whole difference."""


class Explainer:
    """`settings` and `locked` are those that the piece was made with, if we made it. It belongs to one thread."""

    def __init__(
        self,
        score: Score,
        model: Model,
        corpus: Corpus,
        settings: Settings | None = None,
        locked: Sequence[Voice] = (),
        progress: Progress = quietly,
    ) -> None:
        self.reading, self.settings, self.locked = Reading(score, model, corpus, progress), settings, locked
        self.score = self.reading.score
        self.thresholds = settings.thresholds_for(model) if settings else {}

    @cached_property
    def profile(self) -> Profile:
        return self.reading.profile(self.thresholds)

    @cached_property
    def _objector(self) -> Objector:
        return Objector(self.reading, self.settings or Settings(), analyse(self.score))

    @property
    def note_on_corpus(self) -> str:
        count = len(self.reading.left_out)
        settings = "setting of this tune was" if count == 1 else f"{count} settings of this tune were"
        notes = [f"The corpus's {settings} left out: the model has not seen the answer."] * bool(count)
        for listener in (listener for run in self.reading.runs for listener in run.listeners):
            if (own := listener.network.weights) and listener.weights not in own:
                notes.append(
                    f"Its saved weights know this tune, so it was trained again on “{listener.weights.corpus}”."
                )
            elif listener.weights.corpus != self.reading.corpus.name:
                notes.append(f"Its weights were learnt from “{listener.weights.corpus}”.")
        return " ".join(dict.fromkeys(notes))

    def chord_at(self, time: int) -> int:
        return max(int(np.searchsorted(self.profile.ticks, time, "right")) - 1, 0)

    def span(self, chord: int) -> tuple[int, int]:
        now = self.reading.slices[self.reading.chords[chord]]
        return int(now["tick"]), int(now["tick"] + now["ticks"])

    def alternatives(self, chord: int) -> tuple[Alternative, ...]:
        ranked, (pitches, holds) = rank(self.reading, chord, self.thresholds), actual_chord(self.reading, chord)
        chosen = (ranked.pitches == pitches) & (ranked.holds == holds)
        # The same notes, tied or struck again, are one alternative.
        places = np.flatnonzero(chosen | (ranked.pitches != pitches))
        places = np.sort(places[np.unique(ranked.pitches[places], return_index=True)[1]])
        places = places[(np.cumsum(~chosen[places]) < ALTERNATIVES) | chosen[places]]
        return self._describe(chord, ranked.only(places))

    def explain(self, chord: int) -> Explanation:
        alternatives = self.alternatives(chord)
        decisions = decisions_for(self.reading, chord, *actual_chord(self.reading, chord))
        sentences = precedent_sentence(self.reading, chord), evidence_sentence(self.reading, chord, decisions)
        return Explanation(
            chord, *self.span(chord), (*sentences, self._standing(alternatives)), alternatives, decisions
        )

    def influences(self, chord: int) -> dict[int, float]:
        """By the time of each earlier chord, the bits that this one loses if the model's networks do not hear it."""
        return influences(self.reading, decisions_for(self.reading, chord, *actual_chord(self.reading, chord)))

    def why_not(self, chord: int, pitches: Sequence[int]) -> Comparison:
        """Compare the chord with another, given as MIDI pitches from the soprano down."""
        wanted = int(pack(np.array([*pitches, 0, 0, 0][:4])))
        true_pitches, true_holds = actual_chord(self.reading, chord)
        chosen_here = "".join(
            self.reading.runs[stage].stage.predicted for stage, _ in deciding_stages(self.reading, chord)
        )
        for voice, name in enumerate(VOICE_NAMES):
            if VOICES[voice] not in chosen_here and (wanted ^ true_pitches) >> 8 * voice & 127:
                raise InputError(f"the {name} was settled earlier" if voice else "the melody is given")
        ranked = rank(self.reading, chord, self.thresholds, wanted)
        if not len(ranked.logs):
            raise InputError(f"the model rules this chord out: {self._outside(chord)}")
        (other,) = self._describe(chord, ranked.only(np.arange(1)))
        decisions = decisions_for(self.reading, chord, wanted, other.holds)
        contributions = defaultdict[tuple[Task, Viewpoint | str], float](float)
        for sign, side in ((1, decisions_for(self.reading, chord, true_pitches, true_holds)), (-1, decisions)):
            for decision in side:
                for source, bits in decision.evidence().items():
                    contributions[decision.task, source] += sign * bits
        return Comparison(other, decisions, dict(contributions))

    def _outside(self, chord: int) -> str:
        now, model = self.reading.slices[self.reading.chords[chord]], self.reading.model
        if "Cadence" in model.stages[0].attributes and now["phrase"] == -1:
            return "it chose the cadence at the start of the phrase"
        return (
            "a voice is out of its compass"
            if model.domain == "open"
            else "the corpus does not have its spacing in any key"
        )

    def with_chord(self, chord: int, pitches: Sequence[Pitch], holds: int = 0) -> Score:
        """The piece with another chord in this one's place."""
        (start, end), voices = self.span(chord), list(self.score.voices)
        for voice, pitch in enumerate(pitches):
            before, old = sounding(voices[voice], start - 1), sounding(voices[voice], start)
            if not old or old.pitch != pitch:
                onset = before.onset if before and holds >> voice & 1 else start
                voices[voice] = overwritten(voices[voice], [Note(onset, end - onset, pitch)])
        return replace(self.score, voices=tuple(voices))

    def viewpoint_surprise(self) -> dict[tuple[Task, Viewpoint], Floats]:
        """By chord, the bits that each of the best Pitch viewpoints alone would have paid; NaN where it was silent."""
        count, lines = len(self.reading.chords), dict[tuple[Task, Viewpoint], Floats]()
        for chord in range(count):
            for decision in decisions_for(self.reading, chord, *actual_chord(self.reading, chord)):
                # The long-term opinion comes first, and stands for the viewpoint.
                for opinion in reversed(decision.opinions if decision.task.attribute == "Pitch" else ()):
                    line = lines.setdefault((decision.task, opinion.viewpoint), np.full(count, np.nan))
                    line[chord] = -np.log2(opinion.probabilities[decision.chosen])
        best = sorted(lines, key=lambda key: float(np.nanmean(lines[key])))[:MOST_LINES]
        return {key: line for key, line in lines.items() if key in best}

    def _describe(self, chord: int, ranked: Ranked) -> tuple[Alternative, ...]:
        actual, start = actual_chord(self.reading, chord), self.span(chord)[0]
        described = []
        for pitches, holds, log, cut, found in zip(*ranked, self._objector.examine(chord, ranked), strict=True):
            chosen = (pitches, holds) == actual
            verdict = self._own_verdict(found, start, cut) if chosen else self._verdict(found, start, cut)
            described.append(Alternative(found.pitches, int(holds), float(np.exp(log)), found.label, chosen, verdict))
        return tuple(described)

    def _locked_at(self, time: int) -> dict[int, Note]:
        return {voice: note for voice, notes in enumerate(self.locked) if voice and (note := sounding(notes, time))}

    def _own_verdict(self, found: Objections, time: int, cut: bool) -> str:
        if len(self._locked_at(time)) == 3:
            return "locked"
        if cut and self.settings and self.settings.method == "search":
            return (
                "below the threshold, but the locks call for it"
                if self._locked_at(time)
                else "below the threshold, but the rules won: nothing above it led to a clean phrase"
            )
        return f"breaks a rule: {listed(found.faults)}" if found.faults else ""

    def _verdict(self, found: Objections, time: int, cut: bool) -> str:
        if locks := [
            VOICE_NAMES[v] for v, note in self._locked_at(time).items() if note.pitch.midi != found.pitches[v].midi
        ]:
            return f"set aside by the lock on the {listed(locks)}"
        searched = self.settings is not None and self.settings.method == "search"
        reasons = ["cut by the threshold"] * bool(cut)
        if found.faults:
            reasons.append(f"{'set aside by' if searched else 'breaks'} a rule: {listed(found.faults)}")
        if reasons or not searched:
            return "; ".join(reasons)
        if found.dislike:
            return f"set aside because {found.dislike}"
        if found.later_faults:
            return f"set aside by the look-ahead: with the next chord, {listed(found.later_faults)}"
        return "set aside by the look-ahead: the whole phrase, with this seed, scored lower"

    def _standing(self, alternatives: Sequence[Alternative]) -> str:
        best, chosen = alternatives[0], next(alternative for alternative in alternatives if alternative.chosen)
        opening = f"{self.reading.model.title} gave it {percent(chosen.probability)}"
        if best.chosen:
            return (
                f"{opening}, more than any other{f'; it is {chosen.verdict}' if 'threshold' in chosen.verdict else ''}."
            )
        if "threshold" in chosen.verdict:
            return f"{opening}, which is {chosen.verdict}."
        drawn = "the draw went against it" if self.settings else ""
        fate = best.verdict or drawn
        verb = "it was " if fate.startswith(("set", "cut")) else "it " if fate.startswith("breaks") else ""
        return f"{opening}. The likeliest had {percent(best.probability)}{f', but {verb}{fate}' if fate else ''}."
