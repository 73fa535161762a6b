"""One prediction, taken apart into what each viewpoint and network said."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.models.combination import SILENT
from mvs_engine.models.ppm import TAKES_LONG
from mvs_engine.models.run import Panel, StageRun
from mvs_engine.models.scoring import BIT
from mvs_engine.models.spec import Task
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES

LEARNT = "learnt"
"""The memory of a log-linear feature, which has weights and no counts."""
FIELD = "the number of choices open"


class Opinion(NamedTuple):
    """What one viewpoint said from one memory: the corpus (with the piece so far, in LTM+), or the piece alone."""

    viewpoint: Viewpoint
    memory: str
    weight: float
    """Its share of the final mean."""
    order: int
    """The longest context that it had met before, in chords, or -1 if it had nothing to go on."""
    probabilities: Floats
    counts: Ints
    """By order and value: how often the value had followed the context."""
    totals: Ints


@dataclass(frozen=True)
class Judgement:
    """What one network said, apart from any advice that it took."""

    name: str
    weight: float
    probabilities: Floats


@dataclass(frozen=True)
class Decision:
    task: Task
    stage: int
    draft: Ints
    values: Ints
    probabilities: Floats
    chosen: int
    geometric: bool
    opinions: tuple[Opinion, ...]
    silent: tuple[Viewpoint, ...]
    """The viewpoints that are undefined here, or had no choice to make."""
    judgements: tuple[Judgement, ...]

    @property
    def speakers(self) -> tuple[Opinion | Judgement, ...]:
        """The prediction is their weighted mean. Where a network weighs advice, the weights need not add up to 1."""
        return *self.opinions, *self.judgements

    @property
    def probability(self) -> float:
        return float(self.probabilities[self.chosen])

    def evidence(self) -> dict[Viewpoint | str, float]:
        """Bits for the chosen value, which add up to log2 of its probability.

        Each viewpoint and network has its share of the gain over a blind guess, and `FIELD` has the guess.
        """
        size, bits = len(self.values), defaultdict[Viewpoint | str, float](float)
        bits[FIELD], gain = -np.log2(size), np.log2(self.probability * size)
        weights = np.array([speaker.weight for speaker in self.speakers])
        own = np.array([speaker.probabilities[self.chosen] * size for speaker in self.speakers])
        if self.geometric:
            # What normalising a geometric mean adds is shared out by weight.
            shares = weights * np.log2(own) + (gain - weights @ np.log2(own)) * abs(weights) / abs(weights).sum()
        else:
            shares = weights * (own - 1) * (gain / (2**gain - 1) if abs(gain) > 1e-9 else 1 / BIT)
        for speaker, share in zip(self.speakers, shares.tolist(), strict=True):
            bits[speaker.viewpoint if isinstance(speaker, Opinion) else speaker.name] += share
        return bits


def decide(run: StageRun, stage: int, attribute: int, draft: Ints) -> Decision | None:
    """The prediction of one attribute of a finished draft, or None if its value is outside the domain."""
    drafts, name = draft[None].copy(), ALL_ATTRIBUTES[attribute]
    panel = run.consult(attribute, drafts, tallied=True)
    if draft[attribute] not in (choices := panel.choices).values:
        return None
    predictor, viewpoints, size = run.predictors[attribute], run.stage.viewpoints(name), len(choices.values)
    recipe, parts = predictor.recipe, predictor.parts
    groups = np.repeat(np.arange(recipe.cuts.shape[1] - 1), np.diff(recipe.cuts[0]))
    heard = sorted(pair for pair in zip(recipe.members[0], groups, strict=False) if parts.matched[pair[0]] != SILENT)
    judgements, trust = _judgements(run, attribute, drafts, panel)
    say, features = panel.weights[len(judgements) :].sum(), []
    if weigher := run.weighers.get(attribute):
        defined, weights, trusted = weigher.working(choices, panel.advice)
        shares = np.exp(weights - np.logaddexp.reduce(weights, axis=1, keepdims=True))
        uncounted = np.zeros((0, size), int), np.zeros(0, int)
        features = [
            Opinion(weigher.features[number], LEARNT, say, 0, own, *uncounted)
            for number, own in zip(defined.tolist(), shares, strict=True)
        ]
        say, trust = 0, trust + say * trusted
    opinions = tuple(
        Opinion(
            viewpoints[part % len(viewpoints)],
            "long-term" if predictor.question.memories[part // len(viewpoints), TAKES_LONG] else "short-term",
            float(say * parts.weight[part] * parts.weight[recipe.members.shape[1] + group] if say else trust[part]),
            int(parts.matched[part]),
            np.exp(parts.logs[part, :size]),
            parts.tallies[part, :, :size].copy(),
            parts.tallies[part, :, -1].copy(),
        )
        for part, group in heard
    ) + tuple(features)
    return Decision(
        Task(run.stage.predicted, name),
        stage,
        drafts[0],
        choices.values,
        np.exp(choices.logs),
        int((choices.values == draft[attribute]).argmax()),
        recipe.geometric,
        opinions,
        tuple(viewpoint for viewpoint in viewpoints if all(opinion.viewpoint != viewpoint for opinion in opinions)),
        judgements,
    )


def _judgements(run: StageRun, attribute: int, drafts: Ints, panel: Panel) -> tuple[tuple[Judgement, ...], Floats]:
    """Each network's, and the weight that each part of the PPM system gets from all of them together."""
    judgements, trust = [], np.zeros(run.predictors[attribute].recipe.members.shape[1])
    for number, (listener, logs, weight) in enumerate(
        zip(panel.listeners, panel.members, panel.weights, strict=False), 1
    ):
        if listener.network.advised:
            own = listener.trust(attribute, run.rows, drafts, panel.choices, panel.advice)
            logs, trust = logs - panel.advice.logs @ own, trust + weight * own
        name = listener.network.words + f", no. {number}" * (len(panel.listeners) > 1)
        judgements.append(Judgement(name, float(weight), np.exp(logs - np.logaddexp.reduce(logs))))
    return tuple(judgements), trust
