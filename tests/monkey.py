"""A seeded random user of the real window. The tests run it briefly, and benchmarks/endurance.py at length."""

import random
import time
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QMessageBox, QTabWidget

FILES = sorted((Path(__file__).parent / "engine/files").glob("hymn.*"))
PROJECT = Path(__file__).parent / "projects" / "version-1.mvs"
# These would end the run, print, or open a window that has tests of its own.
AVOIDED = ("Quit", "Print", "Project", "Edit, select", "Mark", "Make a", "Terms", "Keys", "As the", "Light", "Dark")
KEYS = "Left Right Right Up Down Shift+Right Alt+Down A B C D E F G 4 5 6 . 0 T Del Backspace Ctrl+Up Home End Esc"
PATIENCE = 90
"""Seconds, after which work that has shown no progress counts as a hang."""


class Monkey:
    def __init__(self, window, seed, errors):
        """`errors` is a list that gets whatever is raised in the event loop."""
        self.window, self.studio, self.chance, self.errors = window, window.studio, random.Random(seed), errors
        self.done, self.recent = Counter(), []
        self.studio.said.connect(lambda text, _: errors.extend([text] * ("unexpected" in text)))
        self._commands = [name for name in window.menus.actions if not name.startswith(AVOIDED)]
        self._habits = {
            self.open: 3,
            self.harmonise: 5,
            self.cancel: 3,
            self.click: 10,
            self.key: 16,
            self.drag: 4,
            self.choose: 5,
            self.command: 16,
            self.play: 3,
            self.undo: 6,
            self.panel: 6,
            self.models: 1,
        }

    def spin(self, milliseconds):
        QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
        loop.exec()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible() and isinstance(dialog, QMessageBox):
                dialog.button(
                    self.chance.choice([dialog.StandardButton.Discard] * 4 + [dialog.StandardButton.Cancel])
                ).click()
            elif dialog.isVisible():
                dialog.reject()

    def act(self):
        """Mostly it does not wait for the last thing to finish."""
        (habit,) = self.chance.choices(list(self._habits), self._habits.values())
        self.recent = [*self.recent[-11:], (habit.__name__, habit())]
        self.done[habit.__name__] += 1
        self.spin(self.chance.choice([0, 0, 1, 5, 30]))
        if self.chance.random() < 0.08:
            self.settle()
        assert not self.errors, (self.errors, self.recent)

    def settle(self):
        """Once all is quiet, the screen must show the document, and the document what was asked for."""
        last_seen = None
        self.spin(0)
        while progress := [(job.activity, job.share) for job in self.studio.jobs.running.values()]:
            if progress != last_seen:
                last_seen, deadline = progress, time.monotonic() + PATIENCE
            assert time.monotonic() < deadline, (progress, self.recent)
            self.spin(5)
        rows, sheet = self.studio.document.rows, self.window.view.sheet
        assert all(take.outcome or take.failure for take in rows), self.recent
        if rows:
            assert [(shown.take, shown.score) for shown in sheet.shown] == [(t, t.score) for t in rows], self.recent
        subject = self.window.inspector.subject
        if subject and self.window.inspector.isVisible():
            assert subject.take is self.studio.take, self.recent

    def wander(self, actions):
        """Then undo it all, which must bring back the start."""
        start = self.studio.document
        for _ in range(actions):
            self.act()
        self.settle()
        self.window.player.stop()
        while self.studio.history.canUndo():
            self.window.menus.actions["Undo"].trigger()
        self.settle()
        assert self.studio.document == start
        assert not self.errors, self.errors

    def open(self):
        if self.chance.random() < 0.4:
            self.window.files.open_path(path := self.chance.choice([*FILES, PROJECT, Path(__file__)]))
            return path.name
        self.window.show_tunes()
        tunes = self.window.picker.list
        tunes.itemActivated.emit(item := tunes.item(self.chance.randrange(min(tunes.count(), 16))))
        return item.text()

    def harmonise(self):
        self.window.main_bar.harmonise.click() if self.studio.document.tune else self.open()

    def cancel(self):
        self.studio.cancel()

    def click(self):
        viewport = self.window.view.viewport()
        place = QPoint(self.chance.randrange(viewport.width()), self.chance.randrange(viewport.height()))
        modifier = self.chance.choice([Qt.KeyboardModifier.NoModifier] * 4 + [Qt.KeyboardModifier.ShiftModifier])
        if viewport.isVisible():
            QTest.mouseClick(viewport, Qt.MouseButton.LeftButton, modifier, place)
        return place

    def key(self):
        keys = QKeySequence(name := self.chance.choice(KEYS.split()))[0]
        if self.window.view.isVisible():
            QTest.keyClick(self.window.view, keys.key(), keys.keyboardModifiers())
        return name

    def drag(self):
        rows = self.window.thresholds.sliders if self.window.docks["Thresholds"].isVisible() else []
        slider = self.chance.choice([self.window.main_bar.adventure, *(row[1] for row in rows if row[1].isVisible())])
        slider.setSliderDown(True)
        for _ in range(4):
            slider.setSliderPosition(self.chance.randint(0, slider.maximum()))
            self.spin(2)
        slider.setSliderDown(False)

    def choose(self):
        boxes = [
            box for box in self.window.findChildren(QComboBox) if box.isVisible() and box.isEnabled() and box.count()
        ]
        box = self.chance.choice(boxes)
        box.setCurrentIndex(self.chance.randrange(box.count()))
        chosen = box.accessibleName(), box.currentText()
        box.activated.emit(box.currentIndex())
        return chosen

    def command(self):
        actions = self.window.menus.actions
        name = self.chance.choice([name for name in self._commands if actions[name].isEnabled()])
        actions[name].trigger()
        return name

    def play(self):
        self.window.menus.actions["Play"].trigger()

    def undo(self):
        self.window.menus.actions[name := self.chance.choice(["Undo", "Undo", "Redo"])].trigger()
        return name

    def panel(self):
        title = self.chance.choice(list(self.window.docks))
        if (dock := self.window.docks[title]).isVisible():
            dock.close()
        else:
            self.window.menus.actions[f"{title} panel"].trigger()
        for tabs in dock.findChildren(QTabWidget):
            tabs.setCurrentIndex(self.chance.choice([tab for tab in range(tabs.count()) if tabs.isTabVisible(tab)]))
        return title

    def models(self):
        self.window.menus.models.aboutToShow.emit()
        self.window.menus.actions[
            title := self.chance.choice(["Version 1", "Version 2", "Version 3", "Version 9", "Blend"])
        ].trigger()
        return title
