"""Which of my styles does this tune sound like?"""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mvs_engine.arrays import Floats, Ints
from mvs_engine.corpus import load_corpus
from mvs_engine.corpus.loading import style_name
from mvs_engine.evaluation.classification import Classifier
from mvs_engine.words import sentence
from mvs_studio import theme
from mvs_studio.panels.widgets import across, bold, button, choice, down, entry, label, offer, table
from mvs_studio.state.jobs import Job
from mvs_studio.state.studio import Studio

T = TypeVar("T")
ABOUT = "The model is learnt from each style in the Styles panel. A tune sounds like the one that it surprises least."


class ClassifierPage(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self.model = choice("Melody model", {}, lambda _: None)
        self.ask = button("Which style is this tune?", self._classify)
        self.test = button("Test on the styles' own tunes", self._confuse, "See how often each is mistaken for another")
        self.verdict, self.accuracy, self.status = label(wrap=True), label(wrap=True), label(ABOUT, wrap=True)
        self.verdict.setFont(bold(self))
        self.bits = table("Surprise by style", ["Style", "Bits a note"], stretch=0)
        self.matrix = table("Confusion matrix", ["Tunes from"], stretch=0)
        results = across(down(self.verdict, self.bits, margin=0), down(self.accuracy, self.matrix, margin=0))
        self.setLayout(whole := down(across(self.model, self.ask, self.test, None), results, self.status))
        whole.setStretch(1, 1)
        for signal in (studio.shelf.changed, studio.changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        # A model with weights of its own would have to be trained again for each style, like its design.
        models = {n: m.title for n, m in self.studio.shelf.models.items() if m.melodic and not m.trained}
        offer(self.model, models, self.model.currentData())
        self.ask.setEnabled(self.studio.document.tune is not None)

    def _start(self, question: Callable[[Classifier, Job], T], show: Callable[[list[str], T], None]) -> None:
        model = self.studio.shelf.models[self.model.currentData()]
        sources = list(dict.fromkeys([*self.studio.styles.sources, *self.studio.document.corpus]))
        if len(sources) < 2:
            self.status.setText("⚠ There is only one style. Add a folder, or get the Hymnal, in the Styles panel.")
            return
        self.status.setText(ABOUT)
        self.studio.jobs.start(
            self,
            "research",
            lambda job: question(Classifier(model, [load_corpus(source, job.progress) for source in sources]), job),
            lambda answer: show(list(map(style_name, sources)), answer),
            lambda cause: self.status.setText(f"⚠ {sentence(cause)}"),
        )

    def _classify(self) -> None:
        if not (tune := self.studio.document.tune):
            return

        def show(names: list[str], bits: Floats) -> None:
            self.verdict.setText(f"{tune.title} sounds most like {names[bits.argmin()]}.")
            self.bits.clear()
            self.bits.addTopLevelItems([entry([names[place], f"{bits[place]:.3f}"]) for place in bits.argsort()])

        self._start(lambda classifier, job: classifier.bits(tune, job.progress), show)

    def _confuse(self) -> None:
        def show(names: list[str], counts: Ints) -> None:
            self.accuracy.setText(f"{counts.trace()} of {counts.sum()} tunes are placed in their own style.")
            self.matrix.clear()
            self.matrix.setColumnCount(1 + len(names))
            self.matrix.setHeaderLabels(["Tunes from", *(f"Sound like {name}" for name in names)])
            for own, (name, row) in enumerate(zip(names, counts, strict=True), 1):
                self.matrix.addTopLevelItem(item := entry([name, *map(str, row)]))
                item.setFont(own, bold(self))
                for column, share in enumerate(row / row.sum(), 1):
                    item.setBackground(column, theme.faded(theme.SELECTION, 0.5 * share))

        self._start(lambda classifier, job: classifier.confusion(job.progress), show)
