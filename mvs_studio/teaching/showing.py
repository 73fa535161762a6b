"""What a class is being shown: which settings, how much of each, and under what names."""

import random
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mvs_engine.engraving.mei import Row, captions_for
from mvs_engine.music import VOICE_NAMES, Score
from mvs_engine.music.editing import cleared
from mvs_engine.theory.analysis import Label
from mvs_engine.words import counted, listed

REVEALED = (0, 3, 1, 2)
"""The order in which voices appear: the outer ones first, as they are taught."""


class Exhibit(NamedTuple):
    name: str
    score: Score
    labels: tuple[Label, ...]
    by_composer: bool


@dataclass
class Showing:
    exhibits: list[Exhibit]
    row: int = 0
    time: int = 0
    voices: int = 4
    chord_by_chord: bool = False
    alone: bool = False
    labelled: bool = True
    ballot: list[Exhibit] = field(default_factory=list)
    """In a blind comparison, the settings in their shuffled order."""
    votes: list[int] = field(default_factory=list)
    unmasked: bool = False

    @property
    def on_offer(self) -> list[Exhibit]:
        return self.ballot or self.exhibits

    @property
    def numbers(self) -> list[int]:
        """Of the rows that are on show."""
        return [self.row] if self.alone else list(range(len(self.on_offer)))

    def _onsets(self) -> list[int]:
        score = self.on_offer[self.row].score
        return sorted({note.onset for voice in score.voices for note in voice}) or [score.bars[0].start]

    @property
    def chord(self) -> tuple[int, int]:
        onsets = [*self._onsets(), self.on_offer[self.row].score.bars[-1].end]
        start = max((time for time in onsets[:-1] if time <= self.time), default=onsets[0])
        return start, onsets[onsets.index(start) + 1]

    def step(self, chords: int) -> None:
        onsets = self._onsets()
        self.time = onsets[min(max(onsets.index(self.chord[0]) + chords, 0), len(onsets) - 1)]

    def score(self, number: int) -> Score:
        """As far as it has been revealed."""
        score = self.on_offer[number].score
        until = self.chord[1] if self.chord_by_chord else score.bars[-1].end
        lower = (
            cleared(notes, until, score.bars[-1].end) if voice in REVEALED[: self.voices] else ()
            for voice, notes in list(enumerate(score.voices))[1:]
        )
        return replace(score, voices=(score.melody, *lower))

    def rows(self, dialect: str) -> list[Row]:
        rows = []
        for number in self.numbers:
            exhibit, hidden = self.on_offer[number], self.chord_by_chord or self.voices < 4
            labels = exhibit.labels if self.labelled and self.voices == 4 else ()
            below, above = (
                [caption for caption in captions if not self.chord_by_chord or caption[0] < self.chord[1]]
                for captions in captions_for(exhibit.score, labels, dialect)
            )
            rows.append(
                Row(self.score(number), below=below, above=above, unfinished=hidden or not all(exhibit.score.voices))
            )
        return rows

    def heading(self, number: int) -> str:
        if not self.ballot:
            return self.exhibits[number].name
        name = f": {self.ballot[number].name}" * self.unmasked
        return f"Setting {number + 1}{name} – {counted(Counter(self.votes)[number], 'vote')}"

    def start_or_end_ballot(self) -> None:
        """The composer against one model, if the tune came with a setting; otherwise the models against each other."""
        current, complete = self.on_offer[self.row], [one for one in self.exhibits if all(one.score.voices)]
        composer = [one for one in complete if one.by_composer]
        models = sorted((one for one in complete if not one.by_composer), key=lambda one: one is not current)
        entrants = composer + models[:1] if composer else models
        self.ballot = random.sample(entrants, len(entrants)) if len(entrants) > 1 and not self.ballot else []
        self.row, self.votes, self.unmasked, self.alone = 0, [], False, False

    def vote(self, number: int) -> None:
        self.votes += [number] * (number < len(self.ballot) and not self.unmasked)

    @property
    def state(self) -> str:
        if self.ballot and not self.unmasked:
            question = "Which is the composer's?" if any(one.by_composer for one in self.ballot) else "Which is best?"
            keys = listed([str(number + 1) for number in range(len(self.ballot))], "or")
            return f"{question} Press {keys} for each vote, then Enter."
        voices = listed([VOICE_NAMES[voice] for voice in sorted(REVEALED[: self.voices])]).capitalize()
        return ". ".join([voices] * (self.voices < 4) + ["One chord at a time"] * self.chord_by_chord)
