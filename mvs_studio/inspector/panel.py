"""Why this chord?"""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from mvs_engine.explanation.explainer import Alternative, Explainer, Explanation
from mvs_engine.explanation.sentences import percent
from mvs_studio.inspector.alternatives import AlternativesPage
from mvs_studio.inspector.earlier import EarlierPage
from mvs_studio.inspector.explaining import REMEMBERED
from mvs_studio.inspector.page import Bench, Subject
from mvs_studio.inspector.passages import PassagesPage
from mvs_studio.inspector.viewpoints import ViewpointsPage
from mvs_studio.inspector.why_not import WhyNotPage
from mvs_studio.panels.widgets import bold, down, label
from mvs_studio.state.document import Take

IDLE_MS = 250


class Inspector(QWidget):
    explained = Signal()

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.studio = bench, bench.view.studio
        self.subject: Subject | None = None
        self._asked: object = None
        self.heading, self.sentences = label(wrap=True), label(wrap=True)
        self.heading.setFont(bold(self))
        self.alternatives, self.viewpoints = AlternativesPage(bench), ViewpointsPage(bench)
        self.why_not, self.passages = WhyNotPage(bench), PassagesPage(bench)
        self.earlier = EarlierPage(bench)
        self._pages = {
            "Alternatives": self.alternatives,
            "Viewpoints": self.viewpoints,
            "Why not?": self.why_not,
            "Passages": self.passages,
            "Earlier": self.earlier,
        }
        self.tabs = QTabWidget(documentMode=True, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideRight)
        for title, page in self._pages.items():
            self.tabs.addTab(page, title)
        layout = down(self.heading, self.sentences, self.tabs)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.alternatives.questioned.connect(self._question)
        for signal in (self.studio.selected, self.studio.changed, bench.view.engraved):
            signal.connect(self._refresh)
        self._idle = QTimer(self, singleShot=True, interval=IDLE_MS)
        self._idle.timeout.connect(self._prepare)
        self.studio.jobs.changed.connect(self._idle.start)
        self._prepared: tuple[Take, ...] = ()

    def _prepare(self) -> None:
        """Read the rows while nothing else is going on, so that the first click on each is as quick as the rest."""
        if not self.studio.jobs.running and self._prepared != (rows := self.studio.document.rows[:REMEMBERED]):
            self._prepared = rows
            for row, take in enumerate(rows):
                self.bench.explaining.ask(
                    (self, row), take, lambda explainer: explainer.explain(0), lambda _: None, lambda _: None
                )

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _question(self, other: Alternative) -> None:
        self.tabs.setCurrentWidget(self.why_not)
        self.why_not.consider(other)

    def _refresh(self) -> None:
        selection, take = self.studio.selection, self.studio.take
        asked = (
            selection and (selection.row, selection.start),
            take,
            take and take.outcome is None,
            self.bench.view.display.dialect,
        )
        if not self.isVisible() or asked == self._asked:
            return
        self._asked = asked
        if not selection or not take:
            self._say("Click a chord, or step to one with the arrow keys.")
            return

        def question(explainer: Explainer) -> tuple[Explanation, str]:
            return explainer.explain(explainer.chord_at(selection.start)), explainer.note_on_corpus

        if not self.bench.explaining.ask(
            self, take, question, lambda answer: self._show(selection.row, take, *answer), self._say
        ):
            self._say(
                "Harmonise the tune, and its chords can be explained." if take.outcome else take.failure or "Working…"
            )

    def _say(self, text: str) -> None:
        self.studio.jobs.cancel(self)
        self.subject = None
        self.heading.setText("")
        self.sentences.setText(text)
        self.tabs.hide()

    def _show(self, row: int, take: Take, explanation: Explanation, note: str) -> None:
        self.subject, profile = Subject(row, take, explanation), take.profile
        if profile:
            surprise, entropy = (bits[:, explanation.chord].sum() for bits in (profile.surprise, profile.entropy))
            place = f"{take.score.where(explanation.start)}, {self.studio.document.name_of(take)}"
            numbers = f"{percent(explanation.chosen.probability)}: surprise {surprise:.2f} bits, entropy {entropy:.2f}"
            self.heading.setText(f"{self.bench.name(explanation.chosen)} at {place}\n{numbers}")
        self.sentences.setText(" ".join([*explanation.sentences, note]).strip())
        self.tabs.setTabVisible(self.tabs.indexOf(self.passages), bool(take.model.viewpoints))
        self.tabs.setTabVisible(self.tabs.indexOf(self.earlier), bool(take.model.networks))
        for page in self._pages.values():
            page.set_subject(self.subject)
        self.tabs.show()
        self.explained.emit()
