"""The Marking window: a class's exercises, and its commonest faults."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mvs_engine.corpus import load_corpus
from mvs_engine.music import Key
from mvs_engine.storage import write_file
from mvs_engine.teaching.marking import Script, mark
from mvs_engine.teaching.reports import class_files, commonest_faults, student_file
from mvs_engine.theory.rules import PROFILES
from mvs_engine.theory.rules.book import RuleBook
from mvs_studio.dialogs import ask_for_file, paper_choice, unused
from mvs_studio.files import SCORE_PATTERNS
from mvs_studio.panels.composer import KEYS
from mvs_studio.panels.status import ProgressView
from mvs_studio.panels.widgets import across, button, choice, down, entry, label, table
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.view import ScoreView
from mvs_studio.sound.player import Player
from mvs_studio.state.jobs import Job
from mvs_studio.state.preferences import paper
from mvs_studio.teaching.script_view import ScriptView
from mvs_studio.teaching.verdicts import keep_verdicts, verdict_file, with_kept_verdicts

INVITATION = "Open one student's file, or a class's folder. Their files are never changed."
KEPT = "Your dismissals and comments are kept as you make them, and come back with these files."


class MarkingWindow(QWidget):
    def __init__(self, view: ScoreView, player: Player, engraver: Engraver) -> None:
        super().__init__(view.window(), Qt.WindowType.Window)
        self.setWindowTitle("Marking – MVS Studio")
        self._view, self._engraver, self.studio = view, engraver, view.studio
        self.scripts: list[Script] = []
        self._paths: Sequence[Path] = ()
        files = [f"Scores ({SCORE_PATTERNS})", "All files (*)"]
        self.open_file = button("Open a file…", lambda: ask_for_file(self, "Mark a file", files, self._chosen))
        self.open_folder = button("Open a folder…", lambda: ask_for_file(self, "Mark a folder", [], self._chosen))
        self.profile = choice(
            "Rules", PROFILES, lambda _: self.open(self._paths), "The Faults panel switches single rules"
        )
        self.profile.setCurrentIndex(self.profile.findData(self.studio.document.settings.book.profile))
        keys = {"": "Key as found"} | {str(key): str(key) for key in KEYS}
        self.key = choice("Key", keys, lambda _: self.open(self._paths), "Correct the key of all these exercises")
        self.save = button("Save reports…", lambda: ask_for_file(self, "Where to put the reports", [], self._save))
        self.save.setToolTip("A new folder, with a PDF for each student, and a CSV and a summary for the class")
        self.students = table("Students", ("Student", "Faults"), 0)
        self.commonest = table("Commonest faults", ("Commonest faults", "Students"), 0)
        self.message, self.script, left = label(INVITATION, wrap=True), ScriptView(player, engraver), QWidget()
        left.setFixedWidth(270)
        left.setLayout(lists := down(self.students, self.commonest, margin=0))
        bar = across(
            self.open_file,
            self.open_folder,
            self.profile,
            self.key,
            ProgressView(self.studio),
            None,
            paper_choice(),
            self.save,
        )
        self.setLayout(layout := down(bar, across(left, self.script), self.message))
        for box, index, share in ((layout, 1, 1), (lists, 0, 3), (lists, 1, 2)):
            box.setStretch(index, share)
        self.students.currentItemChanged.connect(self._show_student)
        self.script.judged.connect(self._keep)
        self.resize(1220, 680)
        self._show([], INVITATION)

    def _chosen(self, path: Path, _: str) -> None:
        self.key.setCurrentIndex(0)
        self.open([path])

    def _complain(self, cause: str) -> None:
        self.message.setText(f"⚠ {cause}")

    def open(self, paths: Sequence[Path]) -> None:
        document, dialect, profile = self.studio.document, self._view.display.dialect, self.profile.currentData()
        book = document.settings.book if document.settings.book.profile == profile else RuleBook(profile)

        key = Key.named(self.key.currentData()) if self.key.currentData() else None

        def work(job: Job) -> list[Script]:
            scripts = mark(paths, load_corpus(document.corpus, job.progress), book, dialect, job.progress, key)
            return list(map(with_kept_verdicts, scripts))

        def done(scripts: list[Script]) -> None:
            # Verdicts may have been given since those were read.
            latest, self._paths = {script.identity: script.verdicts for script in self.scripts}, paths
            self._show([replace(s, verdicts=latest.get(s.identity, s.verdicts)) for s in scripts], KEPT)

        if paths:
            self.studio.jobs.start(self, "music", work, done, self._complain)

    def _show(self, scripts: list[Script], message: str) -> None:
        self.scripts = []
        self.students.clear()
        self.scripts = scripts
        self.students.addTopLevelItems([entry((script.student,)) for script in scripts])
        self.students.setCurrentIndex(self.students.model().index(0, 0))
        self.save.setEnabled(bool(scripts))
        self.message.setText(message)
        self._show_student()
        self._count()

    def _show_student(self) -> None:
        row = self.students.currentIndex().row()
        self.script.show_script(
            self.scripts[row] if 0 <= row < len(self.scripts) else Script(""), self._view.display.dialect
        )

    def _count(self) -> None:
        for row, script in enumerate(self.scripts):
            if item := self.students.topLevelItem(row):
                unfinished = ", unfinished" * bool(script.state)
                item.setText(1, f"{len(script.upheld)}{unfinished}" if script.score else "unread")
        self.commonest.clear()
        self.commonest.addTopLevelItems(
            [entry((t.rule.title, str(t.students))) for t in commonest_faults(self.scripts)]
        )

    def _keep(self, script: Script) -> None:
        self.scripts[self.students.currentIndex().row()] = script
        self.studio.jobs.start(
            verdict_file(script), "files", lambda _: keep_verdicts(script), lambda _: None, self._complain
        )
        self._count()

    def _save(self, parent: Path, _: str) -> None:
        scripts = list(self.scripts)
        folder = unused(parent / "Marked")
        dialect = self._view.display.dialect
        size = paper()

        def write(job: Job) -> None:
            for name, contents in class_files(scripts):
                write_file(folder / name, contents, make_folder=True)
            for done, script in enumerate(scripts):
                job.progress("Writing the reports", done / len(scripts))
                for name, contents in self._engraver.run(student_file, script, dialect, size):
                    write_file(folder / name, contents)

        self.studio.jobs.start(
            folder, "files", write, lambda _: self.message.setText(f"Saved in {folder}."), self._complain
        )
