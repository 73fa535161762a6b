"""What the inspector's pages have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mvs_engine.explanation.explainer import Alternative, Explainer, Explanation
from mvs_engine.models.spec import Task
from mvs_engine.music.score import voice_words
from mvs_engine.theory.numerals import spoken_name
from mvs_studio.inspector.explaining import Explaining
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.view import ScoreView
from mvs_studio.sound.player import Player
from mvs_studio.state.document import Take

T = TypeVar("T")
ATTRIBUTE_WORDS = {
    "Duration": "length",
    "Cont": "held or struck",
    "Pitch": "notes",
    "Harmony": "root and kind",
    "Cadence": "end of the phrase",
}


class Subject(NamedTuple):
    row: int
    take: Take
    explanation: Explanation


@dataclass(frozen=True)
class Bench:
    """The parts of the window that the pages work with."""

    view: ScoreView
    player: Player
    engraver: Engraver
    explaining: Explaining

    def name(self, alternative: Alternative) -> str:
        if len(alternative.pitches) == 1:
            return str(alternative.pitches[0])
        return spoken_name(alternative.label, self.view.display.dialect) if alternative.label else "clash"


class Page(QWidget):
    """It fills itself only when it is on show."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.jobs = bench, bench.view.studio.jobs
        self.subject: Subject | None = None
        self._filled: Subject | None = None

    def set_subject(self, subject: Subject) -> None:
        self.subject = subject
        self.jobs.cancel(self)
        if self.isVisible():
            self.showEvent(QShowEvent())

    def showEvent(self, event: QShowEvent) -> None:
        if self.subject and self.subject is not self._filled:
            self._filled = self.subject
            self.fill(self.subject)

    def fill(self, subject: Subject) -> None:
        raise NotImplementedError

    def ask(
        self,
        question: Callable[[Explainer], T],
        answered: Callable[[T], object],
        refused: Callable[[str], object] | None = None,
    ) -> None:
        if self.subject:
            self.bench.explaining.ask(self, self.subject.take, question, answered, refused)

    def play_in_context(self, alternative: Alternative) -> None:
        if self.subject:
            chord = self.subject.explanation.chord
            self.bench.explaining.ask(
                "audition",
                self.subject.take,
                lambda explainer: (
                    explainer.with_chord(chord, alternative.pitches, alternative.holds),
                    (
                        explainer.span(max(chord - 2, 0))[0],
                        explainer.span(min(chord + 1, len(explainer.profile.ticks) - 1))[1],
                    ),
                ),
                lambda found: self.bench.player.audition(*found),
            )


def task_words(task: Task) -> str:
    return f"{voice_words(task.predicted).capitalize()}: {ATTRIBUTE_WORDS[task.attribute]}"


def notes_text(alternative: Alternative) -> str:
    """From the bass up."""
    return " ".join(map(str, reversed(alternative.pitches)))
