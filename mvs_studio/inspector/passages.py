"""The places in the corpus behind the counts."""

from PySide6.QtWidgets import QComboBox, QListWidget

from mvs_engine.explanation.decisions import LEARNT, Decision
from mvs_engine.explanation.passages import Passage, Precedents, precedents
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.words import counted, times
from mvs_studio.inspector.page import Bench, Page, Subject
from mvs_studio.panels.widgets import choice, down, label, offer
from mvs_studio.score.strip import Strip


class PassagesPage(Page):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._sources: list[tuple[Decision, Viewpoint]] = []
        self._features: set[Viewpoint] = set()
        self.passages: tuple[Passage, ...] = ()
        self.viewpoint = choice("Viewpoint", {}, lambda _: self._look(), "The viewpoint whose counts to look behind")
        self.viewpoint.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.about, self.list = label(wrap=True), QListWidget()
        self.list.setAccessibleName("Passages")
        self.strip = Strip(self.jobs, bench.engraver, "The passage, engraved")
        self.setLayout(down(self.viewpoint, self.about, self.strip, self.list, margin=2))
        self.list.currentRowChanged.connect(self._engrave)
        for signal in (self.list.itemClicked, self.list.itemActivated, self.strip.clicked):
            signal.connect(self._play)

    def fill(self, subject: Subject) -> None:
        said = [
            (d, v, bits)
            for d in subject.explanation.decisions
            for v, bits in d.evidence().items()
            if isinstance(v, Viewpoint)
        ]
        self._features = {o.viewpoint for d in subject.explanation.decisions for o in d.opinions if o.memory == LEARNT}
        said.sort(key=lambda one: (one[0].task.attribute != "Pitch", -one[2]))
        self._sources = [(decision, viewpoint) for decision, viewpoint, _ in said]
        offer(self.viewpoint, {str(number): f"{d.task}: {v.words}" for number, (d, v) in enumerate(self._sources)}, "0")
        self._look()

    def _look(self) -> None:
        self.list.clear()
        self.about.setText("" if self._sources else "No counts were needed here.")
        if self._sources:
            decision, viewpoint = self._sources[self.viewpoint.currentIndex()]
            self.ask(lambda explainer: precedents(explainer.reading, decision, viewpoint), self._show)

    def _show(self, found: Precedents) -> None:
        self.passages = found.passages
        context = (
            f"after the same {counted(found.order, 'chord').removeprefix('1 ')}"
            if found.order
            else "though never after the same chord"
        )
        if found.viewpoint.contexts:
            context = (
                f"in context {found.order} of its {len(found.viewpoint.contexts)}"
                if found.order
                else "though never in the same context"
            )
        context = f", {context}" * (found.viewpoint not in self._features)
        told = f"Seen this way, the corpus does this {times(found.count)}{context}. Click to hear, in this key."
        self.about.setText(told if found.count else "Seen this way, the corpus never does this.")
        self.list.addItems([f"{passage.title}, bar {passage.bar}" for passage in found.passages])
        self.list.setCurrentRow(0)

    def _engrave(self, row: int) -> None:
        self.strip.show_score(self.passages[row].score if row >= 0 else None)
        self.strip.mark(self.passages[row].time if row >= 0 else -1)

    def _play(self) -> None:
        if (row := self.list.currentRow()) >= 0:
            self.bench.player.audition(self.passages[row].score)
