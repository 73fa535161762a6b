"""Training networks, and watching them learn."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.evaluation.grid_search import Training, Trial, train
from mvs_engine.models.ensembles import redesigned
from mvs_engine.models.spec import Model
from mvs_engine.networks.design import MEMORIES
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.words import sentence
from mvs_studio import theme
from mvs_studio.panels.chart import Chart
from mvs_studio.panels.widgets import across, bold, button, choice, down, entry, having, label, offer, table
from mvs_studio.state.jobs import Job
from mvs_studio.state.studio import Studio

NUMBERS = {
    "hidden": ("Hidden units", "The size of the hidden layer"),
    "context": ("Context", "How many notes before are inputs. A recurrent network remembers more."),
    "embedding": ("Embedding", "The size of a layer between the inputs and the hidden one, or 0 for none"),
    "rate": ("Learning rate", "How far each step goes"),
    "decay": ("Weight decay", "How strongly weights are drawn towards zero"),
    "dropout": ("Dropout", "The share of hidden units that is left out of each step"),
    "patience": ("Patience", "Stop after so many epochs that do no better on the tunes held back"),
}
VIEWPOINTS = {"inputs": "What the network is told", "outputs": "What it predicts"}
ABOUT = (
    "Give several numbers, as in “25 50 100”, to try each. Solid lines are the tunes held back; dotted, those learnt."
)


class Trainer(QWidget):
    saving = Signal(object)
    using = Signal(object)

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio, self.jobs = studio, studio.jobs
        self.trained: Model | None = None
        self._shown: dict[str, str] = {}
        self.design = choice("Model", {}, lambda _: self._show_design(), "The model whose networks are to be trained")
        self.units = choice("Kind of unit", {}, lambda _: None)
        memories = dict(zip(MEMORIES, ("the corpus", "the corpus, then the piece", "the piece alone"), strict=True))
        self.memory = choice("Learns from", memories, lambda _: None, "In the thesis's words: LTM, LTM+ or STM")
        tips = {name: (name.capitalize(), f"{tip}: viewpoints with commas between") for name, tip in VIEWPOINTS.items()}
        self.texts = {
            name: having(QLineEdit(), accessibleName=title, toolTip=tip)
            for name, (title, tip) in (tips | NUMBERS).items()
        }
        self.every_fold = having(
            QCheckBox("Also without each fold"),
            toolTip="<p>Train ten more times, so that the model can be used on the style's own tunes anywhere",
        )
        self.form, rows = QWidget(), QFormLayout()
        for widget in (self.design, self.units, self.memory, *self.texts.values()):
            rows.addRow(widget.accessibleName(), widget)
        rows.addRow(self.every_fold)
        rows.setContentsMargins(0, 0, 0, 0)
        self.form.setLayout(rows)
        self.start, self.cancel = button("Train", self._train), button("Cancel", lambda: self.jobs.cancel(self))
        self.save = button("Save…", lambda: self.saving.emit(self.trained))
        self.use = button("Use on the tune", lambda: self.using.emit(self.trained))
        self.chart, self.status = Chart("Learning curves", along="epoch"), label(ABOUT, wrap=True)
        self.table = table("Trials", ["Network", "Bits held back", "Best epoch", "Epochs"], stretch=0)
        watching = down(self.chart, self.table, across(self.status, self.save, self.use), margin=0)
        watching.setStretch(0, 2)
        watching.setStretch(1, 1)
        self.status.setSizePolicy(self.chart.sizePolicy().horizontalPolicy(), self.status.sizePolicy().verticalPolicy())
        layout = across(down(self.form, across(self.start, self.cancel), None, margin=0), watching)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.jobs.changed.connect(self._refresh)
        studio.shelf.changed.connect(self._list)
        self._list()
        self._refresh()

    @property
    def _model(self) -> Model:
        return self.studio.shelf.models[self.design.currentData()]

    def _list(self) -> None:
        models, current = self.studio.shelf.models, self.design.currentData()
        offer(self.design, {name: m.title for name, m in models.items() if m.networks}, current or "rtdrbm")
        if self.design.currentData() != current:
            self._show_design()

    def _show_design(self) -> None:
        networks = self._model.networks
        offer(self.units, {units: units for units in networks[0].traits.units}, networks[0].units)
        self.memory.setCurrentIndex(self.memory.findData(networks[0].memory))
        self.design.setToolTip(f"<p>{escape(self._model.description)}")
        for name, text in self.texts.items():
            value = getattr(networks[0], name)
            text.setText(", ".join(map(str, value)) if name in VIEWPOINTS else f"{value:g}")
            text.setCursorPosition(0)
            text.setEnabled(name not in VIEWPOINTS or len(self._model.stages) == 1)
        self._shown = self._values()

    def _values(self) -> dict[str, str]:
        texts = {name: text.text() for name, text in self.texts.items()}
        return texts | {"units": self.units.currentData(), "memory": self.memory.currentData()}

    def _request(self) -> tuple[Model, dict[str, list[Any]]]:
        """What the user left alone stays as each network has it."""
        changes, grid = dict[str, Any](), {}
        for name, text in self._values().items() - self._shown.items():
            if name in NUMBERS:
                kind = float if name in ("rate", "decay", "dropout") else int
                try:
                    grid[name] = list(dict.fromkeys(map(kind, text.replace(", ", " ").split())))
                except ValueError:
                    example = "0.01 0.03" if kind is float else "2 4"
                    raise InputError(f"{NUMBERS[name][0]} must be numbers such as {example}") from None
            else:
                changes[name] = tuple(map(Viewpoint.parse, text.split(","))) if name in VIEWPOINTS else text
        return redesigned(self._model, **changes), dict(sorted(grid.items()))

    def _train(self) -> None:
        try:
            model, grid = self._request()
            source = self.studio.document.corpus
            every_fold = self.every_fold.isChecked()
        except InputError as error:
            self._complain(str(error))
            return

        def work(job: Job) -> Training:
            corpus = load_corpus(source, job.progress)
            result = train(model, corpus, grid, every_fold, job.progress, lambda t: job.post(lambda: self._watch(t)))
            title = f"{model.title.partition(', trained on')[0]}, trained on {corpus.name}"
            return replace(result, model=replace(result.model, title=title))

        self._watch(())
        self.status.setText("Training…")
        self.jobs.start(self, "selection", work, self._finish, self._complain)
        self._refresh()

    def _refresh(self) -> None:
        busy = self in self.jobs.running
        for widget, enabled in ((self.form, not busy), (self.start, not busy), (self.cancel, busy)):
            widget.setEnabled(enabled)
        for widget in (self.save, self.use):
            widget.setEnabled(self.trained is not None and not busy)
        if not busy and self.status.text() == "Training…":
            self.status.setText("Cancelled.")

    def _complain(self, cause: str) -> None:
        self.status.setText(f"⚠ {sentence(cause)}")

    def _finish(self, result: Training) -> None:
        self.trained = self.studio.shelve(result.model)
        self._watch(result.trials)
        self.status.setText(f"“{self.trained.title}” is now in your models.")

    def _watch(self, trials: Sequence[Trial]) -> None:
        self.table.clear()
        self.chart.begin()
        for number, trial in enumerate(trials):
            best, curve = trial.best, list(trial.curve)
            figures = [f"{best.held_back:.3f}", str(best.number), str(len(curve))] if best else []
            self.table.addTopLevelItem(item := entry([f"{number + 1}: {trial.name}", *figures]))
            if trial.chosen:
                item.setText(0, f"{item.text(0)} (kept)")
                item.setFont(0, bold(self))
            if best:
                colour, (epochs, learnt, held) = theme.row_colour(number, self), np.array(curve).T
                self.chart.plot(epochs, held, pen=pg.mkPen(colour, width=2), antialias=True)
                self.chart.plot(epochs, learnt, pen=pg.mkPen(colour, style=Qt.PenStyle.DotLine), antialias=True)
                self.chart.plot([best.number], [best.held_back], symbol="o", symbolBrush=colour, symbolPen=None)
                self.chart.addItem(name := pg.TextItem(str(number + 1), colour, anchor=(0.5, 1)))
                name.setPos(epochs[-1], held[-1])
