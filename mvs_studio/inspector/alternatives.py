"""The ranked alternatives."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidgetItem

from mvs_engine.explanation.explainer import Alternative
from mvs_engine.explanation.sentences import percent
from mvs_engine.music import CROTCHET, Bar, Note, Score
from mvs_studio.inspector.page import Bench, Page, Subject, notes_text
from mvs_studio.panels.widgets import across, bold, button, down, paragraphs
from mvs_studio.score.strip import Strip

LENGTH = 2 * CROTCHET


class AlternativesPage(Page):
    questioned = Signal(object)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.strip = Strip(self.jobs, bench.engraver, "Alternatives, engraved")
        self.list = paragraphs("Alternatives")
        self.why_not = button("Why not this?", lambda: self.questioned.emit(self.current))
        self.setLayout(
            down(self.strip, self.list, across("Click one to hear it in place.", None, self.why_not), margin=2)
        )
        self.list.currentRowChanged.connect(self._mark)
        self.list.itemClicked.connect(self._play)
        self.list.itemActivated.connect(self._play)
        self.strip.clicked.connect(self._pick)

    @property
    def current(self) -> Alternative | None:
        return (
            self.subject.explanation.alternatives[row]
            if self.subject and (row := self.list.currentRow()) >= 0
            else None
        )

    def fill(self, subject: Subject) -> None:
        alternatives, score, time = subject.explanation.alternatives, subject.take.score, subject.explanation.start
        self.list.clear()
        for alternative in alternatives:
            name = "✓ " * alternative.chosen + self.bench.name(alternative)
            notes = notes_text(alternative) if len(alternative.pitches) > 1 else ""
            line = f"{name}   {percent(alternative.probability)}   {notes}"
            item = QListWidgetItem("\n".join(filter(None, [line, alternative.verdict])), self.list)
            if alternative.chosen:
                item.setFont(bold(self))
                self.list.setCurrentItem(item)
        onsets = range(0, LENGTH * len(alternatives), LENGTH)
        voices = tuple(
            tuple(
                Note(onset, LENGTH, a.pitches[voice])
                for onset, a in zip(onsets, alternatives, strict=True)
                if voice < len(a.pitches)
            )
            for voice in range(4)
        )
        bars = tuple(Bar(onset, onset + LENGTH, None, score.bar_at(time).signature) for onset in onsets)
        captions = [
            (onset, f"{self.bench.name(a)}\n{percent(a.probability).replace('under ', '<')}")
            for onset, a in zip(onsets, alternatives, strict=True)
        ]
        self.strip.show_score(Score("", voices, bars, score.keys, ()), captions, bare=True)

    def _mark(self, row: int) -> None:
        self.strip.mark(row * LENGTH)
        self.why_not.setEnabled(self.current is not None and not self.current.chosen)

    def _pick(self, onset: int) -> None:
        self.list.setCurrentRow(min(onset // LENGTH, self.list.count() - 1))
        self._play()

    def _play(self) -> None:
        if alternative := self.current:
            self.play_in_context(alternative)
