"""One prediction, taken apart into what each viewpoint said."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.models.predictor import MEMORY_PARTS
from mvs_engine.models.run import StageRun
from mvs_engine.models.scoring import BIT
from mvs_engine.models.spec import Task
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ATTRIBUTES

MEMORY_NAMES = {(1, 0): "long-term", (1, 1): "long-term", (0, 1): "short-term"}
FIELD = "the number of choices open"


@dataclass(frozen=True)
class Opinion:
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

    @property
    def probability(self) -> float:
        return float(self.probabilities[self.chosen])

    def evidence(self) -> dict[Viewpoint | str, float]:
        """Bits for the chosen value, which add up to log2 of its probability.

        Each viewpoint has its share of the gain over a blind guess, and `FIELD` has the guess.
        """
        size, bits = len(self.values), defaultdict[Viewpoint | str, float](float)
        bits[FIELD], gain = -np.log2(size), np.log2(self.probability * size)
        weights = np.array([opinion.weight for opinion in self.opinions])
        own = np.array([opinion.probabilities[self.chosen] * size for opinion in self.opinions])
        if self.geometric:
            # Normalising a geometric mean adds the same to every viewpoint's logarithm.
            shares = weights * (np.log2(own) + gain - weights @ np.log2(own))
        else:
            shares = weights * (own - 1) * (gain / (2**gain - 1) if abs(gain) > 1e-9 else 1 / BIT)
        for opinion, share in zip(self.opinions, shares, strict=True):
            bits[opinion.viewpoint] += float(share)
        return bits


def decide(run: StageRun, stage: int, attribute: int, draft: Ints) -> Decision | None:
    """The prediction of one attribute of a finished draft, or None if its value is outside the domain."""
    drafts, name = draft[None].copy(), ATTRIBUTES[attribute]
    choices = run.predict(attribute, drafts, tallied=True)
    if draft[attribute] not in choices.values:
        return None
    predictor, viewpoints, size = run.predictors[attribute], run.stage.viewpoints(name), len(choices.values)
    system, parts = predictor.system, predictor.parts
    memories = MEMORY_PARTS[system.memory]
    leaves = len(memories) * len(viewpoints)
    heard = np.flatnonzero(parts.matched[:leaves] > -2)
    memory, number = np.divmod(heard, max(len(viewpoints), 1))
    means = np.unique({"LS1": memory, "LS2": number, "LS3": 0 * heard}[system.ls], return_inverse=True)[1]
    opinions = tuple(
        Opinion(
            viewpoints[number[place]],
            MEMORY_NAMES[memories[memory[place]]],
            float(parts.weight[part] * parts.weight[leaves + means[place]]),
            int(parts.matched[part]),
            np.exp(parts.logs[part, :size]),
            parts.tallies[part, :, :size].copy(),
            parts.tallies[part, :, -1].copy(),
        )
        for place, part in enumerate(heard)
    )
    return Decision(
        Task(run.stage.predicted, name),
        stage,
        drafts[0],
        choices.values,
        np.exp(choices.logs),
        int((choices.values == draft[attribute]).argmax()),
        system.combine == "geometric",
        opinions,
        tuple(viewpoint for index, viewpoint in enumerate(viewpoints) if index not in number),
    )
