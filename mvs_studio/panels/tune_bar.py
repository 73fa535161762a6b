"""What was read or guessed about the tune, each a click from being corrected."""

from collections.abc import Callable
from fractions import Fraction

from PySide6.QtWidgets import QToolBar

from mvs_engine.music import CROTCHET, Key, Metre, Score
from mvs_engine.music.editing import in_key, pickup_of, rebarred
from mvs_engine.music.metre import COMMON_TIME
from mvs_engine.music.pitch import MODES, note_name
from mvs_engine.words import counted
from mvs_studio.panels.reading import ReadingButton
from mvs_studio.panels.widgets import choice, label, offer
from mvs_studio.state import edits
from mvs_studio.state.studio import Studio

METRES = ("2/2", "3/2", "4/2", "2/4", "3/4", "4/4", "5/4", "6/4", "8/4", "3/8", "6/8", "9/8", "12/8")


class TuneBar(QToolBar):
    def __init__(self, studio: Studio) -> None:
        super().__init__("Tune", movable=False)
        self.studio = studio
        hint = "It corrects the key at the selected chord, and leaves the notes alone."
        self.tonic = choice("Tonic", {}, lambda _: self._set_key(), f"The tonic. {hint}")
        self.mode = choice("Mode", {mode: mode for mode in MODES}, lambda _: self._set_key(), f"The mode. {hint}")
        self.metre = choice("Time signature", {}, lambda _: self._set_bars())
        self.pickup = choice("Pickup", {}, lambda _: self._set_bars(), "The beats before the first barline")
        self.phrases = label()
        self.phrases.setToolTip("Click the marks above the score to change where phrases end.")
        self.phrases.setMargin(6)
        for widget in (self.tonic, self.mode, self.metre, self.pickup, self.phrases):
            self.addWidget(widget)
        self.reading = ReadingButton(studio)
        self._reading = self.addWidget(self.reading)
        studio.changed.connect(self._refresh)
        studio.selected.connect(self._refresh)
        self._refresh()

    @property
    def _time(self) -> int:
        return self.studio.selection.start if self.studio.selection else 0

    def _refresh(self) -> None:
        tune = self.studio.document.tune
        for widget in (self.tonic, self.mode, self.metre, self.pickup):
            widget.setEnabled(tune is not None)
        self.phrases.setText(counted(len(tune.phrase_ends), "phrase") if tune and tune.melody else "")
        self._reading.setVisible(self.reading.refresh())
        if not tune:
            return
        key, metre, pickup = tune.key_at(self._time), tune.bars[0].metre, pickup_of(tune)
        tonics = sorted({*range(-6, 9), key.tonic}, key=lambda fifths: (4 * fifths % 7, fifths))
        offer(self.tonic, {str(fifths): note_name(fifths) for fifths in tonics}, str(key.tonic))
        self.mode.setCurrentText(key.mode)
        offer(
            self.metre, {name: name for name in METRES} | {str(metre or ""): str(metre or "no metre")}, str(metre or "")
        )
        metre = metre or COMMON_TIME
        lengths = sorted({*range(0, metre.length, max(metre.unit // 2, CROTCHET // 2)), pickup})
        offer(self.pickup, {str(length): _beats(length, metre) for length in lengths}, str(pickup))

    def _correct(self, text: str, change: Callable[[Score], Score]) -> None:
        self.studio.edit(
            text, lambda document: edits.corrected(document, change(document.tune)) if document.tune else document
        )

    def _set_key(self) -> None:
        key = Key(int(self.tonic.currentData()), self.mode.currentData())
        # G♯ major is better known as A♭.
        key = key._replace(tonic=key.tonic - 12 * (key.signature > 7) + 12 * (key.signature < -7))
        self._correct(
            "Correct the key", lambda tune: tune if key == tune.key_at(self._time) else in_key(tune, key, self._time)
        )

    def _set_bars(self) -> None:
        metre, pickup = Metre.named(self.metre.currentData() or str(COMMON_TIME)), int(self.pickup.currentData())
        tune = self.studio.document.tune
        if tune and (self.metre.currentData(), pickup) != (str(tune.bars[0].metre or ""), pickup_of(tune)):
            self._correct("Correct the barring", lambda tune: rebarred(tune, metre, pickup))


def _beats(length: int, metre: Metre) -> str:
    whole, part = divmod(Fraction(length, metre.beat), 1)
    amount = f"{whole or ''} {part or ''}".strip()
    return f"pickup of {amount} beat{'s' * (length > metre.beat)}" if length else "no pickup"
