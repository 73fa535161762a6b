"""How quickly the real window answers, on a hymn of 16 bars. It needs a display, or QT_QPA_PLATFORM=offscreen."""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

import miniaudio
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from mvs_engine.api import read_score
from mvs_studio.app import share_the_interpreter
from mvs_studio.sound.outputs import PERIOD, PERIODS, Speakers
from mvs_studio.window import Window
from shared import benchmark_tunes


class Driver:
    def __init__(self):
        # The window must neither take up nor overwrite the user's own layout.
        self._data = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        os.environ["MVS_DATA"] = self._data.name
        self.window = Window(Speakers([miniaudio.Backend.NULL]))
        self.studio, self.stalls, self._last = self.window.studio, [], time.perf_counter()
        self._pulse = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=1, timeout=self._beat)
        self._pulse.start()
        self.window.show()
        self.settle()

    def _beat(self):
        self.stalls.append(time.perf_counter() - self._last)
        self._last = time.perf_counter()

    def wait(self, condition):
        loop = QEventLoop()
        check = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=1, timeout=lambda: condition() and loop.quit())
        check.start()
        loop.exec()
        check.stop()

    def pause(self, seconds):
        until = time.perf_counter() + seconds
        self.wait(lambda: time.perf_counter() > until)

    def settle(self):
        self.wait(lambda: not self.studio.jobs.running)

    def timed(self, act, signal, ready=lambda: True):
        """From an action to the end of the repaint that follows a signal."""
        heard, started = [], time.perf_counter()
        connection = signal.connect(lambda: ready() and heard.append(True))
        act()
        self.wait(lambda: heard)
        QApplication.processEvents()
        taken = time.perf_counter() - started
        signal.disconnect(connection)
        self.settle()
        return taken

    def click(self, row, note):
        view = self.window.view
        head = view.sheet.head(row, 0, self.studio.document.tune.melody[note].onset)
        view.reveal(head.x)
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.on_screen(head.x, head.y).toPoint())

    def name_file(self, path, kind=None):
        dialog = next(dialog for dialog in self.window.findChildren(QFileDialog) if dialog.isVisible())
        if kind:
            dialog.selectNameFilter(kind)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def all_shown(self):
        shown = self.window.view.sheet.shown
        return [row.take for row in shown if row.outcome] == list(self.studio.document.rows)


def report(name, seconds):
    print(f"{name}: median {1000 * median(seconds):.0f} ms, worst {1000 * max(seconds):.0f} ms ({len(seconds)} times)")


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def main():
    share_the_interpreter()
    QApplication(sys.argv[:1]).setStyle("Fusion")
    user = Driver()
    window, actions, engraved = user.window, user.window.menus.actions, user.window.view.engraved
    tune = next(tune for tune in map(read_score, benchmark_tunes()) if tune.bars[-1].number == 16)
    print(f"{tune.title}: {len(tune.melody)} notes")
    user.studio.open_tune(tune)
    user.settle()
    user.stalls.clear()
    report("Harmonise to three versions", [user.timed(actions["Harmonise"].trigger, engraved, user.all_shown)])
    actions["Loop"].trigger()
    actions["Play"].trigger()
    report(
        "Another to three versions",
        [user.timed(actions["Another"].trigger, engraved, user.all_shown) for _ in range(5)],
    )
    user.pause(0.5)  # As long as it takes to reach for the mouse.
    clicks = [(row, note) for note in range(1, len(tune.melody), 4) for row in range(3)]
    report(
        "Click to explanation", [user.timed(lambda at=at: user.click(*at), window.inspector.explained) for at in clicks]
    )

    window.main_bar.method.setCurrentText("Sample")
    window.main_bar.method.activated.emit(1)
    user.settle()
    actions["Thresholds panel"].trigger()
    user.settle()
    slider = window.thresholds.sliders[2][1]
    moves = [user.timed(lambda to=to: slider.setValue(to), engraved, user.all_shown) for to in range(100, 240, 10)]
    report("Threshold to new score, sampling", moves)
    slider = window.main_bar.adventure
    moves = [user.timed(lambda to=to: slider.setValue(to), engraved, user.all_shown) for to in range(5, 100, 10)]
    report("Adventure to three new scores, sampling", moves)

    used = []
    for _ in range(4):
        slider.sliderPressed.emit()
        for position in range(100):
            slider.setValue(position)
            user.pause(0.01)
        user.settle()
        used.append(f"{megabytes():.0f} MB, {threading.active_count()} threads")
    print(f"After each drag of 100 steps: {'; '.join(used)}")
    print(f"Event loop held for at most {1000 * max(user.stalls):.0f} ms")
    waited, limit = 1000 * window.speakers.longest_wait, 1000 * PERIOD * PERIODS
    print(f"Sound was asked for at least every {waited:.0f} ms; it would stutter at {limit:.0f}")
    window.leave()


if __name__ == "__main__":
    main()
