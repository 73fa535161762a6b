"""The toolbar that is on show during note entry."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QToolBar, QToolButton, QWidget

from mvs_engine.formats.limits import MAX_TITLE
from mvs_engine.music import VOICE_NAMES
from mvs_studio.panels.widgets import bold, having
from mvs_studio.writing.controls import VALUES
from mvs_studio.writing.writer import Writer


class WritingBar(QToolBar):
    def __init__(self, writer: Writer, score: QWidget, actions: Mapping[str, QAction]) -> None:
        super().__init__("Note entry", movable=False)
        self.writer, self.buttons, self._states = writer, dict[str, QToolButton](), dict[str, Callable[[], bool]]()
        self.title = having(QLineEdit(maxLength=MAX_TITLE), accessibleName="Title", toolTip="Title", maximumWidth=150)
        self.title.editingFinished.connect(lambda: writer.rename(self.title.text()))
        self.title.returnPressed.connect(score.setFocus)
        self.addWidget(self.title)
        for voice, name in enumerate(VOICE_NAMES):
            self._add(name.capitalize(), "Alt+Up, Alt+Down", partial(self._go, voice), partial(self._in_voice, voice))
        self.addSeparator()
        for key, (name, ticks) in VALUES.items():
            self._add(name, key, partial(writer.set_length, ticks), partial(self._of_length, ticks))
        self._add("Dot", ".", lambda: writer.set_length(writer.plain, not writer.dotted), lambda: writer.dotted)
        self._add(
            "Triplet", "", lambda: writer.set_length(writer.plain, triplet=not writer.triplet), lambda: writer.triplet
        )
        self.addSeparator()
        self._add("Rest", "0", writer.rest)
        self._add("Tie", "T", writer.tie)
        self._add("♯", "Up", partial(writer.semitone, 1), name="Raise the note")
        self._add("♭", "Down", partial(writer.semitone, -1), name="Lower the note")
        self._add("Delete", "Backspace", partial(writer.erase, True))
        self.addSeparator()
        self._add("Pause", "Ctrl+.", actions["End the phrase here, or not"].trigger, name="End the phrase here, or not")
        self._add("Add a bar", "Ctrl+B", writer.add_bar)
        self._add("Hint", "H", actions["Hint"].trigger)
        writer.changed.connect(self._refresh)
        self.hide()

    def _go(self, voice: int) -> None:
        self.writer.go(self.writer.marked, voice)

    def _in_voice(self, voice: int) -> bool:
        return self.writer.voice == voice

    def _of_length(self, ticks: int) -> bool:
        return self.writer.plain == ticks

    def _add(
        self, text: str, key: str, call: Callable[[], object], on: Callable[[], bool] | None = None, name: str = ""
    ) -> None:
        """The keyboard stays with the score."""
        tip = f"{name or text} ({key})" if key else text
        tool = self.buttons[text] = having(QToolButton(), text=text, toolTip=tip, accessibleName=name or text)
        tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tool.setCheckable(on is not None)
        tool.clicked.connect(lambda: call())
        self._states |= {text: on} if on else {}
        self.addWidget(tool)

    def _refresh(self) -> None:
        self.setVisible(self.writer.active)
        for text, on in self._states.items():
            self.buttons[text].setChecked(on())
            self.buttons[text].setFont(bold(self) if on() else self.font())
        if self.writer.active:
            self.buttons["Tie"].setEnabled(self.writer.note_before is not None)
            for text in ("♯", "♭", "Pause"):
                self.buttons[text].setEnabled(self.writer.marked_note is not None)
        if (tune := self.writer.studio.document.tune) and not self.title.hasFocus():
            self.title.setText(tune.title)
            self.title.setCursorPosition(0)
