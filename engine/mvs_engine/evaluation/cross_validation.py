"""Cross-validated cross-entropy."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise, product
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Flags, Floats, Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.domains import Domain, find_chords, find_tessitura, stage_domain
from mvs_engine.models.predictor import Predictor
from mvs_engine.models.run import StageRun
from mvs_engine.models.scoring import BATCH, BIT
from mvs_engine.models.spec import Model, Stage, System, Task
from mvs_engine.models.training import count, train
from mvs_engine.models.warm_up import warm_up
from mvs_engine.models.weight_sets import weights_without
from mvs_engine.music import VOICES
from mvs_engine.networks.weights import Weights
from mvs_engine.progress import Progress, quietly
from mvs_engine.threads import THREADS, in_parallel
from mvs_engine.viewpoints.chords import DURATION, PREVIOUS, expand
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES

# Below this many candidates to be weighed, a second thread costs more than it saves.
WORTH_SHARING = 2_000_000
REMEMBERED_TASKS = 64


class Estimate(NamedTuple):
    bits: float
    error: float
    """The standard error, with each tune taken as one draw."""

    def __str__(self) -> str:
        return f"{self.bits:.3f} ± {self.error:.3f}"


@dataclass(frozen=True)
class Evaluation:
    surprise: dict[Task, list[Floats]]
    """For each piece, the bits that each of a task's chords cost."""
    shares: dict[Task, Floats]
    """Each choice's probability as a share of the likeliest's, least first: a threshold above it forbids it."""
    lengths: Ints
    """Each piece's chords in the full expansion of all the voices, so that every version is measured per the same."""
    tunes: Ints
    cpu_seconds: float

    @property
    def chords(self) -> int:
        return int(self.lengths.sum())

    @property
    def tasks(self) -> dict[str, float]:
        return {str(task): float(np.concatenate(bits).sum()) / self.chords for task, bits in self.surprise.items()}

    @property
    def bits_per_chord(self) -> float:
        return sum(self.tasks.values())

    def estimate(self, attribute: str = "", against: "Evaluation | None" = None) -> Estimate:
        """Bits a chord, for one attribute or all; or how many more they are than another model's on the same pieces."""
        bits = self._by_piece(attribute) - (against._by_piece(attribute) if against else 0)
        mean = bits.sum() / self.chords
        off = np.bincount(self.tunes, bits - mean * self.lengths)
        return Estimate(float(mean), float(np.sqrt(off @ off * len(off) / max(len(off) - 1, 1))) / self.chords)

    def _by_piece(self, attribute: str) -> Floats:
        tasks = [pieces for task, pieces in self.surprise.items() if attribute in ("", task.basic)]
        return sum((np.array([bits.sum() for bits in pieces]) for pieces in tasks), np.zeros(len(self.lengths)))


class Material(NamedTuple):
    """A corpus as one stage sees it."""

    rows: Ints
    cuts: Ints
    """Where each piece's rows start, and where the last one's end."""
    domain: Domain


