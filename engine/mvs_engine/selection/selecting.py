"""Selecting every system of a model, a round at a time, with its state kept after each."""

from collections.abc import Callable
from dataclasses import replace
from math import log

from mvs_engine.corpus import Corpus
from mvs_engine.evaluation.calibration import calibrate, can_calibrate
from mvs_engine.evaluation.cross_validation import CrossValidation
from mvs_engine.models.spec import Model, System, Task
from mvs_engine.progress import Progress, quietly
from mvs_engine.selection.candidates import Pool
from mvs_engine.selection.checkpoints import Checkpoint, Round, Selection
from mvs_engine.selection.features import FeatureTrials
from mvs_engine.selection.plan import Plan
from mvs_engine.selection.reshaping import reshape
from mvs_engine.selection.rounds import Branch, Search, holding, play_round
from mvs_engine.selection.shapes import Shaper
from mvs_engine.selection.trials import Trials
from mvs_engine.selection.tuning import tuned
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import FOR_FEATURES, FUTURE, GOALS

TUNED_AFTER_ROUNDS = (2, 5, 10)
# How the work on one system is thought to divide, for the progress shown.
SEARCHING = 0.85
COST = {"Duration": 0.5, "Cont": 0.5, "Pitch": 1.0, "Harmony": 1.0, "Cadence": 0.2}
CALIBRATING = 0.15


def select(
    model: Model,
    corpus: Corpus,
    plan: Plan | None = None,
    progress: Progress = quietly,
    watch: Callable[[tuple[Round, ...]], object] = lambda _: None,
) -> Selection:
    """A selection that was stopped, however rudely, goes on from its last round and ends as an unbroken one would.

    `watch` is given all the rounds so far, at the start and after each.
    """
    plan = plan or Plan()
    groups, checkpoint = plan.groups(model), Checkpoint(model, corpus, plan)
    folds, state = CrossValidation(corpus, plan.folds, plan.split), checkpoint.recall()
    costs = [sum(COST[task.attribute] * len(task.predicted) for task in group) for group in groups]
    total = sum(costs) + CALIBRATING * len(groups) * can_calibrate(model)

    def keep() -> None:
        checkpoint.remember(state)
        watch(tuple(state.rounds))

    keep()
    while state.finished < len(groups):

        def told(activity: str, share: float) -> None:
            progress(activity, (sum(costs[: state.finished]) + share * costs[state.finished]) / total)

        settled = replace(plan, linking=plan.linking_for(model), version=plan.version_for(model))
        _Group(groups[state.finished], state, settled, folds, told).run(keep)
    done, state.model = sum(costs) / total, replace(state.model, later_version=plan.version_for(model))
    evaluation = folds.evaluate(state.model, lambda activity, _: progress(activity, done))
    if can_calibrate(model):
        shares = calibrate(
            state.model, corpus, evaluation, lambda what, share: progress(what, done + share * (1 - done))
        )
        state.model = replace(state.model, thresholds=shares)
    state.bits_per_chord = evaluation.bits_per_chord
    checkpoint.forget()
    return state


