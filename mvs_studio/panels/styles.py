"""The corpora that models learn from: choosing and combining them, and seeing what is in each."""

from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTabWidget, QWidget

from mvs_engine.corpus import Corpus, Piece
from mvs_engine.corpus.loading import style_name
from mvs_engine.music import Score
from mvs_engine.words import counted
from mvs_studio.dialogs import ask_for_file
from mvs_studio.panels.widgets import VALUE, across, button, down, having, label, paragraphs
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.strip import Strip
from mvs_studio.sound.player import Player
from mvs_studio.state import edits


class StylePanel(QWidget):
    def __init__(self, player: Player, engraver: Engraver) -> None:
        super().__init__()
        self.studio, self.styles, self._player = player.studio, player.studio.styles, player
        self.corpus: Corpus | None = None
        self.score: Score | None = None
        self._pieces: list[Piece] = []
        self.list = having(QListWidget(), accessibleName="Styles", maximumHeight=5 * self.fontMetrics().height() + 12)
        self.add = button("Add a folder…", lambda: ask_for_file(self, "Add a folder of scores", [], self._add))
        self.fetch = button(
            "Get the Hymnal", self._fetch, "Download the public-domain hymns of the Open Hymnal Project"
        )
        self.forget = button("Forget", self._forget, "Take the folder off this list. Its files are left alone.")
        self.about = label(wrap=True)
        self.used = having(QListWidget(), accessibleName="Pieces used", uniformItemSizes=True)
        self.left_out = paragraphs("Left out")
        self.strip = Strip(self.studio.jobs, engraver, "The piece, engraved")
        self.hear = button("Hear or stop", self._hear)
        self.open = button("Open", lambda: self.studio.open_tune(self.score) if self.score else None)
        browsing, self.tabs = QWidget(), QTabWidget(documentMode=True)
        browsing.setLayout(down(self.used, self.strip, across(None, self.hear, self.open), margin=2))
        self.tabs.addTab(browsing, "Used")
        self.tabs.addTab(self.left_out, "Left out")
        buttons = across(self.add, self.fetch, self.forget)
        self.setLayout(down("Tick one style, or several to combine them.", self.list, buttons, self.about, self.tabs))
        self.list.itemChanged.connect(self._choose)
        self.list.currentItemChanged.connect(self._look)
        self.used.currentRowChanged.connect(self._read)
        self.used.itemActivated.connect(self._hear)
        for signal in (self.styles.changed, self.studio.changed):
            signal.connect(self._refresh)

    @property
    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(row) for row in range(self.list.count())]

    @property
    def _source(self) -> str:
        return str(self.list.currentItem().data(VALUE))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._look()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        chosen = self.studio.document.corpus
        sources = list(dict.fromkeys([*self.styles.sources, *chosen]))
        with QSignalBlocker(self.list):
            if changed := [item.data(VALUE) for item in self._items] != sources:
                self.list.clear()
                for source in sources:
                    item = QListWidgetItem(style_name(source), self.list)
                    item.setData(VALUE, source)
                    item.setToolTip(f"<p>{escape(source)}")
                self.list.setCurrentRow(sources.index(chosen[-1]))
            for item in self._items:
                item.setCheckState(Qt.CheckState.Checked if item.data(VALUE) in chosen else Qt.CheckState.Unchecked)
        self.fetch.setVisible("hymnal" not in self.styles.sources)
        if changed:
            self._look()

    def _use(self, *sources: str) -> None:
        self.studio.edit("Change the style", partial(edits.with_corpus, corpus=sources or self.studio.document.corpus))

    def _choose(self) -> None:
        self._use(*(item.data(VALUE) for item in self._items if item.checkState() == Qt.CheckState.Checked))

    def _turn_to(self, source: str) -> None:
        self._use(source)
        self.list.setCurrentRow(next((row for row, item in enumerate(self._items) if item.data(VALUE) == source), 0))

    def _add(self, folder: Path, _: str) -> None:
        self.styles.add(folder, self._turn_to)

    def _fetch(self) -> None:
        self.styles.fetch_hymnal(lambda: self._turn_to("hymnal"))

    def _forget(self) -> None:
        source = self._source
        self._use(*([other for other in self.studio.document.corpus if other != source] or ["bach"]))
        self.styles.forget(source)

    def _look(self) -> None:
        source = self._source
        self.forget.setEnabled(source in self.styles.folders)
        self._show(self.styles.read.get(source))

        def failed(cause: str) -> None:
            if self._source == source:
                self._show(None)
                self.about.setText(f"⚠ {cause}")

        self.styles.load(source, lambda: self._show(self.styles.read.get(self._source)), failed)

    def _show(self, corpus: Corpus | None) -> None:
        if corpus is self.corpus and corpus:
            return
        self.corpus, self._pieces = corpus, sorted(corpus.pieces, key=lambda p: p.title.casefold()) if corpus else []
        self.used.clear()
        self.left_out.clear()
        self.about.setText("Reading…")
        self._display(None)
        if corpus:
            self.about.setText(
                f"{counted(len(corpus.pieces), 'piece')} used, and {len(corpus.left_out) or 'none'} left out."
            )
            self.used.addItems([piece.title for piece in self._pieces])
            self.left_out.addItems(
                [f"{Path(file).name}: {why}" for file, _, why in (r.partition(": ") for r in corpus.left_out)]
            )
            self.used.setCurrentRow(0)

    def _read(self, row: int) -> None:
        if row >= 0 and (piece := self._pieces[row]).path:
            self.studio.jobs.start(self, "files", lambda _: piece.read(), self._display)

    def _display(self, score: Score | None) -> None:
        self.score = score
        self.strip.show_score(score)
        for control in (self.hear, self.open):
            control.setEnabled(score is not None)

    def _hear(self) -> None:
        if self._player.performance:
            self._player.stop()
        elif self.score:
            self._player.audition(self.score)
