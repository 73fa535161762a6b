"""The faults in every row, and the rules that find them."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QTabWidget, QWidget

from mvs_engine.music import VOICE_NAMES, Key
from mvs_engine.theory.checker import Finding
from mvs_engine.theory.rules import PROFILES, RULES
from mvs_engine.theory.rules.book import RuleBook
from mvs_studio.panels.widgets import across, choice, down, label, paragraphs
from mvs_studio.sound.player import Player
from mvs_studio.state import edits
from mvs_studio.state.document import Selection
from mvs_studio.state.studio import Studio

LISTED = 300
"""Findings in the list; the score shows them all."""


class FaultPanel(QWidget):
    def __init__(self, studio: Studio, player: Player) -> None:
        super().__init__()
        self.studio, self._player = studio, player
        self._findings: list[tuple[int, Finding]] = []
        self.profile = choice("Rules", PROFILES, lambda name: self._use(RuleBook(name)))
        self.list, self.rules = paragraphs("Faults"), QListWidget()
        self.rules.setAccessibleName("Rules in force")
        self.none = label("No faults under these rules.")
        for rule in RULES:
            QListWidgetItem(rule.title, self.rules).setToolTip(rule.sentence.format(voices="voices", notes="…"))
        notes = {str(midi): str(Key(0, "major").pitch(midi)) for midi in range(36, 85)}
        self.ranges: list[list[QComboBox]] = [
            [
                choice(f"{end} {name} note", {limit: "any"} | notes, lambda _: self._set_ranges())
                for end, limit in (("Lowest", "0"), ("Highest", "127"))
            ]
            for name in VOICE_NAMES
        ]
        found, rules, tabs = QWidget(), QWidget(), QTabWidget()
        found.setLayout(down(self.none, self.list, margin=4))
        ranges = (
            across(name.capitalize(), None, low, "to", high)
            for name, (low, high) in zip(VOICE_NAMES, self.ranges, strict=True)
        )
        rules.setLayout(
            down(self.rules, *ranges, label("The search follows these from the next Harmonise.", True), margin=4)
        )
        tabs.addTab(found, "Found")
        tabs.addTab(rules, "Rules")
        self.setLayout(down(self.profile, tabs))
        self.list.itemClicked.connect(self._show)
        self.list.itemActivated.connect(self._show)
        self.rules.itemChanged.connect(self._switch)
        studio.changed.connect(self._refresh)

    @property
    def _book(self) -> RuleBook:
        return self.studio.document.settings.book

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _use(self, book: RuleBook) -> None:
        self.studio.edit("Change the rules", partial(edits.with_settings, book=book))

    def _switch(self, item: QListWidgetItem) -> None:
        book, name = self._book, {RULES[self.rules.row(item)].name}
        on = item.checkState() == Qt.CheckState.Checked
        self._use(
            replace(book, on=book.on | name if on else book.on - name, off=book.off - name if on else book.off | name)
        )

    def _set_ranges(self) -> None:
        ends = (sorted(int(box.currentData()) for box in boxes) for boxes in self.ranges)
        self._use(replace(self._book, ranges=tuple((low, high) for low, high in ends)))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        book, document = self._book, self.studio.document
        self.profile.setCurrentIndex(self.profile.findData(book.profile))
        with QSignalBlocker(self.rules):
            for number, rule in enumerate(RULES):
                self.rules.item(number).setCheckState(
                    Qt.CheckState.Checked if book.applies(rule) else Qt.CheckState.Unchecked
                )
        for boxes, ends in zip(self.ranges, book.terms.ranges, strict=True):
            for box, midi in zip(boxes, ends, strict=True):
                box.setCurrentIndex(box.findData(str(midi)))
        findings = [
            (row, f) for row, take in enumerate(document.rows) if take.outcome for f in take.outcome.findings(book)
        ]
        self.none.setVisible(not findings)
        if findings != self._findings:
            self._findings = findings
            self.list.clear()
            for row, finding in findings[:LISTED]:
                place = f"{document.name_of(document.rows[row])}, bar {finding.bar}, beat {finding.beat:g}"
                self.list.addItem(f"{place}: {finding.rule.title}\n{finding.sentence}")

    def _show(self, item: QListWidgetItem) -> None:
        row, finding = self._findings[self.list.row(item)]
        score = self.studio.document.rows[row].score
        self.studio.select(Selection(row, finding.start, finding.end + 1))
        self._player.audition(score, (finding.start, finding.end + score.bar_at(finding.end).beat))
