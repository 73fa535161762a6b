"""The terms and the keys, in one window that can be searched."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from mvs_engine.theory.rules import RULES
from mvs_engine.viewpoints.primitives import PRIMITIVES
from mvs_studio.keys import Binding
from mvs_studio.panels.widgets import down, having

Sections = Mapping[str, Sequence[tuple[str, str]]]
ON_THE_SCORE = [
    ("Left, Right", "Step by chord; with Shift, select"),
    ("Home, End", "Go to the first or last chord"),
    ("Up, Down", "Change row"),
    ("Alt+Up, Alt+Down", "Change voice"),
    ("Esc", "Select nothing"),
]


def terms() -> Sections:
    glossary = tomllib.loads((files("mvs_resources") / "terms.toml").read_text("utf-8"))
    sentences = ((rule.title, rule.sentence.replace(" ({notes})", "")) for rule in RULES)
    return {
        "Terms": list(glossary.items()),
        "Faults": [
            (title, text.format(voices="voices" if _of_several(text) else "voice")) for title, text in sentences
        ],
        "Viewpoints": [(name, f"{one.words.capitalize()}. {one.description}") for name, one in PRIMITIVES.items()],
    }


def _of_several(sentence: str) -> bool:
    return sentence.partition("{voices}")[2].startswith((" move ", " have", " go ", " are ", " both", ", one", " ("))


def shortcuts(actions: Mapping[str, QAction], entry: Iterable[Binding], projector: Iterable[Binding]) -> Sections:
    def native(keys: QKeySequence | str) -> str:
        return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)

    def rows(bindings: Iterable[Binding]) -> list[tuple[str, str]]:
        return [("  ".join(map(native, binding.calls)), binding.words) for binding in bindings]

    commands = [
        (native(action.shortcut()), name) for name, action in actions.items() if not action.shortcut().isEmpty()
    ]
    return {
        "Commands": commands,
        "On the score": ON_THE_SCORE,
        "Writing notes": rows(entry),
        "On the projector": rows(projector),
    }


class Reference(QDialog):
    def __init__(self, parent: QWidget, title: str, sections: Sections) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._sections = sections
        self.search = having(QLineEdit(placeholderText="Search", clearButtonEnabled=True), accessibleName="Search")
        self.text = having(QTextBrowser(), accessibleName=title)
        self.setLayout(down(self.search, self.text))
        self.search.textChanged.connect(self._fill)
        self.resize(680, 620)
        self._fill()

    def _fill(self) -> None:
        """Entries that are named by the words come before those that only mention them."""
        wanted, parts = self.search.text().strip().casefold(), []
        for heading, entries in self._sections.items():
            found = [entry for entry in entries if wanted in " ".join(entry).casefold()]
            found.sort(key=lambda entry: wanted not in entry[0].casefold())
            lines = "".join(
                f"<tr><td width=170><b>{escape(name)}</b></td><td>{escape(text)}</td></tr>" for name, text in found
            )
            parts += [f"<h3>{heading}</h3><table cellpadding=3>{lines}</table>"] * bool(found)
        self.text.setHtml("".join(parts) or "Nothing here has those words.")
