"""One student's exercise: the score, the findings, and the teacher's verdict on each."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QListWidgetItem, QWidget

from mvs_engine.engraving.mei import Row, captions_for
from mvs_engine.music import Score
from mvs_engine.teaching.handouts import fault_line
from mvs_engine.teaching.marking import Script, Verdict
from mvs_engine.teaching.repairing import Repair, repair_sentence
from mvs_engine.teaching.reports import annotated_row, letter
from mvs_engine.teaching.trials import changed
from mvs_engine.theory.analysis import analyse
from mvs_engine.theory.checker import Finding
from mvs_studio.panels.widgets import across, bold, button, down, having, label, paragraphs
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.marks import Marks
from mvs_studio.score.stand import Stand
from mvs_studio.sound.player import Player
from mvs_studio.state.document import Selection


class ScriptView(QWidget):
    judged = Signal(object)
    """With the script as it now is."""

    def __init__(self, player: Player, engraver: Engraver) -> None:
        super().__init__()
        self._player, self.script, self.dialect, self._span = player, Script(""), "uk", (0, 0)
        self.heading, self.stand = label(wrap=True), Stand(player, engraver, "The exercise", self._mark)
        self.heading.setFont(bold(self))
        self.findings, self.rarities = paragraphs("Faults"), paragraphs("Unusual chords")
        self.dismiss = button("Dismiss", self._dismiss, "It will not be counted or printed. Click again to restore it")
        self.mend = having(
            button("Show the repair", self._show_repair, "Set it under the student's notes, and play it"),
            checkable=True,
        )
        self.comment = having(
            QLineEdit(placeholderText="Your comment on this finding"), accessibleName="Comment on the finding"
        )
        self.overall = having(
            QLineEdit(placeholderText="Your comment on the whole exercise"), accessibleName="Comment on the exercise"
        )
        self.play = button("Play it all", self._play_all)
        lists = across(down("Faults", self.findings, margin=0), down("Unusual, but not wrong", self.rarities, margin=0))
        layout = down(
            self.heading,
            self.stand,
            lists,
            across(self.dismiss, self.mend, self.comment),
            across(self.play, self.overall),
            margin=0,
        )
        for box, index, share in ((lists, 0, 2), (lists, 1, 1), (layout, 1, 2), (layout, 2, 1)):
            box.setStretch(index, share)
        self.setLayout(layout)
        self.findings.currentRowChanged.connect(self._choose)
        self.rarities.currentRowChanged.connect(self._choose_rarity)
        for listing in (self.findings, self.rarities):
            listing.clicked.connect(self._play)
            listing.activated.connect(self._play)
        self.stand.clicked.connect(self._choose_near)
        self.comment.textEdited.connect(lambda text: self._judge(self.finding, comment=text))
        self.overall.textEdited.connect(lambda text: self._judge(None, comment=text))

    def show_script(self, script: Script, dialect: str) -> None:
        self.script, self.dialect, self._span = script, dialect, (0, 0)
        about = f"{script.score.title}, in {script.score.key}. " if script.score else ""
        self.heading.setText(f"{script.student}: {about}{script.state}" if script.student else "")
        self.overall.setText(script.verdict(None).comment)
        self.findings.clear()
        self.rarities.clear()
        for _ in script.findings:
            QListWidgetItem(self.findings)
        if score := script.score:
            self.rarities.addItems(
                [f"[{letter(n)}] At {score.where(r.end)}, {r.sentence}" for n, r in enumerate(script.rarities)]
            )
        self.setEnabled(score is not None)
        self.findings.setCurrentRow(0)
        self._choose()

    @property
    def finding(self) -> Finding | None:
        row = self.findings.currentRow()
        return self.script.findings[row] if 0 <= row < len(self.script.findings) else None

    @property
    def _repair(self) -> Repair:
        row = self.findings.currentRow()
        return self.script.repairs[row] if 0 <= row < len(self.script.repairs) else ()

    @property
    def _mended(self) -> Score | None:
        return (
            changed(self.script.score, self._repair)
            if self.script.score and self._repair and self.mend.isChecked()
            else None
        )

    def _choose(self) -> None:
        if finding := self.finding:
            self._span = finding.start, finding.end
            self.rarities.setCurrentRow(-1)
        self.comment.setText(self.script.verdict(finding).comment if finding else "")
        self._refresh()

    def _choose_rarity(self, row: int) -> None:
        if 0 <= row < len(self.script.rarities):
            self._span = self.script.rarities[row].start, self.script.rarities[row].end
            self.findings.setCurrentRow(-1)
            self._refresh()

    def _choose_near(self, _: int, time: int) -> None:
        if distances := [max(finding.start - time, time - finding.end, 0) for finding in self.script.findings]:
            self.findings.setCurrentRow(distances.index(min(distances)))
            self._play()

    def _refresh(self) -> None:
        script, score, finding = self.script, self.script.score, self.finding
        for number, one in enumerate(script.findings[: self.findings.count()]):
            verdict, item = script.verdict(one), self.findings.item(number)
            repair = [repair_sentence(score, repair) for repair in script.repairs[number : number + 1] if score]
            item.setText(
                " ".join([fault_line(number + 1, one), *repair, *[f"“{verdict.comment}”"] * bool(verdict.comment)])
            )
            (font := item.font()).setStrikeOut(verdict.dismissed)
            item.setFont(font)
        for widget in (self.dismiss, self.comment):
            widget.setEnabled(finding is not None)
        self.mend.setEnabled(bool(self._repair))
        self.dismiss.setText("Restore" if finding and script.verdict(finding).dismissed else "Dismiss")
        rows = [annotated_row(script, score, self.dialect)] if score else []
        if mended := self._mended:
            below = captions_for(mended, analyse(mended) if self.dialect else (), self.dialect)[0]
            rows.append(
                Row(
                    mended, below=below, above=[(self._repair[0].note.onset, "repaired")], unfinished=rows[0].unfinished
                )
            )
        self.stand.show_rows(rows, self._span[0])

    def _mark(self, marks: Marks) -> None:
        if self.script.score is marks.sheet.rows[0].score:
            if self.finding or self.rarities.currentRow() >= 0:
                marks.selection(Selection(0, self._span[0], self._span[1] + 1))
            marks.faults(0, self.script.upheld)
            if len(marks.sheet.rows) > 1:
                marks.lit(1, [(change.voice, change.note.onset) for change in self._repair])

    def _judge(self, finding: Finding | None, comment: str | None = None, dismissed: bool | None = None) -> None:
        old = self.script.verdict(finding)
        new = Verdict(old.dismissed if dismissed is None else dismissed, old.comment if comment is None else comment)
        self.script = self.script.judged(finding, new)
        self.judged.emit(self.script)
        self._refresh()

    def _dismiss(self) -> None:
        if finding := self.finding:
            self._judge(finding, dismissed=not self.script.verdict(finding).dismissed)

    def _show_repair(self) -> None:
        self._refresh()
        self._play()

    def _play(self) -> None:
        if score := self._mended or self.script.score:
            beat = score.bar_at(self._span[0]).beat
            self._player.stop()
            self._player.audition(score, (max(self._span[0] - beat, score.bars[0].start), self._span[1] + beat))

    def _play_all(self) -> None:
        playing = self._player.performance is not None
        self._player.stop()
        if self.script.score and not playing:
            self._player.audition(self.script.score, pauses=True)
