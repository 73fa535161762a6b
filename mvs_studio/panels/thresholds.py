"""The thesis's threshold for each stage and attribute, and what each would cost in real chords."""

from dataclasses import replace
from functools import partial
from math import log10

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSlider, QSpinBox, QWidget

from mvs_engine.corpus import load_corpus
from mvs_engine.evaluation.calibration import calibrate, forbidden_shares
from mvs_engine.evaluation.cross_validation import Evaluation, usual_folds
from mvs_engine.models.spec import Model, Task
from mvs_studio import theme
from mvs_studio.panels.chart import Chart
from mvs_studio.panels.widgets import across, button, choice, down, having, label, offer
from mvs_studio.state import edits
from mvs_studio.state.jobs import Job
from mvs_studio.state.studio import Studio

# A slider spans these powers of ten; its first step is no threshold at all.
DECADES, STEPS = 6, 240
MOST_TASKS = 13


def _share(position: int) -> float:
    return float(f"{10 ** (DECADES * (position / STEPS - 1)):.2g}") if position else 0.0


class ThresholdPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio, self._drags = studio, 0
        self._evaluations: dict[tuple[Model, tuple[str, ...]], Evaluation] = {}
        self._plotted: object = None
        self.models = choice("Model", {}, lambda _: self._refresh())
        self.seed = having(QSpinBox(), maximum=10**9, keyboardTracking=False)
        self.seed.setAccessibleName("Seed")
        self.seed.valueChanged.connect(
            lambda seed: studio.edit("Change the seed", partial(edits.with_settings, seed=seed))
        )
        self.sliders: list[tuple[QLabel, QSlider, QLabel]] = []
        grid = QWidget()
        layout = QGridLayout(grid)
        layout.setContentsMargins(0, 0, 0, 0)
        for number in range(MOST_TASKS):
            self.sliders.append(
                row := (
                    QLabel(),
                    having(QSlider(Qt.Orientation.Horizontal), maximum=STEPS, pageStep=10, accessibleName="Threshold"),
                    label(),
                )
            )
            row[1].valueChanged.connect(partial(self._moved, number))
            row[1].sliderPressed.connect(self._new_drag)
            row[2].setFixedWidth(self.fontMetrics().horizontalAdvance("1.2e-05 · 1000 left "))
            for column, widget in enumerate(row):
                layout.addWidget(widget, number, column)
        self.curve = Chart("Share of real chords forbidden", "% of real choices cut", "threshold")
        self._marks: list[pg.ScatterPlotItem] = []
        self.curve.getAxis("bottom").setTicks([[(power, f"{10.0**power:g}") for power in range(-DECADES, 1, 2)]])
        self.curve.setRange(xRange=(-DECADES, 0), yRange=(0, 60))
        self.calibrate = button(
            "Calibrate",
            self._calibrate,
            "Switch to sampling, with thresholds at which it is as surprising as the corpus (thesis §9.3).",
        )
        reset = button("Reset", lambda: studio.edit("Reset thresholds", partial(edits.with_settings, adventure=0.5)))
        about = label(
            "A choice is cut if it is less likely than this share of the likeliest. "
            "“Left” counts those that survive at the selected chord. "
            "A, T and B are the voices, and Cont is whether a note is held or struck.",
            True,
        )
        self.setLayout(
            down(
                across(self.models, None, "Seed", self.seed),
                about,
                grid,
                self.curve,
                across(self.calibrate, reset, None),
            )
        )
        studio.changed.connect(self._refresh)
        studio.selected.connect(self._follow)

    @property
    def model(self) -> Model | None:
        return next((model for model in self.studio.document.models if model.name == self.models.currentData()), None)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _new_drag(self) -> None:
        self._drags += 1

    def _moved(self, number: int, position: int) -> None:
        if model := self.model:
            change = partial(edits.with_thresholds, model=model, shares={model.tasks[number]: _share(position)})
            self.studio.edit("Move a threshold", change, (model.name, number, self._drags))

    def _follow(self) -> None:
        self._refresh()
        if self.studio.selection and self.studio.take:
            self.models.setCurrentIndex(max(self.models.findData(self.studio.take.model.name), 0))
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        document = self.studio.document
        offer(self.models, {model.name: model.title for model in document.models}, self.models.currentData() or "")
        with QSignalBlocker(self.seed):
            self.seed.setValue(document.settings.seed)
        model = self.model
        shares = document.settings_for(model).thresholds_for(model) if model else {}
        for number, (name, slider, value) in enumerate(self.sliders):
            for widget in (name, slider, value):
                widget.setVisible(number < len(shares))
            if number < len(shares):
                task, share = list(shares.items())[number]
                name.setText(f"{theme.sign(number, self)} {task}")
                slider.setAccessibleName(f"{task} threshold")
                if _share(slider.value()) != share:
                    with QSignalBlocker(slider):
                        slider.setValue(round(STEPS * (1 + log10(share) / DECADES)) if share else 0)
                value.setText(f"{share:.2g}{self._left(number)}")
        if model:
            self._draw(model, shares)

    def _left(self, task: int) -> str:
        take = next((take for take in self.studio.document.versions if take.model == self.model), None)
        if not (self.studio.selection and take and take.outcome and (profile := take.outcome.profile)):
            return ""
        count = profile.survivors[
            task, max(int(np.searchsorted(profile.ticks, self.studio.selection.start, "right")) - 1, 0)
        ]
        return f" · {count} left" if count else ""

    def _draw(self, model: Model, shares: dict[Task, float]) -> None:
        key = model, self.studio.document.corpus
        evaluation, palette = self._evaluations.get(key), self.palette()
        self.calibrate.setEnabled(evaluation is not None)
        # Making a plot's items takes far longer than moving them.
        if (state := (key, evaluation is None, palette.base().color().name())) != self._plotted:
            self._plotted = state
            if not evaluation:
                self._evaluate(*key)
            self._restart_plot(evaluation)
        for mark, (task, share) in zip(self._marks, shares.items(), strict=False):
            here = np.array([max(share, 10.0**-DECADES)])
            if evaluation and mark.data["x"].tolist() != np.log10(here).tolist():
                mark.setData(np.log10(here), 100 * forbidden_shares(evaluation, task, here))

    def _restart_plot(self, evaluation: Evaluation | None) -> None:
        self.curve.begin()
        self._marks, powers = [], np.linspace(-DECADES, 0, 60)
        if not evaluation:
            return
        for number, task in enumerate(evaluation.shares):
            colour, cut = theme.row_colour(number, self), forbidden_shares(evaluation, task, 10**powers)
            self.curve.addItem(pg.PlotCurveItem(powers, 100 * cut, pen=colour, antialias=True))
            self._marks.append(pg.ScatterPlotItem(symbol=theme.SYMBOLS[number % 6][0], brush=colour, pen=None, size=9))
            self.curve.addItem(self._marks[-1])

    def _evaluate(self, model: Model, source: tuple[str, ...]) -> None:
        def work(job: Job) -> Evaluation:
            return usual_folds(load_corpus(source, job.progress)).evaluate(model, job.progress)

        def done(evaluation: Evaluation) -> None:
            self._evaluations[model, source] = evaluation
            self._refresh()

        if (model, source) not in self.studio.jobs.running:
            self.studio.jobs.start((model, source), "research", work, done)

    def _calibrate(self) -> None:
        model, source = self.model, self.studio.document.corpus
        if not model:
            return

        def done(shares: dict[Task, float]) -> None:
            sampling = replace(self.studio.document.settings, method="sample")
            self.studio.edit(
                "Calibrate", lambda document: edits.with_thresholds(replace(document, settings=sampling), model, shares)
            )
            self.studio.said.emit(f"{model.title} now samples, with thresholds calibrated to the corpus.", False)

        evaluation = self._evaluations[model, source]
        self.studio.jobs.start(
            "calibrate", "research", lambda job: calibrate(model, load_corpus(source), evaluation, job.progress), done
        )
