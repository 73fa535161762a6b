"""Which earlier notes mattered to a network's prediction."""

from collections import defaultdict
from collections.abc import Sequence

from mvs_engine.explanation.decisions import Decision
from mvs_engine.models.scoring import BIT, Reading
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES


def influences(reading: Reading, decisions: Sequence[Decision]) -> dict[int, float]:
    """By the time of each earlier chord, in order: the bits that the choices lose if the networks do not hear it.

    Each network counts by its weight in the ensemble. What PPM advises is left as it was.
    """
    bits = defaultdict[int, float](float)
    for decision in decisions:
        run, attribute = reading.runs[decision.stage], ALL_ATTRIBUTES.index(decision.task.attribute)
        panel, ticks = run.consult(attribute, decision.draft[None].copy()), reading.slices["tick"]
        for listener, weight in zip(panel.listeners, panel.weights, strict=False):
            for row, nats in listener.influences(
                attribute, run.rows, decision.draft, panel.choices, panel.advice
            ).items():
                bits[int(ticks[reading.origins[decision.stage][row]])] += float(weight * nats / BIT)
    return dict(sorted(bits.items()))
