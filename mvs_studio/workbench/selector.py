"""Running a viewpoint selection, and watching it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from mvs_engine.corpus import load_corpus
from mvs_engine.evaluation.cross_validation import usual_folds
from mvs_engine.models.spec import LATER_VERSIONS, Model
from mvs_engine.progress import time_left
from mvs_engine.selection.checkpoints import Checkpoint, Round, Selection
from mvs_engine.selection.plan import METHODS, Plan
from mvs_engine.selection.selecting import select
from mvs_engine.viewpoints.primitives import ALL_PRIMITIVES, THESIS_PRIMITIVES
from mvs_studio import theme
from mvs_studio.panels.chart import Chart
from mvs_studio.panels.widgets import across, button, choice, down, entry, having, label, offer, table
from mvs_studio.state.jobs import Job
from mvs_studio.workbench.draft import Draft
from mvs_studio.workbench.fields import Field, Fields, Number

PLANNING = {
    "version": Field(
        "Version",
        "A later version starts from the model's viewpoints, and shapes their contexts",
        {"": "as it is"} | {name: name for name in LATER_VERSIONS},
    ),
    "method": Field(
        "Method",
        "Links grow from the system's viewpoints (VS1), from all that were ever in it (VS2), and from some more (VS3).",
        {name: name for name in METHODS},
    ),
    "primitives": Field(
        "Primitives",
        "Those to try",
        {THESIS_PRIMITIVES: "the thesis's 39", ALL_PRIMITIVES: f"all {len(ALL_PRIMITIVES)}"},
    ),
    "linking": Field(
        "Voices",
        "Which voices may have viewpoints that differ",
        {
            "": "as the model's version",
            "alike": "all alike",
            "across": "given ones may differ",
            "free": "any may differ",
        },
    ),
    "links": Field("Links", "The most primitives on one voice", {1: "none", 2: "of two", 3: "of three"}),
    "branches": Field("Branches", "Systems carried from round to round", {n: str(n) for n in range(1, 11)}),
    "halt": Field("Halt at", "Stop after a round that gains no more bits than this", Number(10, 0.0005, 4)),
    "tuning": Field(
        "Tune",
        "When orders and biases are optimised",
        {"after": "afterwards", "during": "along the way", "never": "never", "only": "and select nothing"},
    ),
    "keep": Field("Start from its viewpoints", "Otherwise selection starts from the basic ones"),
    "together": Field("One system for a stage", "Duration, Cont and Pitch share their viewpoints"),
    "short_term": Field("Short-term system only", "Select one to go with the long-term system that the model has"),
    "exhaustive": Field("Exhaustive", "Slower: do not screen candidates on samples of a large corpus"),
}


class Selector(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft, self.studio, self.jobs, self.plan = draft, draft.studio, draft.studio.jobs, Plan()
        self.unfinished: tuple[Model, Plan] | None = None
        self.rounds: Sequence[Round] = ()
        self._started: tuple[float, float] | None = None
        self.tasks = choice("Tasks", {}, lambda _: None, "The systems to select")
        self.fields = Fields(PLANNING, self._set)
        self.fields.show_values(vars(self.plan))
        self.start, self.cancel = button("Select", self._start_or_pause), button("Cancel", self._cancel)
        self.bar = having(QProgressBar(), maximum=1000, textVisible=False, accessibleName="Progress of the selection")
        self.status = label("Select chooses viewpoints for the model being edited, on folds by tune.", wrap=True)
        self.chart = Chart("Cross-entropy by round", along="round")
        self.chart.getAxis("bottom").setTickSpacing(1, 1)
        self.table = table("Rounds", ["Task", "Round", "Bits", "Added and deleted"])
        watching = down(self.chart, self.table, self.bar, self.status, margin=0)
        watching.setStretch(0, 1)
        watching.setStretch(1, 1)
        layout = across(down(self.tasks, self.fields, across(self.start, self.cancel), None, margin=0), watching)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        draft.changed.connect(self._refresh)
        self.jobs.changed.connect(self._refresh)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        def found(checkpoint: Checkpoint | None) -> None:
            if checkpoint and not self.unfinished:
                self.unfinished = checkpoint.start, checkpoint.plan
                self._watch(checkpoint.recall().rounds)
                self.status.setText(f"A selection for {checkpoint.start.title} is unfinished.")

        if not self.unfinished:
            source = self.studio.document.corpus
            self.jobs.start(
                "checkpoint", "selection", lambda job: Checkpoint.latest(load_corpus(source, job.progress)), found
            )

    def _set(self, name: str, value: Any) -> None:
        self.plan = replace(self.plan, **{name: value})

    def _refresh(self) -> None:
        job, tasks = self.jobs.running.get(self), {str(task): str(task) for task in self.draft.model.tasks}
        offer(self.tasks, {"": "Every task"} | tasks, self.tasks.currentData() or "")
        self.start.setText("Pause" if job else "Resume" if self.unfinished else "Select")
        self.cancel.setEnabled(self.unfinished is not None)
        for widget in (self.tasks, self.fields):
            widget.setEnabled(not self.unfinished)
        if job and job.activity:
            self._started = since, first = self._started or (time.monotonic(), job.share)
            left = time_left(time.monotonic() - since, (job.share - first) / max(1 - first, 1e-9))
            self.bar.setValue(max(round(1000 * job.share), self.bar.value()))
            self.status.setText(f"{job.activity}… {left}")
        elif not job and self._started:
            self._started = None
            self.status.setText("Paused. It will go on from its last round, even after a restart.")

    def _start_or_pause(self) -> None:
        if self in self.jobs.running:
            self.jobs.cancel(self)
            return
        source, tasks = self.studio.document.corpus, tuple(filter(None, [self.tasks.currentData()]))
        self.unfinished = model, plan = self.unfinished or (self.draft.model, replace(self.plan, tasks=tasks))

        def work(job: Job) -> Selection:
            corpus = load_corpus(source, job.progress)
            own = replace(plan, folds=min(plan.folds, len(usual_folds(corpus).folds)))
            job.post(lambda: setattr(self, "unfinished", (model, own)))
            return select(model, corpus, own, job.progress, lambda rounds: job.post(lambda: self._watch(rounds)))

        self.jobs.start(self, "selection", work, self._finish, lambda cause: self._end(f"⚠ {cause}"))
        self._refresh()

    def _cancel(self) -> None:
        if request := self.unfinished:
            self.jobs.cancel(self)
            source = self.studio.document.corpus
            # In the same lane, so that the selection has stopped writing.
            self.jobs.start(
                "forget",
                "selection",
                lambda _: Checkpoint(request[0], load_corpus(source), request[1]).forget(),
                lambda _: None,
            )
            self._end("Cancelled.")

    def _finish(self, result: Selection) -> None:
        self._end("")
        model = replace(result.model, title=f"{result.model.title.partition(',')[0]}, selected")
        self.draft.start_from(model := self.studio.shelve(model))
        self.status.setText(
            f"Finished at {result.bits_per_chord:.3f} bits. “{model.title}” is now in your models, and in the editor."
        )

    def _end(self, message: str) -> None:
        self.unfinished = self._started = None
        self.bar.reset()
        self.status.setText(message)
        self._refresh()

    def _watch(self, rounds: Sequence[Round]) -> None:
        self.rounds = rounds
        self.table.clear()
        for played in rounds:
            self.table.addTopLevelItem(
                item := entry([played.task, str(played.number), f"{played.bits:.4f}", played.changes])
            )
            item.setToolTip(3, f"{played.changes}\n{played.tried} systems tried")
        self.table.scrollToBottom()
        self.chart.begin()
        for number, (task, own) in enumerate(groupby(rounds, key=lambda played: played.task)):
            colour, symbol = theme.row_colour(number, self), theme.SYMBOLS[number % len(theme.SYMBOLS)][0]
            marks = {"symbol": symbol, "symbolBrush": colour, "symbolPen": None, "symbolSize": 8}
            self.chart.plot([played.bits for played in own], pen=colour, name=task, antialias=True, **marks)
