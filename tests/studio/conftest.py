import shutil

import miniaudio
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from mvs_studio.sound.outputs import Speakers
from mvs_studio.window import Window


class User:
    """Works the window as a person would."""

    def __init__(self, window, qtbot):
        self.window, self.bot, self.studio = window, qtbot, window.studio

    def settle(self):
        self.bot.waitUntil(lambda: not self.studio.jobs.running, timeout=180_000)

    def press(self, button):
        self.bot.mouseClick(button, Qt.MouseButton.LeftButton)
        self.settle()

    def command(self, name):
        assert self.window.menus.actions[name].isEnabled()
        self.window.menus.actions[name].trigger()
        self.settle()

    def key(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.bot.keyClick(self.window.view, key, modifier)
        self.settle()

    def type(self, keys, widget=None):
        """Keys by name, with spaces between."""
        for name in keys.split():
            combination = QKeySequence(name)[0]
            self.bot.keyClick(widget or self.window.view, combination.key(), combination.keyboardModifiers())
            self.settle()

    def choose(self, box, text):
        assert box.findText(text) >= 0
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
        self.settle()

    def pick(self, title):
        self.command("Tunes")
        self.window.picker.search.clear()
        self.bot.keyClicks(self.window.picker.search, title)
        self.bot.keyClick(self.window.picker.search, Qt.Key.Key_Return)
        self.settle()

    def harmonise(self, title="St Anne"):
        self.pick(title)
        self.press(self.window.main_bar.harmonise)

    def file_dialog(self, command, path, kind=None):
        self.window.menus.actions[command].trigger()
        self.name_file(path, kind)

    def answer(self, button):
        """The question about unsaved work."""
        box = next(box for box in self.window.findChildren(QMessageBox) if box.isVisible())
        self.press(box.button(QMessageBox.StandardButton[button]))

    def name_file(self, path, kind=None):
        dialog = next(dialog for dialog in self.window.findChildren(QFileDialog) if dialog.isVisible())
        if kind:
            dialog.selectNameFilter(kind)
            dialog.filterSelected.emit(kind)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def click(self, row, note, voice=0):
        """Click one voice of the chord under a melody note."""
        view = self.window.view
        head = view.sheet.head(row, voice, self.score(row).melody[note].onset)
        view.reveal(head.x)
        self.bot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.on_screen(head.x, head.y).toPoint())
        self.settle()

    def click_item(self, view, row):
        index = view.model().index(row, 0)
        view.scrollTo(index)
        self.bot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center())
        self.settle()

    def score(self, row):
        """As it is on screen."""
        return self.window.view.sheet.shown[row].score

    @property
    def message(self):
        return self.window.messages.text.text() if self.window.messages.isVisible() else ""


@pytest.fixture(scope="session")
def few_chorales(bach, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chorales")
    for piece in bach.pieces[::16]:
        shutil.copy(piece.path, folder)
    return str(folder)


@pytest.fixture
def corpus_source(bach):
    return "bach"


@pytest.fixture
def new_user(qtbot, corpus_source):
    """Start the application, perhaps not for the first time."""

    def start():
        window = Window(Speakers([miniaudio.Backend.NULL]), corpus_source)
        qtbot.addWidget(window, before_close_func=Window.leave)
        window.show()
        person = User(window, qtbot)
        person.settle()
        return person

    return start


@pytest.fixture
def user(new_user):
    return new_user()
