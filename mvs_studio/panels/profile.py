"""Surprise and entropy, plotted under the notes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QWidget

from mvs_engine.arrays import Floats, Ints
from mvs_engine.explanation.explainer import Explainer
from mvs_engine.models.scoring import Profile
from mvs_studio import theme
from mvs_studio.inspector.explaining import Explaining
from mvs_studio.panels.widgets import across, choice, down, having, offer
from mvs_studio.score.view import ScoreView
from mvs_studio.state.document import Selection, Take

SPLITS = {
    "": "each version",
    "attribute": "by attribute",
    "stage": "by stage",
    "viewpoint": "by viewpoint",
    "survivors": "candidates left",
}


class Line(NamedTuple):
    name: str
    ticks: Ints
    surprise: Floats
    entropy: Floats | None = None


class ProfilePanel(QWidget):
    def __init__(self, view: ScoreView, explaining: Explaining) -> None:
        super().__init__()
        self.view, self.studio, self._explaining = view, view.studio, explaining
        self.lines: list[Line] = []
        self._by_viewpoint: tuple[Take | None, list[Line]] = None, []
        self._drawn: object = None
        self._curves: list[pg.PlotDataItem] = []
        self.surprise, self.entropy = having(QCheckBox("Surprise ──"), checked=True), QCheckBox("Entropy ╌╌")
        self.surprise.setToolTip("How unlikely the chord that came was, in bits: 1 bit is a chance of one in two.")
        self.entropy.setToolTip("How uncertain the model was before the chord, in bits.")
        self.split = choice(
            "Split the profile", SPLITS, lambda _: self.refresh(), "Split the highlighted row's profile"
        )
        self.legend, self.marks = QLabel(), QLabel()
        for legend in (self.legend, self.marks):
            legend.setMinimumWidth(1)
        self.viewpoint = choice("Viewpoint to highlight", {}, lambda _: self.refresh())
        self.viewpoint.setSizeAdjustPolicy(self.viewpoint.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.viewpoint.setMinimumContentsLength(25)
        self.plot = pg.PlotWidget(enableMenu=False)
        self.plot.setAccessibleName("Profile")
        self.plot.setFrameShape(QFrame.Shape.NoFrame)
        self.plot.setMinimumHeight(60)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideAxis("bottom")
        self.plot.hideButtons()
        self.plot.getAxis("left").setWidth(view.gutter)
        self.marker = pg.InfiniteLine(pen=pg.mkPen(theme.faded(theme.SELECTION, 0.5), width=3))
        self.playhead = pg.InfiniteLine(pen=pg.mkPen(theme.SELECTION))
        for marker in (self.marker, self.playhead):
            marker.hide()
            self.plot.addItem(marker, ignoreBounds=True)
        controls = across(self.surprise, self.entropy, self.split, self.viewpoint, self.legend, self.marks)
        controls.setStretch(4, 1)
        controls.setContentsMargins(8, 2, 8, 0)
        self.setLayout(down(self.plot, controls, margin=0))
        for signal in (
            self.surprise.toggled,
            self.entropy.toggled,
            view.engraved,
            self.studio.grown,
            self.studio.changed,
            self.studio.selected,
        ):
            signal.connect(self.refresh)
        for signal in (view.displayed, view.engraved, self.studio.selected):
            signal.connect(lambda: self.marks.setText(view.legend()))
        view.moved.connect(self._align)
        self.plot.getViewBox().sigResized.connect(self._align)
        self.plot.scene().sigMouseClicked.connect(self._clicked)
        self.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.refresh()

    def set_cursor(self, time: int | None) -> None:
        self._place(self.playhead, time)

    def _place(self, marker: pg.InfiniteLine, time: int | None) -> None:
        marker.setVisible(time is not None and self.view.sheet is not None)
        if time is not None and self.view.sheet:
            marker.setValue(self.view.sheet.x_of(time))

    def _align(self) -> None:
        """Give the plot the very stretch of music that lies above it."""
        box = self.plot.getViewBox().sceneBoundingRect()
        left = self.view.viewport().mapFromGlobal(self.plot.viewport().mapToGlobal(QPoint(0, 0))).x()
        self.plot.setXRange(
            *(self.view.in_music(QPointF(left + x, 0)).x() for x in (box.left(), box.right())), padding=0
        )

    def _clicked(self, event: pg.GraphicsScene) -> None:
        selection, sheet = self.studio.selection, self.view.sheet
        if sheet and (row := selection.row if selection else 0) < len(sheet.shown):
            x = self.plot.getViewBox().mapSceneToView(event.scenePos()).x()
            self.studio.select(Selection(row, *sheet.nearest_chord(row, x)))
            self.view.picked.emit()

    def _lines(self, split: str) -> Iterator[Line]:
        take = self.studio.take
        for row in [take] if split and take else self.studio.document.rows:
            profile = row.profile or Profile((), *np.zeros((1, 0), int), *np.zeros((3, 0, 0), int))
            groups = [{"attribute": task.attribute, "stage": task.predicted}.get(split, "") for task in profile.tasks]
            if split == "viewpoint":
                yield from self._viewpoint_lines(row)
            elif split == "survivors":
                counts = np.where(profile.survivors, profile.survivors, np.nan)
                yield from (
                    Line(str(task), profile.ticks, own) for task, own in zip(profile.tasks, counts, strict=True)
                )
            else:
                for name in dict.fromkeys(groups or [""]):
                    own = np.array([group == name for group in groups], bool)
                    sums = profile.surprise[own].sum(axis=0), profile.entropy[own].sum(axis=0)
                    yield Line(name or self.studio.document.name_of(row), profile.ticks, *sums)

    def _viewpoint_lines(self, take: Take) -> list[Line]:
        def work(explainer: Explainer) -> list[Line]:
            found = explainer.viewpoint_surprise().items()
            return [
                Line(f"{task}: {viewpoint.words}", explainer.profile.ticks, bits) for (task, viewpoint), bits in found
            ]

        def done(lines: list[Line]) -> None:
            self._by_viewpoint, self._drawn = (take, lines), None
            self.refresh()

        if self._by_viewpoint[0] is take:
            return self._by_viewpoint[1]
        self._explaining.ask(self, take, work, done)
        return []

    def refresh(self) -> None:
        sheet, split, palette = self.view.sheet, self.split.currentData(), self.palette()
        self._place(self.marker, self.studio.selection.start if self.studio.selection else None)
        measures = self.surprise.isChecked() or split == "survivors", self.entropy.isChecked()
        profiles = [id(row.profile) for row in self.studio.document.rows]
        state = sheet, split and (split, self.studio.take, self.viewpoint.currentIndex()), measures, profiles
        if (state, palette.base().color().name()) == self._drawn:
            return
        self._drawn, self.lines = ((state, palette.base().color().name()), list(self._lines(split)) if sheet else [])
        self.viewpoint.setVisible(split == "viewpoint")
        if split == "viewpoint" and self.lines:
            offer(self.viewpoint, {line.name: line.name for line in self.lines}, self.viewpoint.currentData() or "")
        self.plot.setBackground(palette.base().color())
        axis = self.plot.getAxis("left")
        axis.setPen(palette.mid().color())
        axis.setTextPen(palette.text().color())
        axis.setLabel("candidates" if split == "survivors" else "bits")
        axis.label.setTransform(QTransform.fromTranslate(self.view.gutter - 60, 0))
        curves, keys = [], []
        for number, line in enumerate(self.lines):
            style = 0 if split == "viewpoint" else number
            colour, symbol = theme.row_colour(style, self), theme.SYMBOLS[style % len(theme.SYMBOLS)][0]
            if split == "viewpoint" and line.name != self.viewpoint.currentData():
                colour, symbol = theme.faded(palette.text().color(), 0.15), ""
            xs = sheet.xs_of(line.ticks) if sheet else np.empty(0)
            if measures[0]:
                curves.append((xs, line.surprise, pg.mkPen(colour), symbol or None, colour))
            if measures[1] and line.entropy is not None:
                curves.append((xs, line.entropy, pg.mkPen(colour, style=Qt.PenStyle.DashLine), None, colour))
            keys.append(f"{theme.sign(style, self)} {line.name}")
        while len(self._curves) > len(curves):
            self.plot.removeItem(self._curves.pop())
        self._curves += [self.plot.plot() for _ in curves[len(self._curves) :]]
        for curve, (xs, ys, pen, mark, colour) in zip(self._curves, curves, strict=True):
            heard = np.isfinite(ys)
            curve.setData(
                xs[heard],
                ys[heard],
                pen=pen,
                symbol=mark,
                symbolSize=5,
                symbolBrush=colour,
                symbolPen=None,
                antialias=True,
            )
        top = max([4, *(np.nanmax(curve[1], initial=0) for curve in curves)])
        self.plot.setYRange(0, top, padding=0.12)
        axis.setTicks([[(value, str(value)) for value in (0, int(top) // 2, int(top) // 2 * 2)]])
        # Unsplit, the lines have the signs and colours of the rows' headings.
        self.legend.setText(" &nbsp; ".join(keys) if split not in ("", "viewpoint") else "")
        self._align()
