"""Every command, with its menu and its keys."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from mvs_engine.generation.harmonising import can_harmonise
from mvs_engine.models.spec import Model
from mvs_engine.music.editing import opening, phrase_at
from mvs_engine.theory.numerals import DIALECTS
from mvs_studio import theme
from mvs_studio.help.lessons import lessons
from mvs_studio.state import edits
from mvs_studio.state.document import NO_NOTES, Document, Selection
from mvs_studio.state.preferences import recalled
from mvs_studio.state.studio import BEST_MODEL, OPENING_MODELS
from mvs_studio.writing.midi_keyboard import midi_keyboards

if TYPE_CHECKING:
    from mvs_studio.window import Window

MARKS = {
    "faults": "Faults",
    "differences": "Where the rows differ",
    "surprise": "Colour notes by surprise",
    "strays": "Notes outside the chord",
    "words": "Words",
}
TRANSPOSITIONS = {
    f"{way} {distance}": sign * semitones
    for way, sign in (("Up", 1), ("Down", -1))
    for distance, semitones in (
        ("a semitone", 1),
        ("a tone", 2),
        ("a minor third", 3),
        ("a fourth", 5),
        ("an octave", 12),
    )
}


class Menus:
    def __init__(self, window: "Window") -> None:
        self.window, self.studio = window, window.studio
        self.actions: dict[str, QAction] = {}
        """By their text, without ampersands or dots."""
        self.preferences: dict[str, QAction] = {}
        """The switches that are remembered."""
        self._needs: list[tuple[QAction, str]] = []
        for title, fill in {
            "&File": self._file,
            "&Edit": self._edit,
            "&Harmony": self._harmony,
            "&Teach": self._teach,
            "&Play": self._play,
            "&View": self._view,
            "He&lp": self._help,
        }.items():
            earlier = set(self.actions)
            fill(window.menuBar().addMenu(title))
            if fill in (self._play, self._view):
                self.preferences |= {n: a for n, a in self.actions.items() if n not in earlier and a.isCheckable()}
        window.writer.changed.connect(self._refresh)
        self.studio.changed.connect(self._refresh)
        self.studio.selected.connect(self._refresh)
        self._refresh()

    def _add(self, menu: QMenu, text: str, call: Callable[[], object], keys: str = "", needs: str = "") -> QAction:
        action = self.actions[text.replace("&", "").rstrip("…")] = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: call())
        self._needs += [(action, needs)] * bool(needs)
        return action

    def _switch(self, menu: QMenu, text: str, on: bool, call: Callable[[bool], object], keys: str = "") -> QAction:
        action = self._add(menu, text, lambda: call(action.isChecked()), keys)
        action.setCheckable(True)
        action.setChecked(on)
        return action

    def _one_of(self, menu: QMenu, options: Mapping[str, str], current: str, call: Callable[[str], object]) -> None:
        group = QActionGroup(menu)
        for value, text in options.items():
            group.addAction(self._switch(menu, text, value == current, partial(lambda chosen, _: call(chosen), value)))

    def _refresh(self) -> None:
        document = self.studio.document
        has = {
            "tune": document.tune,
            "melody": document.tune and document.tune.melody,
            "selection": self.studio.selection,
            "place": self.studio.selection or self.window.writer.active,
            "locks": any(document.locks),
            "setting": document.tune and any(document.tune.voices[1:]),
        }
        for action, needs in self._needs:
            action.setEnabled(bool(has[needs]))
        self.actions["Show the tune's own setting"].setChecked(document.shows_own)
        self.actions["Write notes"].setChecked(self.window.writer.active)

    def _file(self, menu: QMenu) -> None:
        files, exports = self.window.files, self.window.exports
        self._add(menu, "&New tune", self.window.writer.new_tune, "Ctrl+N")
        self._add(menu, "&Open…", files.open, "Ctrl+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "&Tunes", self.window.show_tunes, "Ctrl+T")
        self._add(menu, "Co&mpose…", lambda: _bring_up(self.window.composer), "Ctrl+K")
        menu.addSeparator()
        self._add(menu, "&Save the project", files.save, "Ctrl+S", "tune")
        self._add(menu, "Save the project &as…", partial(files.save, afresh=True), "Ctrl+Shift+S", "tune")
        menu.addSeparator()
        self._add(menu, "&Export the highlighted row…", exports.score, "Ctrl+E", "melody")
        self._add(menu, "Export profiles as &CSV…", exports.profiles, needs="tune")
        self._add(
            menu, "Export score and profiles as a p&icture…", partial(exports.picture, self.window.music), needs="tune"
        )
        self._add(menu, "&Print…", exports.print, "Ctrl+P", "melody")
        menu.addSeparator()
        self._add(menu, "&Quit", self.window.close, "Ctrl+Q")

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in map(Path, recalled("recent")):
            self.recent.addAction(path.name.replace("&", "&&"), partial(self.window.files.open_path, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _on_selection(self, text: str, change: Callable[[Document, Selection], Document]) -> None:
        if selection := self.studio.selection:
            self.studio.edit(text, lambda document: change(document, selection))

    def _widen(self, whole: bool) -> None:
        if (selection := self.studio.selection) and (take := self.studio.take):
            start, end = (0, take.score.bars[-1].end) if whole else phrase_at(take.score, selection.start)
            self.studio.select(selection._replace(start=max(start, opening(take.score)), end=end))

    def _edit(self, menu: QMenu) -> None:
        history = self.studio.history
        self.actions["Undo"], self.actions["Redo"] = history.createUndoAction(menu), history.createRedoAction(menu)
        for name, keys in (("Undo", QKeySequence.StandardKey.Undo), ("Redo", QKeySequence.StandardKey.Redo)):
            self.actions[name].setShortcuts(keys)
            menu.addAction(self.actions[name])
        menu.addSeparator()
        self._writing(menu)
        menu.addSeparator()
        on_score = [
            self._add(menu, "Select the &phrase", partial(self._widen, False), "Ctrl+Shift+A", "selection"),
            self._add(menu, "Select the whole &voice or row", partial(self._widen, True), "Ctrl+A", "selection"),
            self._add(
                menu,
                "&Lock or unlock",
                partial(self._on_selection, "Lock or unlock", edits.locked),
                "Ctrl+L",
                "selection",
            ),
            self._add(
                menu,
                "Unlock &all",
                lambda: self.studio.edit("Unlock all", lambda d: replace(d, locks=NO_NOTES)),
                needs="locks",
            ),
            self._add(
                menu,
                "&Regenerate the selection",
                partial(self._on_selection, "Regenerate", edits.regenerated),
                "Ctrl+G",
                "selection",
            ),
            self._add(
                menu,
                "&End the phrase here, or not",
                partial(
                    self._on_selection, "Change a phrase end", lambda old, at: edits.phrase_end_toggled(old, at.start)
                ),
                "Ctrl+.",
                "selection",
            ),
        ]
        self.window.view.addActions(on_score)
        menu.addSeparator()
        moves = menu.addMenu("&Transpose")
        for text, semitones in TRANSPOSITIONS.items():
            change = partial(edits.transposed, semitones=semitones)
            self._add(moves, text, partial(self.studio.edit, "Transpose", change), needs="tune")

    def _writing(self, menu: QMenu) -> None:
        writer = self.window.writer

        def write(on: bool) -> None:
            self.window.show_music()
            (writer.start if on else writer.stop)()

        action = self._switch(menu, "&Write notes", False, write, "N")
        action.setToolTip("Type, click or play notes into the score (N)")
        self._needs.append((action, "tune"))
        self._add(menu, "Add a &bar at the end", writer.add_bar, "Ctrl+B", "tune")
        self._add(menu, "&Insert a bar", writer.insert_bar, "Ins", "place")
        self._add(menu, "Re&move the bar", writer.remove_bar, "Ctrl+Del", "place")
        self.keyboards = menu.addMenu("MIDI &keyboard")
        self.keyboards.aboutToShow.connect(self._list_keyboards)

    def _list_keyboards(self) -> None:
        keyboard, names = self.window.keyboard, midi_keyboards()
        self.keyboards.clear()
        options = {name: name.replace("&", "&&") for name in names}
        self._one_of(self.keyboards, options, keyboard.name or next(iter(names), ""), keyboard.choose)
        if not names:
            self.keyboards.addAction("None is connected").setEnabled(False)

    def _teach(self, menu: QMenu) -> None:
        window = self.window
        self._add(menu, "Make a &worksheet…", lambda: _bring_up(window.worksheets), "Ctrl+Shift+W", "melody")
        self._add(menu, "&Mark exercises…", lambda: _bring_up(window.marking), "Ctrl+Shift+M")
        self._add(menu, "&Ask the corpus", lambda: window.show_panel(window.docks["Ask the corpus"]), needs="melody")
        self._add(menu, "&Hint", window.hinter.ask, "Ctrl+H", "melody")
        menu.addSeparator()
        self._add(menu, "&Project", lambda: window.projector.present(), "F5", "melody")
        self._add(
            menu, "Project a &blind comparison", lambda: window.projector.present(blind=True), "Shift+F5", "melody"
        )
        window.view.addActions([self.actions["Ask the corpus"], self.actions["Hint"]])

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "&Terms…", lambda: _bring_up(self.window.terms), "F1")
        self._add(menu, "&Keys…", lambda: _bring_up(self.window.shortcuts), "Ctrl+/")
        menu.addSeparator()
        for lesson in lessons():
            self._add(menu, f"Lesson: {lesson.title}", partial(self.window.guide.teach, lesson))

    def _harmonise(self, text: str, change: Callable[[Document], Document]) -> None:
        self.window.writer.stop()
        written = self.studio.document.tune
        self.studio.edit(text, lambda document: change(edits.within_compass(document)))
        if written and (tune := self.studio.document.tune) and tune.key != written.key:
            self.studio.said.emit(f"The tune was transposed to {tune.key}, to bring it into a soprano's range.", False)

    def _harmony(self, menu: QMenu) -> None:
        self._add(menu, "&Harmonise", partial(self._harmonise, "Harmonise", edits.harmonised), "Ctrl+Return", "melody")
        self._add(menu, "&Another", partial(self._harmonise, "Another", edits.another), "Ctrl+R", "melody")
        menu.addSeparator()
        self.models = menu.addMenu("&Models")
        self.models.aboutToShow.connect(self._list_models)
        self._add(menu, "&Edit, select, train and compare models…", lambda: _bring_up(self.window.workbench), "Ctrl+M")
        menu.addSeparator()
        own = self._switch(
            menu,
            "Show the tune's &own setting",
            False,
            lambda on: self.studio.edit("Show the own setting", lambda d: replace(d, shows_own=on)),
        )
        self._needs.append((own, "tune"))
        self._add(menu, "Profile the me&lody", lambda: self._read_with(self.studio.shelf.built_in["v0"]), needs="tune")
        self.readers = menu.addMenu("&Profile the tune as written with")
        self.readers.aboutToShow.connect(self._list_readers)
        self._needs.append((self.readers.menuAction(), "tune"))

    def _read_with(self, model: Model) -> None:
        self.studio.edit("Profile the tune", partial(edits.read_by, model=model))

    def _list_readers(self) -> None:
        self.readers.clear()
        for model in self.studio.shelf.models.values():
            self.readers.addAction(model.title.replace("&", "&&"), partial(self._read_with, model))

    def _list_models(self) -> None:
        chosen = self.studio.document.models
        self.models.clear()
        shelf = self.studio.shelf
        every = dict.fromkeys([*filter(can_harmonise, shelf.models.values()), *chosen])
        research = [
            model for model in every if model.name in shelf.built_in and model.name not in (*OPENING_MODELS, BEST_MODEL)
        ]
        for model in [*(model for model in every if model not in research), *research]:
            if model is next(iter(research), None):
                self.models.addSection("Research")
            action = self._switch(
                self.models, model.title.replace("&", "&&"), model in chosen, partial(self._choose_model, model)
            )
            action.setEnabled(chosen != (model,))
            action.setStatusTip(model.description)
        self.models.addSeparator()
        self._add(self.models, "Add a model file…", self.window.files.add_model)

    def _choose_model(self, model: Model, wanted: bool) -> None:
        others = [other for other in self.studio.document.models if other != model]
        self.studio.edit(
            "Choose models", partial(edits.with_models, models=sorted(others + [model] * wanted, key=lambda m: m.name))
        )

    def _play(self, menu: QMenu) -> None:
        player = self.window.player
        play = self._add(menu, "&Play", player.toggle, "Space", "tune")
        player.changed.connect(lambda: play.setIconText("■ Stop" if player.score else "▶ Play"))
        play.setIconText("▶ Play")
        self._switch(menu, "&Loop", False, player.set_loop).setToolTip("Loop the phrase, or the selected passage")
        self._switch(menu, "Lengthen &fermatas", True, lambda on: player.set_manner(pauses=on))
        menu.addSeparator()
        self._one_of(
            menu, {"organ": "Organ", "piano": "Piano"}, "organ", lambda name: player.set_manner(instrument=name)
        )
        self.outputs = menu.addMenu("Play &through")
        self.outputs.aboutToShow.connect(self._list_outputs)

    def _list_outputs(self) -> None:
        from mvs_studio.sound.midi_port import MidiPort, midi_ports  # The window need not wait for mido.

        player, ports = self.window.player, midi_ports()
        self.outputs.clear()
        current = player.output.name if isinstance(player.output, MidiPort) else ""
        options = {"": "Speakers"} | {port: port.replace("&", "&&") for port in ports}
        self._one_of(
            self.outputs,
            options,
            current,
            lambda port: player.set_output(MidiPort(port) if port else self.window.speakers),
        )
        if not ports:
            self.outputs.addAction("This computer has no MIDI ports").setEnabled(False)

    def _view(self, menu: QMenu) -> None:
        view = self.window.view
        self._one_of(
            menu.addMenu("Chord &labels"),
            DIALECTS | {"": "No labels"},
            view.display.dialect,
            lambda name: view.set_display(dialect=name),
        )
        for name, text in MARKS.items():
            self._switch(
                menu, text, getattr(view.display, name), partial(lambda mark, on: view.set_display(**{mark: on}), name)
            )
        menu.addSeparator()
        for number, dock in enumerate(self.window.docks.values(), 1):
            self._switch(
                menu, f"{dock.windowTitle()} panel", False, partial(self.window.show_panel, dock), f"Ctrl+{number}"
            )
        menu.addSeparator()
        self._add(menu, "Zoom &in", lambda: view.set_zoom(view.zoom * 1.2), "Ctrl+=")
        self._add(menu, "Zoom &out", lambda: view.set_zoom(view.zoom / 1.2), "Ctrl+-")
        self._add(menu, "&Fit the height", lambda: view.set_zoom(1), "Ctrl+0")
        self._one_of(
            menu.addMenu("&Colours"),
            {"system": "As the system", "light": "Light", "dark": "Dark"},
            "system",
            theme.use_scheme,
        )


def _bring_up(window: QWidget) -> None:
    window.show()
    window.raise_()
    window.activateWindow()
