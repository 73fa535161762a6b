"""Time signatures and bars. Times are whole ticks."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from mvs_engine.errors import InputError

CROTCHET = 10080
"""Ticks to the crotchet: exact down to a 128th note and for tuplets of 3, 5, 7 and 9."""

Barline = Literal["single", "double", "final", "repeat"]
Sign = Literal["segno", "coda", "fine", "tocoda", "dacapo", "dalsegno"]


class Metre(NamedTuple):
    upper: int
    lower: int

    @classmethod
    def named(cls, name: str) -> "Metre":
        if not (match := re.fullmatch(r"([1-9]\d{0,2})/(1|2|4|8|16|32|64)", name.strip())):
            raise InputError(f"“{name}” is not a time signature such as 3/4")
        return cls(int(match[1]), int(match[2]))

    @property
    def unit(self) -> int:
        return 4 * CROTCHET // self.lower

    @property
    def length(self) -> int:
        return self.upper * self.unit

    @property
    def compound(self) -> bool:
        return self.upper > 3 and self.upper % 3 == 0

    @property
    def beat(self) -> int:
        return self.unit * (3 if self.compound else 1)

    def __str__(self) -> str:
        return f"{self.upper}/{self.lower}"


COMMON_TIME = Metre(4, 4)


@dataclass(frozen=True, slots=True)
class Bar:
    start: int
    end: int
    metre: Metre | None
    signature: int = 0
    number: int = 1
    lead: int = 0
    """What is missing before a pickup, or before the second half of a bar split by a repeat sign."""
    opens_repeat: bool = False
    barline: Barline = "single"
    ending: str = ""
    """The label of the first- or second-time bracket over this bar."""
    plays: int = 2
    """How many times the passage that its repeat sign closes is played."""
    signs: tuple[Sign, ...] = ()

    @property
    def downbeat(self) -> int:
        return self.start - self.lead

    @property
    def beat(self) -> int:
        return self.metre.beat if self.metre else CROTCHET

    def shifted(self, ticks: int) -> "Bar":
        return replace(self, start=self.start + ticks, end=self.end + ticks)


def count_bars(bars: Iterable[Bar]) -> tuple[Bar, ...]:
    """Number bars as a musician does, and find the pickups and split bars among the short ones."""
    written = list(bars)
    counted: list[Bar] = []
    for bar in written:
        missing = max(bar.metre.length - (bar.end - bar.start), 0) if bar.metre else 0
        if not counted:
            # A lone short bar has nothing to lead into.
            lead = missing if len(written) > 1 else 0
            counted.append(replace(bar, lead=lead, number=0 if lead else 1))
            continue
        last = counted[-1]
        used = last.end - last.downbeat
        if used <= missing and last.metre == bar.metre and not (bar.ending and bar.ending != last.ending):
            counted.append(replace(bar, lead=used, number=last.number))
        else:
            upbeat = last.barline != "single" and bar.barline == "single" and not bar.ending
            counted.append(replace(bar, lead=missing if upbeat else 0, number=last.number + 1))
    return tuple(counted)


def rule_bars(start: int, end: int, metres: Mapping[int, Metre], signatures: Mapping[int, int]) -> list[Bar]:
    """Bars from `start` to `end`. Each mapping gives its changes by time, the first of them at 0."""
    bars, time, metre, signature = [], 0, metres[0], signatures[0]
    coming_metres, coming_signatures = sorted(metres, reverse=True), sorted(signatures, reverse=True)
    while time < end:
        while coming_metres and coming_metres[-1] <= time:
            metre = metres[coming_metres.pop()]
        while coming_signatures and coming_signatures[-1] <= time:
            signature = signatures[coming_signatures.pop()]
        close = min(time + metre.length, end, *coming_metres[-1:])
        if close > start:
            bars.append(Bar(max(time, start), close, metre, signature))
        time = close
    return [*bars[:-1], replace(bars[-1], barline="final")]
