"""The one place that holds the document and the selection, and sees that every row gets its outcome."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Source
from mvs_engine.models.files import load_model
from mvs_engine.models.scoring import Profile
from mvs_engine.models.spec import Model
from mvs_engine.music import Score
from mvs_studio.state import edits, work
from mvs_studio.state.document import Document, Outcome, Selection, Take
from mvs_studio.state.jobs import Job, Jobs
from mvs_studio.state.shelf import Shelf
from mvs_studio.state.styles import Styles

OPENING_MODELS, BEST_MODEL = ("v1", "v2", "v3"), "blend"


class Step(QUndoCommand):
    """Undo swaps one immutable value for another."""

    def __init__(self, text: str, show: Callable[[Any], None], before: Any, after: Any) -> None:
        super().__init__(text)
        self.show, self.before, self.after = show, before, after

    def redo(self) -> None:
        self.show(self.after)

    def undo(self) -> None:
        self.show(self.before)


class Studio(QObject):
    changed = Signal()
    """The document, or the outcome of one of its rows."""
    grown = Signal()
    selected = Signal()
    prepared = Signal()
    said = Signal(str, bool)
    """A message, and whether it is about trouble."""

    def __init__(self, parent: QObject, corpus: str = "bach") -> None:
        super().__init__(parent)
        self.shelf = Shelf(self)
        self.document = Document(tuple(load_model(name) for name in OPENING_MODELS), corpus=(corpus,))
        self.selection: Selection | None = None
        self.corpus: Corpus | None = None
        self.history, self.jobs = QUndoStack(self), Jobs(self)
        self.styles = Styles(self.jobs)
        self.before_leaving: Callable[[Callable[[], object]], object] = lambda leave: leave()
        """The window's chance to ask about unsaved work."""
        self.jobs.failed.connect(self.complain)
        self._composed: Document | None = None
        self._gesture: tuple[object, Step] | None = None

    @property
    def take(self) -> Take | None:
        """The selected row's, or else the first."""
        rows = self.document.rows
        return rows[self.selection.row if self.selection else 0] if rows else None

    def complain(self, message: str) -> None:
        self.said.emit(message, True)

    def prepare(self) -> None:
        def done(corpus: Corpus) -> None:
            self.corpus = corpus
            self.prepared.emit()

        def failed(cause: str) -> None:
            self.complain(f"Saved takes can be seen and heard, but more needs another style. {cause}")

        self.corpus, ready = None, partial(work.prepare, self.document.corpus, self.document.models)
        self.jobs.start("prepare", "research", ready, done, failed)

    def shelve(self, model: Model) -> Model:
        """Add a model to the user's own, and return it as it is known there."""
        try:
            return self.shelf.add(model)
        except InputError as error:
            self.complain(f"{model.title} will be lost when the window closes, unless you save it. {error}")
            return next(reversed(self.shelf.own.values()))

    def open_tune(self, tune: Score, composer: Model | None = None, source: Source | None = None) -> None:
        """As it is written, a tune is profiled by the model that composed it, if one did."""
        reader = composer or load_model(OPENING_MODELS[-1])
        change = partial(edits.opened, tune=tune, reader=reader, source=source, fresh=composer is not None)
        # One who asks for tune after tune is choosing among them, and undo brings any back.
        browsing = composer is not None and self.document is self._composed
        self.replace_work(f"Open {tune.title}", change, " ".join(tune.notices), not browsing)
        self._composed = self.document if composer and self.document.tune is tune else None

    def begin_tune(self, tune: Score) -> None:
        """One that is to be written here. The caller has asked about unsaved work."""
        change = partial(edits.opened, tune=tune, reader=load_model("v0"), source=None, fresh=False)
        self.replace_work("New tune", change, ask=False)

    def replace_work(
        self, text: str, change: Callable[[Document], Document], notice: str = "", ask: bool = True
    ) -> None:
        def go() -> None:
            self.select(None)
            self.edit(text, change)
            self.said.emit(notice, False)

        if ask:
            self.before_leaving(go)
        else:
            go()

    def edit(self, text: str, change: Callable[[Document], Document], gesture: object = None) -> None:
        """Successive edits of one `gesture`, such as a drag, each start from where it began and make one step."""
        latest = self.history.command(self.history.count() - 1)
        if self._gesture and self._gesture[0] == gesture and latest is self._gesture[1] and not self.history.canRedo():
            step = self._gesture[1]
            step.after = change(step.before)
            step.redo()
        elif (changed := change(self.document)) != self.document:
            step = Step(text.replace("&", "&&"), self._show, self.document, changed)
            self._gesture = None if gesture is None else (gesture, step)
            self.history.push(step)
        else:
            self._show(self.document)

    def select(self, selection: Selection | None) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selected.emit()

    def cancel(self) -> None:
        for key, job in list(self.jobs.running.items()):
            if isinstance(key, Take):
                key.failure = "Cancelled"
            if job.activity or isinstance(key, Take):
                self.jobs.cancel(key)
        self.changed.emit()

    def _show(self, document: Document) -> None:
        old, self.document = self.document, document
        if self.selection and (self.selection.row >= len(document.rows) or old.tune is not document.tune):
            self.select(None)
        for key in list(self.jobs.running):
            if isinstance(key, Take) and key not in document.rows:
                self.jobs.cancel(key)
        for take in document.rows:
            if take not in old.rows:
                take.failure = ""
            if not take.outcome and not take.failure and take not in self.jobs.running:
                self._start(take)
        if old.corpus != document.corpus:
            self.prepare()
        self.changed.emit()

    def _start(self, take: Take) -> None:
        book = self.document.settings.book

        def make(job: Job) -> Outcome:
            return work.make(take, book, job, grown)

        def grown(profile: Profile) -> None:
            take.growing = profile
            self.grown.emit()

        def done(outcome: Outcome) -> None:
            take.outcome, take.growing = outcome, None
            self.changed.emit()
            notices = (notice for row in self.document.rows if row.outcome for notice in row.outcome.notices)
            if text := " ".join(dict.fromkeys(notices)):
                self.said.emit(text, False)

        def failed(message: str) -> None:
            take.failure, take.growing = message, None
            self.changed.emit()
            self.complain(f"{take.title}: {message}")

        self.jobs.start(take, "music", make, done, failed)
