"""The built-in tunes, to pick from on the first screen or later."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from mvs_engine.corpus import Piece
from mvs_engine.music import Score
from mvs_engine.music.hymn_tunes import hymn_tunes
from mvs_studio.panels.widgets import VALUE, across, bold, button, down, having, label
from mvs_studio.state.studio import Studio


class TunePicker(QWidget):
    wants_file = Signal()
    wants_new = Signal()
    finished = Signal()
    """A tune was chosen, or the user went back."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self._tunes: list[Score | Piece] = []
        heading = label("Choose a tune, then click Harmonise")
        heading.setFont(bold(self, 1.5))
        self.search = QLineEdit(placeholderText="Search hymn tunes and Bach chorales", clearButtonEnabled=True)
        self.search.setAccessibleName("Search tunes")
        self.list = having(QListWidget(), uniformItemSizes=True)
        self.list.setAccessibleName("Tunes")
        self.back = button("Back to the score", self.finished.emit)
        column = QWidget(maximumWidth=640)
        own = across(
            button("Type a tune", self.wants_new.emit),
            button("Open a file…", self.wants_file.emit),
            "or drop a score or a project here.",
            None,
            self.back,
        )
        column.setLayout(down(heading, self.search, self.list, own, margin=20))
        self.setLayout(across(column))
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self._open(self.list.currentItem()))
        self.list.itemClicked.connect(self._open)
        self.list.itemActivated.connect(self._open)
        studio.styles.changed.connect(self._fill)
        for source in studio.styles.sources:
            if source not in studio.styles.folders:
                studio.styles.load(source)
        self._fill()

    def _fill(self) -> None:
        pieces = [piece for corpus in self.studio.styles.read.values() for piece in corpus.pieces if piece.path]
        self._tunes = [*hymn_tunes().values(), *sorted(pieces, key=lambda piece: piece.title.casefold())]
        self.list.clear()
        for index, tune in enumerate(self._tunes):
            QListWidgetItem(tune.title, self.list).setData(VALUE, index)
        self._filter()

    def _filter(self) -> None:
        words, items = self.search.text().casefold().split(), self.list.findItems("", Qt.MatchFlag.MatchContains)
        for item in items:
            item.setHidden(not all(word in item.text().casefold() for word in words))
        self.list.setCurrentRow(next((self.list.row(item) for item in items if not item.isHidden()), -1))

    def _open(self, item: QListWidgetItem | None) -> None:
        if item and self.isVisible():
            tune = self._tunes[item.data(VALUE)]
            self.studio.jobs.start(
                "open", "files", lambda _: tune.read() if isinstance(tune, Piece) else tune, self.studio.open_tune
            )
            self.finished.emit()