class CrossValidation:
    """A corpus in folds, on which each piece is predicted with counts from the other folds.

    As in the thesis (§4.3.1), domains and Tessitura's bands come from all the pieces, those being
    scored included. `folds` is how many, or the pieces of each.
    """

    def __init__(self, corpus: Corpus, folds: int | Sequence[Sequence[int]] = 10, split: str = "tune") -> None:
        self.corpus, self.split = corpus, split
        self.folds = corpus.folds(folds, split) if isinstance(folds, int) else [list(fold) for fold in folds]
        if sorted(piece for fold in self.folds for piece in fold) != list(range(len(corpus.pieces))):
            raise InputError("each piece of the corpus must be in exactly one fold")
        self._expansion, self._chords = cache(self._expand), cache(self._find_chords)
        self._tessitura = cache(lambda: find_tessitura(corpus.slices))
        self._remembered: dict[object, Floats] = {}

    def _expand(self, given: str, voices: str) -> tuple[Ints, Ints]:
        rows, origins = expand(self.corpus.slices, self.corpus.owners, given, voices)
        if not len(rows):
            raise InputError(f"the corpus “{self.corpus.name}” has no pieces in four parts to learn from")
        return rows, np.searchsorted(self.corpus.owners[origins], np.arange(len(self.corpus.pieces) + 1))

    def _find_chords(self, melodic: bool, kind: str) -> Ints:
        return find_chords(self.corpus.slices, melodic, kind)

    def lengths(self, melodic: bool) -> Ints:
        return np.diff(self._expansion("", "S" if melodic else VOICES)[1])

    def material(self, stage: Stage, domain: str) -> Material:
        rows, cuts = self._expansion(stage.given, stage.voices)
        chords = self._chords(stage.voices == "S", domain)
        return Material(rows, cuts, stage_domain(stage, chords, rows[:, DURATION], domain == "open"))

    def defined(self, stage: Stage, attribute: str, system: System) -> Flags:
        """By row and viewpoint: whether it has anything to say."""
        rows = self._expansion(stage.given, stage.voices)[0]
        return np.asarray(count(stage, attribute, [system], rows, self._tessitura()).ends[:, :, -1] > 0)

    def test(
        self,
        stage: Stage,
        attribute: str,
        systems: Sequence[System],
        material: Material,
        tested: Flags | None = None,
        report: Callable[[float], object] = lambda _: None,
        threads: int = THREADS,
    ) -> Floats:
        """Bits by system and row, for the pieces `tested`; and last, those of the first system's likeliest choice.

        The systems may differ only in viewpoints and biases, and a viewpoint that they share is consulted once.
        """
        rows, cuts, domain = material
        pieces = np.column_stack([cuts[:-1], cuts[1:], np.ones(len(cuts) - 1, int) if tested is None else tested])
        folds = [pieces[fold].astype(int) for fold in self.folds if pieces[fold, 2].any()]
        counts = count(stage, attribute, systems, rows, self._tessitura(), roomy=True)
        logs = np.zeros((len(systems) + 1, len(rows)))
        effort = counts.ends[..., 0].size * len(domain.chords) // len(np.unique(domain.givens))
        threads = min(threads, len(folds), 1 + effort // WORTH_SHARING)
        idle, done = SimpleQueue[Predictor](), list[None]()
        for own in (*(counts.fork(keep_rows=True) for _ in range(threads - 1)), counts):
            idle.put(Predictor(stage, attribute, systems, domain, own))

        def work(fold: Ints) -> None:
            report(len(done) / len(folds))
            (predictor := idle.get()).test_fold(rows, fold, logs)
            idle.put(predictor)
            done.append(None)

        in_parallel(work, folds, threads)
        return logs / -BIT

    def _test_learners(self, stage: Stage, domain: str, report: Callable[[float], object]) -> dict[str, Floats]:
        """For each attribute, the bits that `test` gives, from weights learnt without each fold in turn."""
        rows, cuts, choosable = self.material(stage, domain)
        trained, shares = train(stage, self.corpus), np.zeros((len(self.folds), len(stage.learners)))
        bits = {name: np.zeros((2, len(rows))) for name, _ in stage.systems}

        def trained_without(fold: int, number: int) -> Weights:
            def progress(_: str, share: float) -> None:
                shares[fold, number] = max(shares[fold, number], share)
                report(float(shares.mean()))

            learner, pieces = stage.learners[number], self.folds[fold]
            return weights_without(stage, learner, domain, self.corpus, pieces, self.split, progress)

        def work(fold: int) -> None:
            weights, pieces = [trained_without(fold, n) for n in range(len(stage.learners))], self.folds[fold]
            run = StageRun(stage, trained, choosable, pieces, weights)
            places = np.concatenate([np.arange(cuts[piece], cuts[piece + 1]) for piece in pieces])
            own = rows[places]
            own[:, PREVIOUS] = np.where(own[:, PREVIOUS] < 0, -1, np.arange(len(own)) - 1)
            run.follow(own)
            for attribute, (start, stop) in product(run.predictors, pairwise([*range(0, len(own), BATCH), len(own)])):
                choices = run.predict(attribute, own[start:stop])
                logs = choices.log_of(own[start:stop, attribute]), choices.best()
                bits[ALL_ATTRIBUTES[attribute]][:, places[start:stop]] = np.array(logs) / -BIT
            shares[fold] = 1
            report(float(shares.mean()))

        in_parallel(work, range(len(self.folds)))
        return bits

    def evaluate(self, model: Model, progress: Progress = quietly) -> Evaluation:
        """A task that was evaluated lately, in any model, is not evaluated again."""
        progress("Preparing the engine", 0)
        warm_up()
        started, surprise, shares, neural = time.process_time(), {}, {}, dict[Stage, dict[str, Floats]]()
        for done, task in enumerate(model.tasks):
            stage, system = model.stage_of(task), model.system(task)
            material = self.material(stage, model.domain)
            key = stage.given, stage.attributes, task, stage if stage.learners else system, model.domain

            def report(share: float, task: Task = task, done: int = done, stage: Stage = stage) -> None:
                if stage.learners:
                    progress(
                        f"Learning the {stage.words}",
                        (done + share * len(stage.systems)) / len(model.tasks),
                    )
                else:
                    progress(f"Predicting {task}", (done + share) / len(model.tasks))

            if (bits := self._remembered.pop(key, None)) is None:
                if stage.learners and stage not in neural:
                    neural[stage] = self._test_learners(stage, model.domain, report)
                bits = (
                    neural[stage][task.attribute]
                    if stage.learners
                    else self.test(stage, task.attribute, [system], material, report=report)
                )
            self._remembered = dict([*self._remembered.items(), (key, bits)][-REMEMBERED_TASKS:])
            surprise[task], shares[task] = np.split(bits[0], material.cuts[1:-1]), np.sort(2 ** (bits[1] - bits[0]))
        lengths = self.lengths(model.melodic)
        tunes = np.array(self.corpus.tunes) if self.split == "tune" else np.arange(len(lengths))
        return Evaluation(surprise, shares, lengths, tunes, time.process_time() - started)


def evaluate(
    model: Model,
    corpus: Corpus,
    folds: int | Sequence[Sequence[int]] = 10,
    split: str = "tune",
    progress: Progress = quietly,
) -> Evaluation:
    return CrossValidation(corpus, folds, split).evaluate(model, progress)


@lru_cache(maxsize=2)
def usual_folds(corpus: Corpus) -> CrossValidation:
    """All who ask share its memory of tasks."""
    return CrossValidation(corpus, corpus.usual_folds)
