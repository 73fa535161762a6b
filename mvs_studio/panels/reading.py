"""How the file was read: which of its tunes, which line as the melody, and how its rhythm was found."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QToolButton

from mvs_engine.formats import read_bytes
from mvs_studio.state.studio import Studio

RHYTHMS = {
    "auto": "The simplest that fits",
    "crotchets": "To the nearest crotchet",
    "quavers": "To the nearest quaver",
    "semiquavers": "To the nearest semiquaver",
    "triplets": "To the nearest triplet",
    "free": "Following the player's tempo",
}
LONGEST_NAME = 16


class ReadingButton(QToolButton):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio, self.choices = studio, QMenu(self)
        self.setAccessibleName("How the file is read")
        self.setToolTip("Choose another line as the melody, another of the file's tunes, or how MIDI is quantised")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(self.choices)
        self.choices.setStyleSheet("QMenu {menu-scrollable: 1}")
        self.choices.aboutToShow.connect(self._list)

    def refresh(self) -> bool:
        """Returns whether there is anything to choose."""
        if not (source := self.studio.document.source):
            return False
        facts = [f"tune {source.choices.tune + 1} of {len(source.tunes)}"] * (len(source.tunes) > 1)
        facts += [f"melody: {source.parts[source.choices.part][:LONGEST_NAME]}"] * (len(source.parts) > 1)
        facts += [f"rhythm: {source.rhythm}"] * bool(source.rhythm)
        self.setText(", ".join(facts).replace("&", "&&") + "  ")
        return bool(facts)

    def _list(self) -> None:
        self.choices.clear()
        if not (source := self.studio.document.source):
            return
        sections: dict[str, tuple[str, dict[Any, str], object]] = {
            "part": ("Melody", dict(enumerate(source.parts)), source.choices.part),
            "rhythm": ("Rhythm", RHYTHMS if source.rhythm else {}, source.rhythm),
            "tune": ("Tune", dict(enumerate(source.tunes)), source.choices.tune),
        }
        for field, (title, options, current) in sections.items():
            if len(options) > 1:
                self.choices.addSection(title)
                for value, text in options.items():
                    action = self.choices.addAction(text.replace("&", "&&"), partial(self._read, field, value))
                    action.setCheckable(True)
                    action.setChecked(value == current)

    def _read(self, field: str, value: Any) -> None:
        if source := self.studio.document.source:
            choices = replace(replace(source.choices, part=0) if field == "tune" else source.choices, **{field: value})
            self.studio.jobs.start(
                "open",
                "files",
                lambda _: read_bytes(source.name, source.data, choices),
                lambda again: self.studio.open_tune(again.score, source=again),
            )
