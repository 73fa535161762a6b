"""A plot in the window's colours."""

import pyqtgraph as pg


class Chart(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, name: str, up: str = "bits", along: str = "") -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setLabel("left", up)
        self.getAxis("left").enableAutoSIPrefix(False)
        if along:
            self.setLabel("bottom", along)
        self.key = self.addLegend(offset=(-10, 10))
        self.begin()

    def begin(self) -> None:
        """Clear it for drawing."""
        self.clear()
        self.setBackground(self.palette().base().color())
        self.key.setLabelTextColor(ink := self.palette().text().color())
        for side in ("left", "bottom"):
            self.getAxis(side).setTextPen(ink)
