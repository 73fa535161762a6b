"""The toolbar: harmonising on the left, listening on the right."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QSlider, QSpinBox, QToolBar, QToolButton

from mvs_engine.corpus.loading import style_name
from mvs_engine.music import VOICE_NAMES, VOICES
from mvs_studio.panels.widgets import button, choice, having, label, offer
from mvs_studio.sound.player import Player
from mvs_studio.state import edits

TEXTURES = {"style": "Full texture", "plain": "Plain chords"}
MORE = "…"
METHODS = {"search": "Search", "sample": "Sample"}


class MainBar(QToolBar):
    def __init__(self, player: Player, actions: Mapping[str, QAction]) -> None:
        super().__init__("Main", movable=False)
        self.player, self.studio, self._drags = player, player.studio, 0
        self.harmonise = button("Harmonise", actions["Harmonise"].trigger, "Add alto, tenor and bass (Ctrl+Enter)")
        self.harmonise.setStyleSheet(
            "QPushButton:enabled {background: #2f74b5; color: white} QPushButton:disabled {background: #30808080}"
            "QPushButton {font-weight: bold; padding: 5px 14px}"
        )
        self.corpus = choice("Style", {}, self._set_style, "The music that the models learn from")
        self.corpus.setSizeAdjustPolicy(self.corpus.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.corpus.setMinimumContentsLength(7)
        self._more_styles = actions["Styles panel"]
        self.texture = choice(
            "Texture",
            TEXTURES,
            lambda name: self._set("Change the texture", texture=name),
            "With the style's passing notes and suspensions, or one chord to a beat",
        )
        self.method = choice(
            "Method",
            METHODS,
            lambda name: self._set("Change the method", method=name),
            "A search that keeps the rules, or random sampling as in Whorley's thesis",
        )
        self.adventure = having(QSlider(Qt.Orientation.Horizontal), maximum=100, singleStep=5)
        self.adventure.setFixedWidth(110)
        self.adventure.setAccessibleName("Safe to adventurous")
        self.adventure.setToolTip("Moves all the thresholds together. The seed stays the same.")
        self.adventure.sliderPressed.connect(self._new_drag)
        self.adventure.valueChanged.connect(
            lambda value: self._set("Change the adventure", (self, self._drags), adventure=value / 100)
        )
        self.tempo = having(
            QSpinBox(),
            minimum=30,
            maximum=200,
            value=player.manner.tempo,
            singleStep=5,
            suffix=" bpm",
            keyboardTracking=False,
        )
        self.tempo.setAccessibleName("Tempo")
        self.tempo.valueChanged.connect(lambda tempo: player.set_manner(tempo=tempo))
        self.addActions([actions["Open"], actions["Tunes"]])
        self.addSeparator()
        self.addWidget(self.harmonise)
        self.addAction(actions["Another"])
        for widget in (
            self.corpus,
            self.texture,
            self.method,
            label("  Safe "),
            self.adventure,
            label(" Adventurous  "),
        ):
            self.addWidget(widget)
        self.addSeparator()
        self.addActions([actions["Play"], actions["Loop"]])
        self.addWidget(self.tempo)
        self.voices = {voice: QToolButton() for voice in VOICES}
        for (voice, toggle), name in zip(self.voices.items(), VOICE_NAMES, strict=True):
            toggle.setText(voice)
            toggle.setCheckable(True)
            toggle.setChecked(True)
            toggle.setAccessibleName(f"Hear the {name}")
            toggle.setToolTip(f"Hear the {name}. Shift-click to hear it alone.")
            toggle.clicked.connect(partial(self._hear, voice))
            self.addWidget(toggle)
        self.studio.changed.connect(self._refresh)
        self.studio.styles.changed.connect(self._refresh)
        self._refresh()

    def _new_drag(self) -> None:
        self._drags += 1

    def _set(self, text: str, gesture: object = None, **changes: object) -> None:
        self.studio.edit(text, lambda document: edits.with_settings(document, **changes), gesture)

    def _set_style(self, source: str) -> None:
        if source == MORE:
            if not self._more_styles.isChecked():
                self._more_styles.trigger()
            self._refresh()
        elif source:
            self.studio.edit("Change the style", partial(edits.with_corpus, corpus=(source,)))

    def _hear(self, voice: str, _: bool = False) -> None:
        if Qt.KeyboardModifier.ShiftModifier in QGuiApplication.keyboardModifiers():
            for other, toggle in self.voices.items():
                toggle.setChecked(other == voice or self.player.manner.voices == voice)
        self.player.set_manner(voices="".join(other for other, toggle in self.voices.items() if toggle.isChecked()))

    def _refresh(self) -> None:
        document = self.studio.document
        styles, current = {source: style_name(source) for source in self.studio.styles.sources}, document.corpus[0]
        if document.corpus != (current,) or current not in styles:
            styles[current := ""] = " + ".join(map(style_name, document.corpus))
        offer(self.corpus, styles | {MORE: "More…"}, current)
        self.harmonise.setEnabled(bool(document.tune and document.tune.melody))
        self.texture.setCurrentIndex(self.texture.findData(document.settings.texture))
        self.method.setCurrentIndex(self.method.findData(document.settings.method))
        with QSignalBlocker(self.adventure):
            self.adventure.setValue(round(100 * document.settings.adventure))
