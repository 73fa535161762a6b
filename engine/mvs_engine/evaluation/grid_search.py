"""Training a model's networks for keeps, each with the best of a few settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any

import numpy as np

from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.files import checked
from mvs_engine.models.learning import learn
from mvs_engine.models.spec import Model, Stage
from mvs_engine.networks.design import LIMITS, Network
from mvs_engine.networks.events import Epoch
from mvs_engine.networks.weights import Weights
from mvs_engine.progress import Progress, quietly
from mvs_engine.threads import in_parallel

MOST_SETTINGS = 64


@dataclass(eq=False)
class Trial:
    """One network with one setting of the grid."""

    name: str
    network: Network
    curve: list[Epoch] = field(default_factory=list)
    weights: Weights | None = None
    chosen: bool = False

    @property
    def best(self) -> Epoch | None:
        """A short-term network has none, because it learns nothing beforehand."""
        return min(self.curve, key=lambda epoch: epoch.held_back, default=None)


@dataclass(frozen=True)
class Training:
    model: Model
    trials: tuple[Trial, ...]


def train(
    model: Model,
    corpus: Corpus,
    grid: Mapping[str, Sequence[Any]] | None = None,
    every_fold: bool = False,
    progress: Progress = quietly,
    watch: Callable[[Sequence[Trial]], object] = lambda _: None,
) -> Training:
    """`grid` gives values to try for some of a network's settings. `watch` sees the trials after each epoch.

    `every_fold` adds a set of weights without each of the corpus's ten folds, so that the model can be used on the
    corpus's own tunes with no more training.
    """
    entrants = _entrants(model, grid or {})
    trials, folds = [trial for _, own in entrants for trial in own], corpus.usual_folds if every_fold else []
    shares = np.zeros(len(trials) + len(entrants) * len(folds))

    def learnt(number: int, stage: Stage, network: Network, left_out: Sequence[int], curve: list[Epoch]) -> Weights:
        def report(_: str, share: float) -> None:
            progress("Training", float(shares.mean()))

        def heard(epoch: Epoch) -> None:
            curve.append(epoch)
            shares[number] = epoch.share_of(network.epochs, network.patience)
            watch(trials)

        weights = learn(stage, network, model.domain, corpus, left_out, "tune", report, heard)
        shares[number] = 1
        return weights

    def run(job: tuple[Stage, Trial]) -> None:
        stage, trial = job
        trial.weights = learnt(trials.index(trial), stage, trial.network, (), trial.curve)

    in_parallel(run, [(stage, trial) for stage, own in entrants for trial in own])
    winners = [(stage, min(own, key=lambda t: t.best.held_back if t.best else 0)) for stage, own in entrants]
    sets: dict[tuple[int, int], Weights] = {}

    def run_fold(job: tuple[int, int]) -> None:
        stage, trial = winners[job[0]]
        sets[job] = learnt(len(trials) + job[0] * len(folds) + job[1], stage, trial.network, folds[job[1]], [])

    in_parallel(run_fold, list(product(range(len(winners)), range(len(folds)))))
    networks = []
    for number, (_, trial) in enumerate(winners):
        assert trial.weights
        trial.chosen, own = True, (trial.weights, *(sets[number, fold] for fold in range(len(folds))))
        networks.append(replace(trial.network, weights=own))
    return Training(model.with_networks(lambda *_: networks.pop(0)), tuple(trials))


def _entrants(model: Model, grid: Mapping[str, Sequence[Any]]) -> list[tuple[Stage, list[Trial]]]:
    if not model.networks:
        raise InputError(f"{model.name} has no network to train: its counts are taken from the corpus as it runs")
    if unknown := [name for name in grid if name not in (*LIMITS, "units")]:
        raise InputError(f"“{unknown[0]}” is not one of {', '.join(LIMITS)}, units")
    if not 0 < prod(map(len, grid.values())) <= MOST_SETTINGS:
        raise InputError(f"a grid must have 1 to {MOST_SETTINGS} settings")
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    model, entrants = checked(model), []
    for stage in model.stages:
        for number, network in enumerate(stage.networks, 1):
            name = [stage.words] * (len(model.stages) > 1) + [network.kind + f" {number}" * (len(stage.networks) > 1)]
            trials = [
                Trial(
                    ", ".join([*name, *(f"{key} {value}" for key, value in setting.items() if len(grid[key]) > 1)]),
                    replace(network, weights=(), **setting),
                )
                for setting in settings
            ]
            entrants.append((stage, trials))
    return entrants
