"""Earlier results, to star, rename and bring back."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from mvs_studio.panels.widgets import across, bold, button, down, entry, label, table
from mvs_studio.state import edits
from mvs_studio.state.document import Kept
from mvs_studio.state.studio import Studio


class TakePanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self._listed: list[Kept] = []
        self._shown: object = None
        self.table = table("Takes", ("★", "Take", "Bits", "Faults", "Chords"), stretch=1)
        self.table.headerItem().setToolTip(4, "How many different chords it has: a measure of variety")
        self.table.setEditTriggers(self.table.EditTrigger.NoEditTriggers)
        self.star, self.rename = button("Star", self._star), button("Rename", self._rename)
        self.back = button("Bring back", partial(self._bring, False), "Put it in its version's row")
        self.beside = button("Beside", partial(self._bring, True), "Show it as an extra row, or put that row away")
        self.setLayout(
            down(
                label("Newest first. Those on show are in bold."),
                self.table,
                across(self.star, self.rename, self.back, self.beside),
            )
        )
        self.table.itemActivated.connect(lambda: self._bring(False))
        self.table.itemChanged.connect(self._renamed)
        studio.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def _current(self) -> Kept | None:
        return self._listed[row] if (row := self.table.currentIndex().row()) >= 0 else None

    def _refresh(self) -> None:
        document = self.studio.document
        listed = [kept for kept in reversed(document.takes) if kept.take.outcome]
        if not self.isVisible() or (listed, document.rows, document.settings.book) == self._shown:
            return
        current, self._shown = self._current, (listed, document.rows, document.settings.book)
        with QSignalBlocker(self.table):
            # Lines are reused, since one of them may be the very one whose renaming brought us here.
            while self.table.topLevelItemCount() > len(listed):
                self.table.takeTopLevelItem(0)
            self.table.addTopLevelItems([entry(()) for _ in listed[self.table.topLevelItemCount() :]])
            self._listed = listed
            for row, kept in enumerate(listed):
                if (item := self.table.topLevelItem(row)) and (outcome := kept.take.outcome):
                    texts = (
                        "★" * kept.starred,
                        kept.name,
                        f"{outcome.profile.bits:.1f}" if outcome.profile else "",
                        str(len(outcome.findings(document.settings.book))),
                        str(len({(label.root, label.kind, label.inversion) for label in outcome.labels})),
                    )
                    for column, text in enumerate(texts):
                        item.setText(column, text)
                    item.setFont(1, bold(self) if kept.take in document.rows else self.font())
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    if kept.take is (current or listed[0]).take:
                        self.table.setCurrentItem(item)

    def _star(self) -> None:
        if kept := self._current:
            self.studio.edit("Star a take", partial(edits.with_entry, entry=kept._replace(starred=not kept.starred)))

    def _rename(self) -> None:
        if item := self.table.currentItem():
            self.table.editItem(item, 1)

    def _renamed(self, item: QTreeWidgetItem) -> None:
        kept, self._shown = self._listed[self.table.indexOfTopLevelItem(item)], None
        self.studio.edit(
            "Rename a take", partial(edits.with_entry, entry=kept._replace(name=item.text(1).strip() or kept.name))
        )

    def _bring(self, beside: bool) -> None:
        if kept := self._current:
            self.studio.edit("Bring back a take", partial(edits.brought_back, take=kept.take, beside=beside))
