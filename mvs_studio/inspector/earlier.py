"""Which earlier notes mattered to a network."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem

from mvs_engine.music.score import sounding
from mvs_studio.inspector.page import Bench, Page, Subject
from mvs_studio.panels.widgets import VALUE, down, entry, label, table

ABOUT = "The bits that this whole choice, rhythm and all, loses (+) or gains (−) if an earlier one is not heard."
LIT, NOTICEABLE, BAR = 3, 0.05, 10


class EarlierPage(Page):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.table = table("Earlier notes", ["Place", "Notes", "Bits", ""])
        self._strongest: list[int] = []
        self.setLayout(down(self.table, label(f"{ABOUT} Those that matter most are lit.", wrap=True), margin=2))
        self.table.currentItemChanged.connect(self._light)

    def fill(self, subject: Subject) -> None:
        self.table.clear()
        self._strongest = []
        self.ask(
            lambda explainer: explainer.influences(subject.explanation.chord), lambda bits: self._show(subject, bits)
        )

    def _show(self, subject: Subject, influences: dict[int, float]) -> None:
        score, most = subject.take.score, max([1, *map(abs, influences.values())])
        for time, bits in reversed(influences.items()):
            notes = [sounding(voice, time) for voice in reversed(score.voices[: self._voices])]
            names, bar = " ".join(str(note.pitch) for note in notes if note), "█" if bits > 0 else "░"
            texts = [score.where(time), names, f"{bits:+.2f}", bar * round(BAR * abs(bits) / most)]
            self.table.addTopLevelItem(entry(texts, [time, None, bits]))
        ranked = sorted(influences, key=lambda time: -abs(influences[time]))
        self._strongest = [time for time in ranked[:LIT] if abs(influences[time]) >= NOTICEABLE]
        self._light(None)

    @property
    def _voices(self) -> int:
        return len(self.subject.explanation.chosen.pitches) if self.subject else 0

    def _light(self, item: QTreeWidgetItem | None) -> None:
        times = [item.data(0, VALUE)] if item else self._strongest
        self.bench.view.light((voice, time) for voice in range(self._voices * self.isVisible()) for time in times)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._light(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self.bench.view.light(())
