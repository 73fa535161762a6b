"""The manual's pictures, from the real window. It needs a display."""

from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from window_speed import Driver

DOCS = Path(__file__).parents[1] / "docs"

if __name__ == "__main__":
    (application := QApplication([])).setStyle("Fusion")
    window = (user := Driver()).window
    window.guide.done.click()

    def shoot(name, widget=window):
        user.settle()
        user.pause(0.5)
        widget.grab().save(str(DOCS / f"{name}.png"))

    window.resize(1280, 420)
    shoot("lesson-tunes")
    window.resize(1400, 860)
    QTest.keyClicks(window.picker.search, "anne\r")
    user.settle()
    window.main_bar.harmonise.click()
    user.settle()
    user.click(2, 6)
    shoot("window")
    window.main_bar.method.setCurrentIndex(1)
    window.main_bar.method.activated.emit(1)
    window.menus.actions["Faults panel"].trigger()
    shoot("lesson-faults")
    window.leave()
