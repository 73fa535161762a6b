"""Ask the corpus: how the style harmonises the selected melody notes."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QWidget

from mvs_engine.corpus import load_corpus
from mvs_engine.teaching.lookup import Answer, Instance, ask_corpus
from mvs_engine.words import times
from mvs_studio.panels.widgets import down, entry, having, label, table
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.strip import Strip
from mvs_studio.score.view import ScoreView
from mvs_studio.sound.player import Player
from mvs_studio.state.jobs import Job

INVITATION = "Drag across a few melody notes, such as the last three of a phrase, or use Shift with the arrow keys."


class LookupPanel(QWidget):
    def __init__(self, view: ScoreView, player: Player, engraver: Engraver) -> None:
        super().__init__()
        self._view, self._player, self.studio = view, player, view.studio
        self.answer: Answer | None = None
        self._asked: object = None
        self.about = label(INVITATION, wrap=True)
        self.table = table("Progressions", ("Progression", "Times", "Share"), 0)
        self.passages = having(QListWidget(), accessibleName="Passages", uniformItemSizes=True)
        self.strip = Strip(self.studio.jobs, engraver, "The passage, engraved")
        layout = down(self.about, self.table, self.strip, self.passages)
        layout.setStretch(1, 3)
        layout.setStretch(3, 2)
        self.setLayout(layout)
        self.table.currentItemChanged.connect(self._list_passages)
        self.passages.currentRowChanged.connect(self._engrave)
        for listing in (self.table, self.passages):
            listing.clicked.connect(self._play)
            listing.activated.connect(self._play)
        self.strip.clicked.connect(self._play)
        self.studio.selected.connect(self._ask)
        view.displayed.connect(self._ask)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _ask(self) -> None:
        selection, document, dialect = self.studio.selection, self.studio.document, self._view.display.dialect
        tune, asked = document.tune, (selection and selection[1:3], document.tune, document.corpus, dialect)
        if not self.isVisible() or asked == self._asked:
            return
        self._asked = asked
        if not selection or not tune:
            self.studio.jobs.cancel(self)
            self._show(None, INVITATION)
            return

        def look(job: Job) -> Answer:
            return ask_corpus(tune, selection.start, selection.end, load_corpus(document.corpus, job.progress), dialect)

        def found(answer: Answer) -> None:
            count = f"has it {times(answer.count)}. Click to hear, in this key." if answer.count else "never has it."
            self._show(answer, f"{answer.question}: {answer.corpus.name} {count}")

        self.studio.jobs.start(self, "explain", look, found, lambda cause: self._show(None, cause))

    def _show(self, answer: Answer | None, words: str) -> None:
        self.answer = None
        self.about.setText(words)
        self.table.clear()
        self.answer, total = answer, answer.count if answer else 0
        for progression in answer.progressions if answer else ():
            count = len(progression.instances)
            self.table.addTopLevelItem(item := entry((progression.name, str(count), f"{count / total:.0%}")))
            item.setToolTip(0, progression.name)
        self.table.setCurrentIndex(self.table.model().index(0, 0))
        self._list_passages()

    @property
    def _instances(self) -> tuple[Instance, ...]:
        row = self.table.currentIndex().row()
        return self.answer.progressions[row].instances if self.answer and row >= 0 else ()

    def _list_passages(self) -> None:
        self.passages.clear()
        self.passages.addItems([f"{instance.title}, bar {instance.bar}" for instance in self._instances])
        self.passages.setCurrentRow(0)

    def _engrave(self, row: int) -> None:
        instances = self._instances
        score, time = self.answer.passage(instances[row]) if self.answer and 0 <= row < len(instances) else (None, -1)
        self.strip.show_score(score)
        self.strip.mark(time)

    def _play(self) -> None:
        if self.answer and (row := self.passages.currentRow()) >= 0:
            self._player.audition(self.answer.passage(self._instances[row])[0])
