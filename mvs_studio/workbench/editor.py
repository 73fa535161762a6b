"""The viewpoint-system editor."""

from collections.abc import Callable
from dataclasses import replace
from itertools import permutations
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGroupBox, QListWidgetItem, QWidget

from mvs_engine.evaluation.cross_validation import Estimate
from mvs_engine.models.files import MAX_BIAS, MAX_ORDER, STM_KEYS
from mvs_engine.models.restaging import restaged, stage_plans, with_attributes
from mvs_engine.models.spec import (
    COMBINATIONS,
    DOMAINS,
    ESCAPES,
    MEMORIES,
    ORDERINGS,
    SCHEMES,
    System,
    Task,
)
from mvs_engine.music.score import voice_words
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ATTRIBUTES
from mvs_engine.words import sentence
from mvs_studio.panels.widgets import across, bold, button, choice, down, entry, label, offer, paragraphs, table
from mvs_studio.workbench.builder import Builder
from mvs_studio.workbench.draft import Draft
from mvs_studio.workbench.fields import Field, Fields, Number
from mvs_studio.workbench.grid import ContextGrid

BIAS = Number(MAX_BIAS, 0.1, 2)
COMBINING = {
    "order": Field(
        "Order", "The most chords of context", {n: str(n) for n in range(MAX_ORDER + 1)} | {None: "unbounded"}
    ),
    "memory": Field(
        "Memory",
        "LTM is the corpus, and STM this piece so far. LTM+ is the corpus with this piece added, and BOTH has two.",
        {name: name for name in MEMORIES},
    ),
    "combine": Field("Mean", "How viewpoints are combined", {name: name for name in COMBINATIONS}),
    "bias": Field("Bias", "How much more a viewpoint counts for being sure. At 0 all count the same.", BIAS),
    "ls": Field(
        "Scheme",
        "LS1 combines viewpoints first, LS2 memories first, and LS3 all at once.",
        {name: name for name in SCHEMES},
    ),
    "ls_bias": Field("L-S bias", "The bias between the long-term and the short-term model", BIAS),
    "ensemble_bias": Field("Ensemble bias", "The bias between networks, and between them and the viewpoints", BIAS),
    "stm": Field("Separate STM", "Give the short-term model viewpoints, a bias, an order and PPM of its own"),
}
SMOOTHING = {
    "escape": Field("Escape", "How much is set aside for what a context has not met", {name: name for name in ESCAPES}),
    "ordering": Field(
        "Contexts",
        "Tried as listed (static), the surest first (dynamic), or averaged (a PPM set)",
        {name: name for name in ORDERINGS},
    ),
    "leftover": Field(
        "Unseen", "Whose rule gives a share to what was never met", {"thesis": "thesis", "idyom": "IDyOM"}
    ),
    "interpolated": Field("Interpolate", "Blend every order, and do not only back off from the longest"),
    "exclusion": Field("Exclusion", "Leave what a longer context predicted out of a shorter one's total"),
    "update_exclusion": Field("Update exclusion", "Count a symbol in a context only when a longer one was new to it"),
    "by_mode": Field("Minor apart", "Keep separate counts for major and minor"),
}


