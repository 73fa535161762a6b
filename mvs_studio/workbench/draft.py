"""The model being edited, with its own undo, and what each edit does to its cross-entropy."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.evaluation.cross_validation import Evaluation, usual_folds
from mvs_engine.models.files import checked, load_model, save_model
from mvs_engine.models.spec import Model
from mvs_engine.storage import data_folder
from mvs_studio.state.jobs import Job
from mvs_studio.state.studio import Step, Studio


class Draft(QObject):
    changed = Signal()
    measured = Signal()
    refused = Signal(str)

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.studio, self.history, self._file = studio, QUndoStack(self), data_folder() / "draft.json"
        self.model = studio.document.models[-1]
        with suppress(InputError):
            self.model = load_model(self._file)
        self.before: Model | None = None
        """As it was before the last edit, or undo."""
        self.evaluation: Evaluation | None = None
        self.earlier: Evaluation | None = None
        """Of `before`, if that predicts the same things."""

    def start_from(self, model: Model) -> None:
        self.history.push(Step("Start from another model", self._show, self.model, model))

    def edit(self, text: str, change: Callable[[Model], Model]) -> bool:
        """An edit that would make the model invalid is explained, and not made."""
        try:
            model = checked(change(self.model))
        except InputError as error:
            self.changed.emit()
            self.refused.emit(str(error))
            return False
        if model != self.model:
            if any(model.title == other.title for other in self.studio.shelf.built_in.values()):
                model = replace(model, title=f"{model.title}, edited")
            self.history.push(Step(text, self._show, self.model, model))
        return True

    def _show(self, model: Model) -> None:
        self.before, self.model = self.model, model
        self.measure()
        self.changed.emit()
        self.studio.jobs.start(
            self._file, "files", lambda _: save_model(model, self._file), lambda _: None, self.refused.emit
        )

    def measure(self) -> None:
        model, before, source = self.model, self.before, self.studio.document.corpus
        self.evaluation = self.earlier = None

        def work(job: Job) -> Evaluation | None:
            folds = usual_folds(load_corpus(source, job.progress))
            evaluation = folds.evaluate(model, job.progress)
            job.post(lambda: done(evaluation, None))
            alike = before and {t.basic for t in before.tasks} == {t.basic for t in model.tasks}
            return (
                folds.evaluate(before, job.progress) if before and alike and before.melodic == model.melodic else None
            )

        def done(evaluation: Evaluation | None, earlier: Evaluation | None) -> None:
            self.evaluation, self.earlier = evaluation, earlier
            self.measured.emit()

        self.studio.jobs.start(
            self, "research", work, lambda earlier: done(self.evaluation, earlier), self.refused.emit
        )
