"""The pulse at which a tune's harmony moves, which is not always the beat of its time signature."""

from collections import Counter
from typing import NamedTuple

from mvs_engine.music.metre import CROTCHET, Bar, Metre
from mvs_engine.music.score import Score


class Pulse(NamedTuple):
    ticks: int
    group: int
    """Pulses from one downbeat to the next, as the models count them."""


def find_pulses(score: Score) -> list[Pulse]:
    """The pulse of each bar.

    4/2 and 8/4 move as 4/4 does, and compound time as bars of three, because that is what
    chorales offer to learn from.
    """
    spent: dict[Metre | None, Counter[int]] = {bar.metre: Counter() for bar in score.bars}
    for note in score.melody:
        spent[score.bar_at(note.onset).metre][note.duration] += note.duration
    pulses = {metre: _pulse(metre, time) for metre, time in spent.items()}
    return [_unmetred(bar, pulses[None]) if bar.metre is None else pulses[bar.metre] for bar in score.bars]


def _pulse(metre: Metre | None, spent: Counter[int]) -> Pulse:
    def share_below(length: int) -> float:
        return sum(time for duration, time in spent.items() if duration < length) / max(spent.total(), 1)

    if metre is None:
        return Pulse(2 * CROTCHET if share_below(2 * CROTCHET) < 0.35 else CROTCHET, 4)
    if metre.compound:
        return Pulse(metre.unit, 3)
    if metre == (2, 2) and share_below(metre.unit) > 0.5:
        return Pulse(CROTCHET, 4)
    if metre.upper % 4 == 0 and spent and share_below(2 * metre.unit) < 0.15 and spent.total() > 4 * metre.length:
        return Pulse(2 * metre.unit, min(metre.upper // 2, 4))
    return Pulse(metre.unit, 4 if metre.upper % 4 == 0 else metre.upper)


def _unmetred(bar: Bar, pulse: Pulse) -> Pulse:
    return pulse._replace(group=3) if bar.end - bar.start == 3 * pulse.ticks else pulse