class Editor(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.stages = choice("Stages", {}, self._restage, "The voices that are predicted, in turn")
        self.domain = choice(
            "Domain",
            {name: f"{name} domain" for name in DOMAINS},
            lambda name: draft.edit("Change the domain", lambda model: replace(model, domain=name)),
            "The chords on offer: the corpus's in any key, only those seen, every combination, or any one note",
        )
        plans = *permutations(ATTRIBUTES), ("Duration", "Cont", "Harmony", "Pitch"), ("Cadence", *ATTRIBUTES)
        orders = {" ".join(order): ", ".join(order) for order in plans}
        self.attributes = choice("Order of attributes", orders, self._reorder, "The order within the selected stage")
        self.tasks = table("Tasks", ["Task", "Bits", "Change"], stretch=0)
        self.total, self.change, self.problem = label(wrap=True), label(wrap=True), label(wrap=True)
        self.total.setFont(bold(self))
        self.side = choice("Side", {}, lambda _: self._show_system())
        self.grid = ContextGrid()
        self.viewpoints = paragraphs("Viewpoints")
        self.remove = button("Remove", self._remove)
        self.copy = button("Copy to edit", lambda: self.builder.notation.setText(str(self._current())))
        self.combining, self.smoothing = Fields(COMBINING, self._set), Fields(SMOOTHING, self._set)
        self.builder = Builder(draft.studio)
        columns = {
            "Model": down(self.stages, self.domain, self.tasks, self.attributes, self.total, self.change),
            "System": down(
                self.viewpoints,
                self.grid,
                across(self.side, None, self.copy, self.remove),
                across(self.combining, self.smoothing),
            ),
            "New viewpoint": down(self.builder),
        }
        boxes = across()
        for (title, layout), stretch in zip(columns.items(), (3, 4, 4), strict=True):
            boxes.addWidget(box := QGroupBox(title), stretch)
            box.setLayout(layout)
        self.setLayout(whole := down(boxes, self.problem))
        whole.setStretch(0, 1)
        self.tasks.currentItemChanged.connect(self._show_system)
        self.viewpoints.currentRowChanged.connect(self._draw_context)
        self.builder.offered.connect(self._add)
        for signal in (draft.refused, self.builder.refused):
            signal.connect(lambda cause: self.problem.setText(f"⚠ {sentence(cause)}"))
        draft.changed.connect(self._refresh)
        draft.measured.connect(self._show_bits)
        self._refresh()

    @property
    def task(self) -> Task:
        return self.draft.model.tasks[max(self.tasks.currentIndex().row(), 0)]

    @property
    def _short_term(self) -> System | None:
        """The separate short-term system, if that is the one on show."""
        return self.draft.model.system(self.task).stm if self.side.currentData() == "stm" else None

    @property
    def _shown(self) -> System:
        return self._short_term or self.draft.model.system(self.task)

    @property
    def _key(self) -> str:
        """Which of the system's lists is on show."""
        return "features" if self.side.currentData() == "features" else "viewpoints"

    @property
    def _listed(self) -> tuple[Viewpoint, ...]:
        return self._shown.features if self._key == "features" else self._shown.viewpoints

    def _current(self) -> Viewpoint | None:
        return next(iter(self._listed[max(self.viewpoints.currentRow(), 0) :]), None)

    def _draw_context(self) -> None:
        self.grid.show_viewpoint(self._current(), 0 if self._key == "features" else self._shown.order)

    def _refresh(self) -> None:
        model, row = self.draft.model, self.tasks.currentIndex().row()
        plans = [*stage_plans(), own := tuple(stage.predicted for stage in model.stages)]
        words = {" ".join(plan): ", then ".join(map(voice_words, plan)) for plan in plans}
        offer(self.stages, {plan: text.capitalize() for plan, text in words.items()}, " ".join(own))
        self.domain.setCurrentIndex(self.domain.findData(model.domain))
        with QSignalBlocker(self.tasks):
            self.tasks.clear()
            self.tasks.addTopLevelItems([entry([str(task)]) for task in model.tasks])
            self.tasks.setCurrentIndex(
                self.tasks.model().index(row if 0 <= row < len(model.tasks) else len(model.tasks) - 1, 0)
            )
        self.problem.setText("")
        self._show_system()
        self._show_bits()

    def _show_system(self) -> None:
        stage, system = self.draft.model.stage_of(self.task), self.draft.model.system(self.task)
        self.attributes.setCurrentIndex(self.attributes.findData(" ".join(stage.attributes)))
        sides = {"features": "Features", "": "Advisers"} if system.features else {"": "Long-term"}
        offer(self.side, sides | ({"stm": "Short-term"} if system.stm else {}))
        self.side.setVisible(self.side.count() > 1)
        self.viewpoints.clear()
        for viewpoint in self._listed:
            used = self._key == "features" or stage.can_predict(viewpoint, self.task.attribute)
            idle = f" (unused: it cannot predict {self.task})" * (not used)
            QListWidgetItem(viewpoint.words.capitalize() + idle, self.viewpoints).setToolTip(viewpoint.printed)
        self.viewpoints.setCurrentRow(self.viewpoints.count() - 1)
        networks = [network for network in stage.networks if self.task.attribute in stage.outputs(network)]
        for network in networks:
            item = QListWidgetItem(f"Network: {network.words}{', advised by these' * network.advised}", self.viewpoints)
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        for control in (self.copy, self.remove):
            control.setEnabled(bool(self._listed))
        self._draw_context()
        self.combining.controls["ensemble_bias"].setEnabled(bool(networks))
        values = vars(system) | {key: getattr(self._shown, key) for key in STM_KEYS} | {"stm": system.stm is not None}
        self.combining.show_values(values)
        self.smoothing.show_values(values)
        self.builder.set_stage(stage)

    def _show_bits(self) -> None:
        now, earlier, model = self.draft.evaluation, self.draft.earlier, self.draft.model
        self.total.setText(f"{now.estimate()} bits a {'note' if model.melodic else 'chord'}" if now else "Measuring…")
        self.change.setText(f"The last change: {_verdict(now.estimate(against=earlier))}" if now and earlier else "")
        for row, task in enumerate(map(str, model.tasks)):
            if item := self.tasks.topLevelItem(row):
                change = now.tasks[task] - earlier.tasks.get(task, now.tasks[task]) if now and earlier else 0
                item.setText(1, f"{now.tasks[task]:.3f}" if now else "…")
                item.setText(2, f"{change:+.4f}" if change else "")

    def _change(self, text: str, change: Callable[[System], System]) -> bool:
        return self.draft.edit(text, lambda model: model.with_system(self.task, change(model.system(self.task))))

    def _set(self, name: str, value: Any) -> bool:
        text, side = f"Change {self.task}", self._short_term
        if name == "stm":
            return self._change(text, lambda system: replace(system, stm=system if value else None))
        if side and name in STM_KEYS:
            return self._change(text, lambda system: replace(system, stm=replace(side, **{name: value})))
        return self._change(text, lambda system: replace(system, **{name: value}))

    def _add(self, viewpoint: Viewpoint) -> None:
        if not self.draft.model.stage_of(self.task).can_predict(viewpoint, self.task.attribute):
            voices = self.draft.model.stage_of(self.task).words
            self.draft.refused.emit(
                f"{viewpoint} cannot predict {self.task.attribute}: link in a primitive that can, on the {voices}"
            )
        elif self._set(self._key, (*self._listed, viewpoint)):
            self.builder.notation.clear()

    def _remove(self) -> None:
        self._set(self._key, tuple(viewpoint for viewpoint in self._listed if viewpoint != self._current()))

    def _restage(self, plan: str) -> None:
        if plan.split() != [stage.predicted for stage in self.draft.model.stages]:
            self.draft.edit("Change the stages", lambda model: restaged(model, plan.split()))

    def _reorder(self, order: str) -> None:
        self.draft.edit(
            "Reorder the attributes", lambda model: with_attributes(model, model.stage_of(self.task), order.split())
        )


def _verdict(change: Estimate) -> str:
    if not change.bits:
        return "no difference."
    verdict = (
        "too small to be sure of" if abs(change.bits) < 2 * change.error else "worse" if change.bits > 0 else "better"
    )
    return f"{change.bits:+.4f} ± {change.error:.4f}, {verdict}."
