"""The full-screen view, for a class."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QWidget

from mvs_engine.engraving.rendering import SPACE
from mvs_engine.music.editing import phrase_at
from mvs_engine.theory.analysis import analyse
from mvs_studio import theme
from mvs_studio.keys import Binding, press
from mvs_studio.panels.widgets import across, bold, down, label
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.marks import Marks
from mvs_studio.score.stand import Stand
from mvs_studio.score.view import ScoreView
from mvs_studio.sound.player import Player
from mvs_studio.state.document import Selection
from mvs_studio.teaching.showing import Exhibit, Showing

ROW_SPACES = 25
"""The height that a row is given, so that the staves keep their size as notes and labels appear."""
REMINDER = (
    "Space: play     P: phrase     ← →: chord     ↑ ↓: row     O: one row     V: voices     C: chord by chord     "
    "L: labels     B: blind     Esc: leave"
)


class Screen(Stand):
    def __init__(self, player: Player, engraver: Engraver, mark: Callable[[Marks], None]) -> None:
        super().__init__(player, engraver, "The projected score", mark)
        self.headings: list[tuple[str, bool]] = []
        """Each with whether its row is the current one."""
        self.ruler = 22
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _scale_for(self, height: float, room: int) -> float:
        return self.zoom * room / max(height, SPACE * ROW_SPACES * max(len(self.headings), 1.3))

    def paint_over(self, painter: QPainter) -> None:
        painter.setFont(bold(self, 1.5))
        for (text, current), (top, _) in zip(self.headings, self.sheet.staves if self.sheet else (), strict=False):
            text, corner = "▶ " * current + text, QPointF(8, max(self.on_screen(0, top - 3.2 * SPACE).y(), 22))
            painter.fillRect(
                painter.fontMetrics().boundingRect(text).translated(corner.toPoint()).adjusted(-8, 0, 8, 0),
                self.palette().base(),
            )
            painter.setPen(theme.SELECTION if current else self.palette().text().color())
            painter.drawText(corner, text)


class Projector(QWidget):
    def __init__(self, view: ScoreView, player: Player, engraver: Engraver) -> None:
        super().__init__(view.window(), Qt.WindowType.Window)
        self.setWindowTitle("Projector – MVS Studio")
        self._view, self._player, self.showing = view, player, Showing([])
        self._heard: int | None = None
        self._trouble = ""
        self.title, self.state, self.stand = label(), label(), Screen(player, engraver, self._mark)
        for widget in (self.title, self.state):
            widget.setFont(bold(self, 1.5))
        self.title.setSizePolicy(self.title.sizePolicy().Policy.Ignored, self.title.sizePolicy().Policy.Preferred)
        (top := across(self.title, self.state)).setStretch(0, 1)
        self.setLayout(down(top, self.stand, across(None, REMINDER, None)))
        self.keys = self._bindings()
        self.stand.clicked.connect(self._pick)
        player.auditioned.connect(self._follow)

    def _bindings(self) -> list[Binding]:
        def flip(name: str) -> Callable[[], None]:
            return lambda: setattr(self.showing, name, not getattr(self.showing, name))

        steps = {"Left": -1, "Right": 1, "PgUp": -1, "PgDown": 1, "Home": -(10**6), "End": 10**6}
        return [
            Binding("Play from here, or stop", {"Space": partial(self._play, False)}),
            Binding("Play the phrase", {"P": partial(self._play, True)}),
            Binding("Step by chord, and sound it", {key: partial(self._step, way) for key, way in steps.items()}),
            Binding(
                "Change row, without losing the place", {"Up": partial(self._turn, -1), "Down": partial(self._turn, 1)}
            ),
            Binding("Show one row, or all", {"O": flip("alone")}),
            Binding("Show the melody alone, then add bass, alto and tenor", {"V": self._next_voice}),
            Binding("Reveal one chord at a time, or all", {"C": flip("chord_by_chord")}),
            Binding("Show or hide the labels", {"L": flip("labelled")}),
            Binding("Start or end a blind comparison", {"B": self._ballot}),
            Binding(
                "Count a vote", {str(n + 1): partial(lambda number: self.showing.vote(number), n) for n in range(6)}
            ),
            Binding("Take a vote back", {"Backspace": lambda: self.showing.votes and self.showing.votes.pop()}),
            Binding("Say which was which", {"Return": lambda: setattr(self.showing, "unmasked", True)}),
            Binding(
                "Zoom", {key: partial(self._zoom, factor) for key, factor in (("+", 1.2), ("=", 1.2), ("-", 1 / 1.2))}
            ),
            Binding("Leave", {"Esc": self.close, "F5": self.close}),
        ]

    def present(self, blind: bool = False) -> None:
        """A comparison that is `blind` from the start shows the class nothing beforehand."""
        document, selection = self._view.studio.document, self._view.studio.selection
        own = [document.own] if document.own and any(document.own.score.voices[1:]) else []
        takes = list(dict.fromkeys([*document.rows, *own * blind]))
        exhibits = [
            Exhibit(
                "The composer" if blind and take is document.own else document.name_of(take),
                take.score,
                take.outcome.labels if take.outcome else analyse(take.score),
                take is document.own,
            )
            for take in takes
        ]
        self.showing = Showing(exhibits, selection.row if selection else 0, selection.start if selection else 0)
        if blind:
            self.showing.start_or_end_ballot()
            if not self.showing.ballot:
                # The main window's messages are out of sight behind a full screen.
                self._trouble = "Comparing needs two settings: harmonise first." * self.isVisible()
                self._view.studio.complain("A blind comparison needs two finished settings: click Harmonise first.")
                return
        self._player.stop()
        self.title.setText(exhibits[0].score.title)
        self.stand.show_rows([])
        self.stand.show_engraving(None)
        self.showFullScreen()
        self.activateWindow()
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._trouble = ""
        if press(self.keys, event):
            self._refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._player.stop()

    def _refresh(self) -> None:
        showing = self.showing
        self.state.setText(self._trouble or showing.state)
        self.stand.headings = [(showing.heading(number), number == showing.row) for number in showing.numbers]
        self.stand.show_rows(showing.rows(self._view.display.dialect or "uk"), showing.chord[0])

    def _mark(self, marks: Marks) -> None:
        if len(marks.sheet.rows) == len(numbers := self.showing.numbers):
            row = numbers.index(self.showing.row)
            if self._heard is None:
                marks.selection(Selection(row, *self.showing.chord))
            else:
                marks.cursor(row, self._heard)

    def _follow(self, time: int | None) -> None:
        if self.isVisible() and (self._heard is not None):
            self._heard = time
            self.stand.look_at(self.showing.chord[0] if time is None else time)

    def _sound(self, span: tuple[int, int] | None, followed: bool) -> None:
        self._heard = (span[0] if span else 0) if followed else None
        self._player.audition(self.showing.score(self.showing.row), span, pauses=followed)

    def _play(self, phrase: bool) -> None:
        score, start = self.showing.score(self.showing.row), self.showing.chord[0]
        if self._heard is not None:
            self._player.stop()
        elif phrase:
            self._sound(phrase_at(score, start), True)
        elif self.showing.chord_by_chord:
            self._sound((score.bars[0].start, self.showing.chord[1]), True)
        else:
            self._sound((start, score.bars[-1].end), True)

    def _step(self, chords: int) -> None:
        self.showing.step(chords)
        self._sound(self.showing.chord, False)

    def _pick(self, row: int, time: int) -> None:
        self.showing.row, self.showing.time = self.showing.numbers[min(row, len(self.showing.numbers) - 1)], time
        self._step(0)
        self._refresh()

    def _turn(self, way: int) -> None:
        self.showing.row = (self.showing.row + way) % len(self.showing.on_offer)
        if self._heard is not None and self._player.performance:
            self._sound((self._heard, int(self._player.performance.ticks[-1])), True)

    def _next_voice(self) -> None:
        self.showing.voices = self.showing.voices % 4 + 1

    def _zoom(self, factor: float) -> None:
        self.stand.set_zoom(self.stand.zoom * factor)

    def _ballot(self) -> None:
        if self.showing.ballot:
            self.showing.start_or_end_ballot()
        else:
            self.present(blind=True)
