"""Composing a tune."""

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QSpinBox, QWidget

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.generation.composing import Form, can_compose, compose, phrase_lengths
from mvs_engine.generation.settings import Settings
from mvs_engine.music import Key, Metre, Score
from mvs_studio.panels.tune_bar import METRES
from mvs_studio.panels.widgets import across, button, choice, down, having, label, offer
from mvs_studio.state.studio import Studio

KEYS = [Key(signature + 3 * minor, mode) for minor, mode in enumerate(("major", "minor")) for signature in range(-6, 7)]


class Composer(QDialog):
    def __init__(self, parent: QWidget, studio: Studio) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compose")
        self.studio, form = studio, Form()
        self.model = choice("Model", {}, lambda _: None)
        self.key = choice("Key", {str(key): str(key) for key in KEYS}, lambda _: None)
        self.metre = choice("Time signature", {name: name for name in METRES}, self._set_metre)
        self.start = having(QSpinBox(), minimum=1, accessibleName="Starting beat")
        self.phrases = having(QLineEdit(".".join(map(str, form.phrases))), accessibleName="Notes in each phrase")
        self.seed = having(QSpinBox(), maximum=10**9, value=1, accessibleName="Seed")
        self.problem, self.go, rows = label(wrap=True), button("Compose", self._compose), QFormLayout()
        for widget in (self.model, self.key, self.metre, self.start, self.phrases, self.seed):
            rows.addRow(widget.accessibleName(), widget)
        layout = down(self.problem, across(None, button("Close", self.close), self.go), margin=12)
        layout.insertLayout(0, rows)
        self.setLayout(layout)
        self.go.setDefault(True)
        self.key.setCurrentText(str(form.key))
        self.metre.setCurrentText(str(form.metre))
        self._set_metre(str(form.metre))
        studio.shelf.changed.connect(self._list_models)
        self._list_models()

    def _list_models(self) -> None:
        models = [model for model in self.studio.shelf.models.values() if can_compose(model)]
        offer(self.model, {m.name: f"{m.title}: {'a melody' if m.melodic else 'four parts, blind'}" for m in models})

    def _set_metre(self, name: str) -> None:
        metre = Metre.named(name)
        self.start.setMaximum(metre.length // metre.beat)
        self.start.setValue(self.start.maximum())

    def _compose(self) -> None:
        model, document = self.studio.shelf.models[self.model.currentData()], self.studio.document
        settings = Settings(seed=self.seed.value(), adventure=document.settings.adventure)
        try:
            key, metre = Key.named(self.key.currentData()), Metre.named(self.metre.currentData())
            form = Form(key, metre, self.start.value(), phrase_lengths(self.phrases.text()))
        except InputError as error:
            self.problem.setText(f"⚠ {error}")
            return

        def done(score: Score) -> None:
            self.studio.open_tune(score, composer=model)
            self.seed.setValue(settings.seed + 1)

        self.problem.setText("")
        self.studio.jobs.start(
            "open",
            "music",
            lambda job: compose(form, model, load_corpus(document.corpus, job.progress), settings, job.progress),
            done,
            lambda cause: self.problem.setText(f"⚠ {cause}"),
        )
