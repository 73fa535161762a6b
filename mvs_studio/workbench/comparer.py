"""Models side by side, in a table and a bar chart."""

from functools import partial
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.evaluation.cross_validation import Evaluation, usual_folds
from mvs_engine.models.ensembles import RULES, ensemble
from mvs_engine.models.spec import Model
from mvs_engine.selection.hybrids import hybrid
from mvs_engine.viewpoints.primitives import ATTRIBUTES
from mvs_engine.words import sentence
from mvs_studio import theme
from mvs_studio.panels.chart import Chart
from mvs_studio.panels.widgets import across, button, choice, down, entry, having, label, table
from mvs_studio.state.jobs import Job
from mvs_studio.workbench.draft import Draft

ABOUT = "Cross-entropy with its standard error, on folds by tune. Fewer bits are better."


class Comparer(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft, self.studio = draft, draft.studio
        self.results: dict[Model, Evaluation] = {}
        self._models: list[Model] = []
        self._ticked = {model.title for model in self.studio.document.models} | {self.studio.shelf.built_in["v0"].title}
        self._asked: object = None
        self.kind = choice("Kind of model", {"": "Harmony models", "melody": "Melody models"}, lambda _: self._list())
        self.list = having(QListWidget(), accessibleName="Models to compare")
        self.mix = button(
            "Make a hybrid", self._mix, "Give the highlighted model any better systems of the ticked ones"
        )
        self.ensembles = {
            rule: button(
                rule.capitalize(), partial(self._join, rule), f"Make an ensemble: the {rule} of the ticked models"
            )
            for rule in RULES
        }
        self.forget = button("Forget", self._forget, "Take the highlighted model out of your models")
        self.table = table("Comparison", ["Model", "All", *ATTRIBUTES, "Behind the best"], stretch=0)
        self.chart, self.status = Chart("Bits by model and attribute"), label(ABOUT, wrap=True)
        results = down(self.table, self.chart, self.status, margin=0)
        results.setStretch(0, 2)
        results.setStretch(1, 3)
        layout = across(
            down(
                self.kind,
                self.list,
                across("Ensemble", *self.ensembles.values()),
                across(self.mix, self.forget),
                margin=0,
            ),
            results,
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.list.itemChanged.connect(self._tick)
        self.list.currentRowChanged.connect(self._offer)
        for signal in (self.studio.shelf.changed, draft.changed, self.studio.prepared):
            signal.connect(self._list)

    @property
    def _chosen(self) -> list[Model]:
        return [model for model in self._models if model.title in self._ticked]

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        if not self.isVisible():
            return
        every = {model.title: model for model in (*self.studio.shelf.models.values(), self.draft.model)}
        self._ticked |= {
            model.title
            for model in every.values()
            if model not in self._models and model.title == self.draft.model.title
        }
        self._models = [model for model in every.values() if model.melodic == bool(self.kind.currentData())]
        with QSignalBlocker(self.list):
            self.list.clear()
            for model in self._models:
                state = Qt.CheckState.Checked if model.title in self._ticked else Qt.CheckState.Unchecked
                QListWidgetItem(model.title, self.list).setCheckState(state)
        self._offer(-1)
        self._measure()

    def _offer(self, row: int) -> None:
        self.mix.setEnabled(row >= 0)
        self.forget.setEnabled(row >= 0 and self._models[row] in self.studio.shelf.own.values())

    def _tick(self, item: QListWidgetItem) -> None:
        self._ticked ^= {item.text()}
        self._measure()

    def _measure(self) -> None:
        chosen, source = self._chosen, self.studio.document.corpus
        if self._asked == (chosen, source) and len(self.results) == len(chosen):
            return
        self._asked, self.results = (chosen, source), {}
        self.status.setText(ABOUT)
        self._draw()

        def work(job: Job) -> None:
            folds = usual_folds(load_corpus(source, job.progress))
            for model in chosen:
                job.post(partial(self._add, model, folds.evaluate(model, job.progress)))

        self.studio.jobs.start(self, "research", work, lambda _: None, self._complain)

    def _complain(self, cause: str) -> None:
        self.status.setText(f"⚠ {sentence(cause)}")

    def _add(self, model: Model, evaluation: Evaluation) -> None:
        self.results[model] = evaluation
        self._draw()

    def _draw(self) -> None:
        self.table.clear()
        self.chart.begin()
        parts, width = ("", *ATTRIBUTES), 0.8 / max(len(self.results), 1)
        self.chart.getAxis("bottom").setTicks([list(enumerate(("All", *ATTRIBUTES)))])
        whole = [result for result in self.results.values() if len({task.basic for task in result.surprise}) > 1]
        best = min(whole or self.results.values(), key=lambda result: result.bits_per_chord, default=None)
        for number, (model, result) in enumerate(self.results.items()):
            estimates = [result.estimate(part) for part in parts]
            alike = best and {t.basic for t in best.surprise} == {t.basic for t in result.surprise}
            behind = "best" if result is best else str(result.estimate(against=best)) if alike else ""
            texts = [model.title, *(str(estimate) if estimate.bits else "" for estimate in estimates), behind]
            self.table.addTopLevelItem(entry(texts))
            (bits, errors), places = np.array(estimates).T, np.arange(len(parts)) - 0.4 + width * (number + 0.5)
            brush, name = theme.row_colour(number, self), f"{number + 1}: {escape(model.title)}"
            self.chart.addItem(
                pg.BarGraphItem(x=places, height=bits, width=0.9 * width, brush=brush, pen=pg.mkPen(None), name=name)
            )
            self.chart.addItem(
                pg.ErrorBarItem(x=places, y=bits, height=2 * errors, beam=width / 3, pen=self.palette().text().color())
            )
            for place, top in zip(places[bits > 0], (bits + errors)[bits > 0], strict=True):
                self.chart.addItem(
                    figure := pg.TextItem(str(number + 1), self.palette().text().color(), anchor=(0.5, 1))
                )
                figure.setPos(place, top)
        self.chart.setYRange(0, 1.08 * max((result.bits_per_chord for result in self.results.values()), default=1))

    def _mix(self) -> None:
        model, others, source = self._models[self.list.currentRow()], self._chosen, self.studio.document.corpus

        self.studio.jobs.start(
            "hybrid",
            "research",
            lambda job: hybrid(model, others, usual_folds(load_corpus(source)), job.progress),
            self._keep,
            self._complain,
        )

    def _join(self, rule: str) -> None:
        try:
            self._keep(ensemble(self._chosen, rule))
        except InputError as error:
            self._complain(str(error))

    def _keep(self, mixed: Model) -> None:
        self._ticked.add((mixed := self.studio.shelve(mixed)).title)
        self._list()
        self.status.setText(f"{mixed.title}: {mixed.description}")

    def _forget(self) -> None:
        """It goes into the editor, so that it is not lost by a slip."""
        self.draft.start_from(model := self._models[self.list.currentRow()])
        self.studio.shelf.remove(model)
