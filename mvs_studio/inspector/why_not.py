"""Another chord against the chosen one, viewpoint by viewpoint."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from mvs_engine.errors import InputError
from mvs_engine.explanation.explainer import Alternative, Comparison
from mvs_engine.explanation.sentences import percent
from mvs_engine.music import Pitch
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.words import sentence
from mvs_studio.inspector.page import Bench, Page, Subject, task_words
from mvs_studio.panels.widgets import across, button, down, entry, label, table, wrapped
from mvs_studio.state import edits


class WhyNotPage(Page):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._pitches: tuple[Pitch, ...] = ()
        self.notes = QLineEdit(placeholderText="C3 G3 E4")
        self.notes.setAccessibleName("Bass, tenor and alto")
        self.notes.setToolTip("Type the bass, tenor and alto, and press Enter. Middle C is C4.")
        self.result = label(wrap=True)
        self.table = table("Contributions", ("Bits", "Prefers", "Viewpoint"))
        self.hear = button("Hear it", lambda: self.play_in_context(Alternative(self._pitches, 0, 0, None, False, "")))
        self.use = button("Use it", self._use, "Put this chord in, lock it, and regenerate what follows")
        self.setLayout(
            down(
                across("Bass, tenor, alto", self.notes),
                self.result,
                self.table,
                across(None, self.hear, self.use),
                margin=2,
            )
        )
        self.notes.returnPressed.connect(self._compare)

    def fill(self, subject: Subject) -> None:
        self.consider(
            next((other for other in subject.explanation.alternatives if not other.chosen), subject.explanation.chosen)
        )

    def consider(self, other: Alternative) -> None:
        self.notes.setText(
            " ".join(map(str, reversed(other.pitches[1:] or other.pitches))).replace("♯", "#").replace("♭", "b")
        )
        self._compare()

    def _compare(self) -> None:
        if not self.subject:
            return
        chosen, chord = self.subject.explanation.chosen, self.subject.explanation.chord
        self.table.clear()
        self._pitches = ()
        try:
            typed = [Pitch.named(name.capitalize()) for name in reversed(self.notes.text().replace(",", " ").split())]
            pitches = (*chosen.pitches[: len(chosen.pitches) > 1 and len(typed) == 3], *typed)
            if len(pitches) != len(chosen.pitches) or not all(0 < pitch.midi < 128 for pitch in pitches):
                raise InputError("type the bass, tenor and alto, as in C3 G3 E4")
        except InputError as error:
            self._refuse(str(error))
        else:
            self._pitches = pitches
            self.ask(
                lambda explainer: explainer.why_not(chord, [pitch.midi for pitch in pitches]), self._show, self._refuse
            )
        self.hear.setEnabled(bool(self._pitches))
        self.use.setEnabled(len(self._pitches) == 4 and self._pitches[0] == chosen.pitches[0])

    def _refuse(self, why: str) -> None:
        self.result.setText(sentence(why))

    def _show(self, comparison: Comparison) -> None:
        if not self.subject:
            return
        chosen = self.subject.explanation.chosen
        other = comparison.other
        total = sum(comparison.contributions.values())
        odds = f"{percent(other.probability)} against the chosen chord's {percent(chosen.probability)}"
        difference = f"{abs(total):.2f} bits {'less' if total > 0 else 'more'} likely"
        self.result.setText(
            f"This chord ({self.bench.name(other)}) has {odds}: {difference}. {sentence(other.verdict)}".strip()
        )
        for (task, source), bits in sorted(comparison.contributions.items(), key=lambda pair: -abs(pair[1])):
            if abs(bits) > 1e-9:
                words = source.words if isinstance(source, Viewpoint) else source
                item = entry(
                    [f"{bits:+.2f}", "◀ chosen" if bits > 0 else "this ▶", wrapped(f"{task}: {words}", 36)], [bits]
                )
                item.setToolTip(
                    2, f"{task_words(task)}\n{words}\n{source.printed if isinstance(source, Viewpoint) else ''}".strip()
                )
                self.table.addTopLevelItem(item)

    def _use(self) -> None:
        if subject := self.subject:
            span = subject.explanation.start, subject.explanation.end
            self.bench.view.studio.edit(
                "Use another chord", partial(edits.with_chord, row=subject.row, span=span, pitches=self._pitches)
            )
