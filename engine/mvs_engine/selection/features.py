"""Selecting a log-linear system's features.

Learning all the weights again for each candidate would be slow. So a candidate is judged by how well it alone corrects
the predictions on unseen tunes, and only the best few are then cross-validated with the rest.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.errors import InputError
from mvs_engine.evaluation.cross_validation import CrossValidation
from mvs_engine.models.blend import EPOCHS, Weigher
from mvs_engine.models.files import MAX_VIEWPOINTS
from mvs_engine.models.lessons import Lessons
from mvs_engine.models.predictor import Advice, Choices
from mvs_engine.models.scoring import BIT
from mvs_engine.models.spec import Stage, System
from mvs_engine.music import VOICES
from mvs_engine.progress import Progress
from mvs_engine.selection.reshaping import some_of
from mvs_engine.selection.rounds import Branch, Search
from mvs_engine.threads import in_parallel
from mvs_engine.viewpoints.notation import Term, Viewpoint, parse_term
from mvs_engine.viewpoints.primitives import ATTRIBUTES, PRIMITIVES

FOLDS, TRIED, TAKEN = 4, 240, 6
NEAR = (
    "ScaleDegree-1",
    "Interval-1",
    "Cont-1",
    "Duration-1",
    "Harmony-1",
    "Harmony@Tactus-1",
    "Inversion-1",
    "Interval@Tactus",
)
"""Terms that are tried besides the plan's primitives."""


class FeatureTrials:
    def __init__(
        self,
        folds: CrossValidation,
        stage: Stage,
        name: str,
        domain: str,
        primitives: Sequence[str],
        progress: Progress,
    ) -> None:
        self.stage, self.name, self._lessons = stage, name, Lessons(stage, domain, folds.corpus, (), folds.split)
        self._choices, self._advice = self._lessons.all_choices(name, progress)
        sizes = [sum(map(len, pieces)) for pieces in self._lessons.tunes]
        self._folds = np.repeat(np.arange(len(sizes)) % FOLDS, sizes)
        self._drafts = self._lessons.rows[self._lessons.places]
        self._owners = self._choices.drafts
        self._right = np.flatnonzero(self._choices.values == self._drafts[self._owners, ATTRIBUTES.index(name)])
        self._terms = [term for text in (*primitives, *NEAR) for term in _terms(text, stage)]
        self._known: tuple[tuple[Viewpoint, ...], Floats] = (), np.zeros(0)

    def _learnt(self, system: System, advice: Advice, drafts: Ints, correcting: bool = False) -> Floats:
        """Every choice's log probability, by weights learnt from some of the drafts."""
        weigher = Weigher(self.stage.with_system(self.name, system), self.name, self._lessons.tessitura)
        rows = self._lessons.rows
        weigher.scales.trust[:] = correcting
        weigher.learn(
            rows, self._lessons.places, self._choices, advice, drafts, lambda _: None, 1 if correcting else EPOCHS
        )
        found = Choices(self._choices.cuts, self._choices.values, np.empty(len(self._choices.logs)))
        weigher.predict(rows, self._drafts, found, advice)
        return found.logs

    def _unseen(self, features: tuple[Viewpoint, ...]) -> Floats:
        """The same, each from the other folds."""
        if self._known[0] != features:
            system = replace(self.stage.system(self.name), features=features)
            logs = in_parallel(
                lambda fold: self._learnt(system, self._advice, np.flatnonzero(self._folds != fold)), range(FOLDS)
            )
            self._known = features, np.choose(self._folds[self._owners], logs)
        return self._known[1]

    def _bits(self, logs: Floats) -> Floats:
        """By draft. One whose value is outside the domain costs every system the same, so it is passed over."""
        return np.asarray(np.bincount(self._owners[self._right], logs[self._right], len(self._drafts)) / -BIT)

    def bits(self, features: tuple[Viewpoint, ...]) -> float:
        """A prediction."""
        return float(self._bits(self._unseen(features)).mean())

    def play_round(self, search: Search, report: Callable[[float], object]) -> int:
        """Move the search on. Returns how many features were tried."""
        own, chance, done = search.branches[0].viewpoints, np.random.default_rng(search.number), list[object]()
        before, base = self.bits(own), self._unseen(own)
        advice = Advice(base[:, None].copy(), np.zeros((len(self._drafts), 1), int))
        tested = self._folds == search.number % FOLDS
        stems = [[term for term in old.terms if term != gone] for old in own for gone in (None, *old.terms)]
        pairs = zip(
            chance.integers(len(stems), size=20 * TRIED),
            chance.integers(len(self._terms), size=20 * TRIED),
            strict=True,
        )
        links = dict.fromkeys(Viewpoint.of((*stems[stem], self._terms[term])) for stem, term in pairs)
        candidates = some_of([v for v in links if v not in own and self.stage.is_feature(v, self.name)], TRIED, chance)

        def surprise(feature: Viewpoint) -> float:
            done.append(report(0.8 * len(done) / len(candidates)))
            # Its one adviser stands for the predictions so far.
            alone = System(
                (Viewpoint.parse(f"({self.name}){self.stage.predicted}"),), memory="LTM", features=(feature,)
            )
            return float(self._bits(self._learnt(alone, advice, np.flatnonzero(~tested), True))[tested].sum())

        ranked = [candidates[place] for place in np.argsort(in_parallel(surprise, candidates), kind="stable")]
        grown = (*own, *ranked[:TAKEN])[:MAX_VIEWPOINTS]
        gain = max(before - self.bits(grown), 0)
        search.branches, search.number, search.delta = (
            [Branch(grown if gain else own, before - gain, ())],
            search.number + 1,
            gain,
        )
        return len(candidates)


def _terms(text: str, stage: Stage) -> list[Term]:
    found = []
    for voice in map(VOICES.index, stage.voices):
        try:
            term = parse_term(voice, text)
        except InputError:
            continue
        if (not voice or PRIMITIVES[term.name].by_voice) and not stage.objection(Viewpoint((term,))):
            found.append(term)
    return found
