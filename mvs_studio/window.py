"""The main window, which only puts the parts together."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSizePolicy, QSplitter, QStackedWidget, QWidget

from mvs_studio import theme
from mvs_studio.exports import Exports
from mvs_studio.files import Files
from mvs_studio.help.guide import Guide
from mvs_studio.help.reference import Reference, shortcuts, terms
from mvs_studio.inspector.explaining import Explaining
from mvs_studio.inspector.page import Bench
from mvs_studio.inspector.panel import Inspector
from mvs_studio.menus import Menus
from mvs_studio.panels.composer import Composer
from mvs_studio.panels.faults import FaultPanel
from mvs_studio.panels.main_bar import MainBar
from mvs_studio.panels.status import MessageBar, ProgressView
from mvs_studio.panels.styles import StylePanel
from mvs_studio.panels.takes import TakePanel
from mvs_studio.panels.tune_bar import TuneBar
from mvs_studio.panels.tunes import TunePicker
from mvs_studio.panels.widgets import Deferred, down
from mvs_studio.remembering import remember_layout, restore_layout
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.view import ScoreView
from mvs_studio.sound.outputs import Speakers
from mvs_studio.sound.player import Player
from mvs_studio.state.recovery import Recovery
from mvs_studio.state.studio import Studio
from mvs_studio.state.work import can_read
from mvs_studio.teaching.lookup import LookupPanel
from mvs_studio.writing.bar import WritingBar
from mvs_studio.writing.controls import Controls
from mvs_studio.writing.hinting import Hinter
from mvs_studio.writing.midi_keyboard import MidiKeyboard
from mvs_studio.writing.writer import Writer

# These are imported when they are first wanted, so that the window opens without the plotting library.
if TYPE_CHECKING:
    from mvs_studio.panels.profile import ProfilePanel
    from mvs_studio.panels.thresholds import ThresholdPanel
    from mvs_studio.teaching.marking import MarkingWindow
    from mvs_studio.teaching.projector import Projector
    from mvs_studio.teaching.worksheet import WorksheetDialog
    from mvs_studio.workbench.window import Workbench

PANEL_WIDTH = 390


class Window(QMainWindow):
    def __init__(self, speakers: Speakers | None = None, corpus: str = "bach") -> None:
        super().__init__()
        self.setAcceptDrops(True)
        theme.load_fonts()
        self.studio, self.engraver, self.speakers = Studio(self, corpus), Engraver(), speakers or Speakers()
        self.player, self.files = Player(self.studio, self.speakers), Files(self, self.studio)
        self._tune: object = None
        self.writer, self.panel_width = Writer(self.player), PANEL_WIDTH
        self._build_centre(explaining := Explaining(self.studio.jobs))
        self.exports, self.recovery = Exports(self.view, self.player, self.engraver), Recovery(self.studio)
        self.studio.before_leaving, self._leaving = self.files.before_leaving, False
        self.hinter, self.keyboard = Hinter(self.view, self.writer), MidiKeyboard(self.writer)
        self.controls = Controls(self.view, self.writer, self.hinter)
        self.lookup = LookupPanel(self.view, self.player, self.engraver)
        self.styles = StylePanel(self.player, self.engraver)
        self.inspector = Inspector(Bench(self.view, self.player, self.engraver, explaining))
        self._thresholds, self.takes = Deferred(self._make_thresholds), TakePanel(self.studio)
        self.faults = FaultPanel(self.studio, self.player)
        panels = {
            "Why this chord?": self.inspector,
            "Thresholds": self._thresholds,
            "Faults": self.faults,
            "Takes": self.takes,
            "Styles": self.styles,
            "Ask the corpus": self.lookup,
        }
        self.docks = {title: self._dock(title, panel) for title, panel in panels.items()}
        self.menus = Menus(self)
        self._build_bars()
        self.view.picked.connect(self._explain)
        self.player.moved.connect(self.view.set_cursor)
        self.studio.changed.connect(self._refresh)
        self.view.picked.connect(self.guide.chord_clicked)
        self.resize(1280, 720)
        restore_layout(self)
        self._refresh()
        self.studio.prepare()
        self.recovery.recover()

    @cached_property
    def workbench(self) -> "Workbench":
        from mvs_studio.workbench.window import Workbench

        return Workbench(self, self.studio)

    @cached_property
    def composer(self) -> Composer:
        return Composer(self, self.studio)

    @cached_property
    def worksheets(self) -> "WorksheetDialog":
        from mvs_studio.teaching.worksheet import WorksheetDialog

        return WorksheetDialog(self.view, self.engraver)

    @cached_property
    def marking(self) -> "MarkingWindow":
        from mvs_studio.teaching.marking import MarkingWindow

        return MarkingWindow(self.view, self.player, self.engraver)

    @cached_property
    def projector(self) -> "Projector":
        from mvs_studio.teaching.projector import Projector

        return Projector(self.view, self.player, self.engraver)

    @cached_property
    def terms(self) -> Reference:
        return Reference(self, "Terms", terms())

    @cached_property
    def shortcuts(self) -> Reference:
        return Reference(self, "Keys", shortcuts(self.menus.actions, self.controls.keys, self.projector.keys))

    @property
    def profile(self) -> "ProfilePanel":
        return self._profile.content

    @property
    def thresholds(self) -> "ThresholdPanel":
        return self._thresholds.content

    def _make_profile(self, explaining: Explaining) -> "ProfilePanel":
        from mvs_studio.panels.profile import ProfilePanel

        self.player.moved.connect((panel := ProfilePanel(self.view, explaining)).set_cursor)
        return panel

    def _make_thresholds(self) -> "ThresholdPanel":
        from mvs_studio.panels.thresholds import ThresholdPanel

        return ThresholdPanel(self.studio)

    def _build_centre(self, explaining: Explaining) -> None:
        self.view = ScoreView(self.studio, self.engraver)
        self._profile, self.messages = Deferred(partial(self._make_profile, explaining)), MessageBar(self.studio)
        self.music = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.music.addWidget(self.view)
        self.music.addWidget(self._profile)
        self.music.setSizes([510, 120])
        self.music.setStretchFactor(0, 1)
        self.picker, self.pages, centre = TunePicker(self.studio), QStackedWidget(), QWidget()
        self.pages.addWidget(self.picker)
        self.pages.addWidget(self.music)
        self.picker.wants_file.connect(self.files.open)
        self.picker.finished.connect(self.show_music)
        self.picker.wants_new.connect(self.writer.new_tune)
        self.guide = Guide(self.writer)
        layout = down(self.guide, self.pages, self.messages, margin=0)
        layout.setStretch(1, 1)
        layout.setSpacing(0)
        centre.setLayout(layout)
        self.setCentralWidget(centre)

    def _dock(self, title: str, panel: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setWidget(panel)
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
        dock.hide()
        return dock

    def _build_bars(self) -> None:
        self.main_bar, self.tune_bar = MainBar(self.player, self.menus.actions), TuneBar(self.studio)
        self.addToolBar(self.main_bar)
        self.addToolBarBreak()
        self.addToolBar(self.tune_bar)
        self.writing_bar = WritingBar(self.writer, self.view, self.menus.actions)
        self.addToolBarBreak()
        self.addToolBar(self.writing_bar)
        self.tune_bar.addAction(self.menus.actions["Write notes"])
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.progress = ProgressView(self.studio)
        gap.setLayout(down(self.progress, margin=0))
        self.tune_bar.addWidget(gap)
        for title, dock in self.docks.items():
            self.tune_bar.addAction(action := self.menus.actions[f"{title} panel"])
            action.setIconText(title)
            dock.toggleViewAction().toggled.connect(action.setChecked)

    def show_panel(self, dock: QDockWidget, shown: bool = True) -> None:
        """One at a time, so that the score keeps most of the window."""
        width = next((other.width() for other in self.docks.values() if other.isVisible()), self.panel_width)
        for other in sorted(self.docks.values(), key=partial(lambda wanted, one: one is wanted, dock)):
            other.setVisible(shown and other is dock)
        self.resizeDocks([dock], [width], Qt.Orientation.Horizontal)

    def _explain(self) -> None:
        if self.studio.take and self.studio.take.profile and not any(dock.isVisible() for dock in self.docks.values()):
            self.show_panel(self.docks["Why this chord?"])

    def show_tunes(self) -> None:
        self.pages.setCurrentWidget(self.picker)
        self.picker.back.setVisible(self.studio.document.tune is not None)
        self.picker.search.setFocus()

    def show_music(self) -> None:
        if self.studio.document.tune:
            self.pages.setCurrentWidget(self.music)
            self.view.setFocus()

    def _refresh(self) -> None:
        tune = self.studio.document.tune
        self.setWindowTitle(f"{tune.title.replace('[*]', '[*][*]')}[*] – MVS Studio" if tune else "MVS Studio[*]")
        self.setWindowModified(self.studio.document.unsaved)
        rows = self.studio.document.rows
        self._profile.setVisible(any(take.settings or can_read(take.model, take.score) for take in rows))
        if not tune:
            self.show_tunes()
        elif self._tune != (tune.title, tune.melody, len(self.studio.document.versions)):
            self.show_music()
        self._tune = tune and (tune.title, tune.melody, len(self.studio.document.versions))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open_path(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.studio.document.unsaved and not self._leaving:
            event.ignore()
            self.files.before_leaving(self.leave)
            return
        if self.isVisible():
            remember_layout(self)
        self.keyboard.close()
        self.recovery.forget(closing=True)
        self.player.stop()
        self.studio.jobs.close()
        self.engraver.close()
