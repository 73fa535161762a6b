"""Optimising a system's order and biases."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mvs_engine.models.files import MAX_BIAS, MAX_ORDER
from mvs_engine.models.spec import ORDERINGS, System
from mvs_engine.selection.trials import Trials

COARSE = (0, 0.3, 0.6, 1, 1.5, 2, 3, 5, 10, 25, 60, 140)
FINE = (0.6, 0.75, 0.87, 1.15, 1.33, 1.6)
# In bits a prediction: a smaller gain is not worth a change, least of all a longer context.
NOTICEABLE = 1e-4
PASSES = 3


def tuned(
    system: System, trials: Trials, report: Callable[[float], object], orderings: bool = False
) -> tuple[System, float]:
    """One setting at a time, from coarse to fine. Returns the best system found, and its bits a prediction.

    With `orderings`, it also tries the ways of going through contexts that version 7 adds.
    """
    steps: list[Callable[[System], list[System]]] = [
        _orders,
        lambda now: [replace(now, ordering=name) for name in ORDERINGS if orderings and name != now.ordering],
        lambda now: [replace(now, interpolated=not now.interpolated)] * orderings,
        lambda now: _biases(now, lambda _: COARSE),
        lambda now: _biases(now, lambda _: COARSE),
        *[_orders, lambda now: _biases(now, lambda bias: [factor * (bias or 0.2) for factor in FINE])] * PASSES,
    ]
    bits, settled = 0.0, set[tuple[System, ...]]()
    for number, step in enumerate(steps):
        if (contest := (system, *step(system))) in settled or (settled and len(contest) == 1):
            continue

        def told(share: float, number: int = number) -> None:
            report((number + share) / len(steps))

        settled.add(contest)
        result = trials.race(system, contest[1:], number, told)
        bits = result.bits
        for best in result.ranking()[:1]:
            if result.gains[best] > NOTICEABLE:
                system, bits = contest[1 + best], bits - float(result.gains[best])
    return system, bits


def _orders(system: System) -> list[System]:
    def near(side: System) -> list[System]:
        orders = range(max(side.order - 2, 0), min(side.order + 1, MAX_ORDER) + 1) if side.order is not None else ()
        return [replace(side, order=order) for order in orders if order != side.order]

    return near(system) + [replace(system, stm=side) for side in (near(system.stm) if system.stm else ())]


def _biases(system: System, near: Callable[[float], Sequence[float]]) -> list[System]:
    def values(bias: float) -> list[float]:
        return [float(f"{min(value, MAX_BIAS):.2g}") for value in near(bias) if value != bias]

    rivals = [replace(system, bias=bias) for bias in values(system.bias)]
    if len(system.sides) > 1 and system.ls != "LS3":
        rivals += [replace(system, ls_bias=bias) for bias in values(system.ls_bias)]
    if system.stm:
        rivals += [replace(system, stm=replace(system.stm, bias=bias)) for bias in values(system.stm.bias)]
    return rivals