class _Group:
    """The work on one system."""

    def __init__(
        self,
        tasks: tuple[Task, ...],
        state: Selection,
        plan: Plan,
        folds: CrossValidation,
        told: Progress,
    ) -> None:
        self.tasks, self.state, self.plan, self.told = tasks, state, plan, told
        stage, attributes = state.model.stage_of(tasks[0]), tuple(task.attribute for task in tasks)
        self.name = f"{stage.predicted} {', '.join(attributes)}"
        extra = FUTURE * (plan.version[:1] > "4") + GOALS * ("Cadence" in stage.attributes)
        wider = replace(plan, primitives=tuple(dict.fromkeys([*plan.primitives, *extra])))
        self.pool = Pool(stage, attributes, wider, plan.linking, self.system.by_mode)
        self.features = None
        if self.system.features:
            names = tuple(dict.fromkeys([*plan.primitives, *FOR_FEATURES]))
            self.features = FeatureTrials(
                folds, stage, attributes[0], state.model.domain, names, lambda *_: told(f"Selecting for {self.name}", 0)
            )
        self.trials = Trials(folds, stage, attributes, state.model.domain, plan.exhaustive)
        self._per_chord = self.trials.rows / int(folds.lengths(state.model.melodic).sum())

    @property
    def system(self) -> System:
        return self.state.model.system(self.tasks[-1])

    @property
    def shaper(self) -> Shaper:
        pool = self.pool
        return Shaper(self.plan.version, pool.stage, pool.attributes, self.system.order or 0, pool.plan.primitives)

    def _holding(self, viewpoints: tuple[Viewpoint, ...]) -> System:
        return (
            replace(self.system, features=viewpoints)
            if self.features
            else holding(self.system, viewpoints, self.plan.short_term)
        )

    def run(self, keep: Callable[[], None]) -> None:
        state, plan = self.state, self.plan
        while plan.tuning != "only" and (not state.search or state.search.delta > plan.halt):
            if state.search:
                self._round(state.search)
            else:
                self._begin()
            keep()
        if plan.tuning != "never" and not self.features:
            self._tune(SEARCHING * (plan.tuning != "only"), 1)
        state.search, state.finished = None, state.finished + 1
        keep()

    def _begin(self) -> None:
        own = (v for task in self.tasks for v in self.state.model.system(task).sides[-self.plan.short_term].viewpoints)
        viewpoints = tuple(dict.fromkeys(own)) if self.plan.keep else self.pool.basic()
        if self.features:
            viewpoints = self.system.features
        elif self.plan.version:
            viewpoints = tuple(dict.fromkeys(map(self.shaper.fitted, self.system.viewpoints)))
        system, told = self._holding(viewpoints), lambda _: self.told(f"Selecting for {self.name}", 0)
        bits = self.features.bits(viewpoints) if self.features else self.trials.race(system, [], 0, told).bits
        self.state.search = Search([Branch(viewpoints, bits, (*viewpoints, *self.pool.additional()))])
        self._record(system, bits, added=tuple(map(str, viewpoints)))

    def _round(self, search: Search) -> None:
        before, start = search.branches[0].viewpoints, self._share()
        step = max(SEARCHING - start, 0) / 8

        def told(share: float) -> None:
            self.told(f"Selecting for {self.name}, round {search.number + 1}", start + step * share)

        if self.features:
            tried = self.features.play_round(search, told)
        elif self.plan.version:
            tried = reshape(search, self.system, self.pool, self.shaper, self.trials, told)
        else:
            tried = play_round(search, self.system, self.pool, self.trials, told)
        after, bits, _ = search.branches[0]
        added, deleted = (
            tuple(str(v) for v in one if v not in other) for one, other in ((after, before), (before, after))
        )
        self._record(self._holding(after), bits, added, deleted, tried=tried)
        if (
            self.plan.tuning == "during"
            and not self.features
            and search.number in TUNED_AFTER_ROUNDS
            and search.delta > self.plan.halt
        ):
            self._tune(start + step, start + step)

    def _share(self) -> float:
        """Gains fall roughly as a power of the round's number, which tells how many rounds are left."""
        search = self.state.search
        if not search or not search.number:
            return 0
        expected = search.number * (max(search.delta, 1e-9) / max(self.plan.halt, 1e-4)) ** 0.5
        return float(
            SEARCHING * search.number / (max(min(expected, 12 + 6 * log(search.number + 1)), search.number) + 1)
        )

    def _tune(self, start: float, stop: float) -> None:
        system, bits = tuned(
            self.system,
            self.trials,
            lambda share: self.told(f"Tuning {self.name}", start + (stop - start) * share),
            self.plan.version >= "7",
        )
        self._record(
            system,
            bits,
            tuning=f"order {system.order}, bias {system.bias:g}, L-S bias {system.ls_bias:g}".replace(
                "None", "unbounded"
            )
            + f", {system.ordering}" * (system.ordering != "static"),
        )

    def _record(
        self,
        system: System,
        bits: float,
        added: tuple[str, ...] = (),
        deleted: tuple[str, ...] = (),
        tuning: str = "",
        tried: int = 0,
    ) -> None:
        for task in self.tasks:
            self.state.model = self.state.model.with_system(task, system)
        number = sum(earlier.task == self.name for earlier in self.state.rounds)
        self.state.rounds.append(Round(self.name, number, bits * self._per_chord, added, deleted, tuning, tried))
