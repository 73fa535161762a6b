"""The order in which bars are played."""

import re
from collections.abc import Sequence

from mvs_engine.music.metre import Bar, Sign

WORDS: dict[Sign, str] = {
    "segno": "Segno",
    "coda": "Coda",
    "fine": "Fine",
    "tocoda": "To Coda",
    "dacapo": "D.C.",
    "dalsegno": "D.S.",
}
AT_START: tuple[Sign, ...] = ("segno", "coda")
"""The others stand at the end of their bars."""
MOST_PLAYS = 16
_PATTERNS: dict[Sign, str] = {
    "segno": r"segno$",
    "coda": r"coda$",
    "fine": r"fine\.?$",
    "tocoda": r"(to|al|da) coda\b",
    "dacapo": r"d\.? ?c\b|da capo\b",
    "dalsegno": r"d\.? ?s\b|dal segno\b",
}


def signs_in(text: str) -> set[Sign]:
    """Those that a direction such as “D.C. al Fine” stands for."""
    return {sign for sign, pattern in _PATTERNS.items() if re.match(pattern, text.strip(), re.IGNORECASE)}


def ending_label(text: str) -> str:
    """`1.-3.` becomes `1, 2, 3`."""
    numbers = set[int]()
    for first, last in re.findall(r"(\d{1,2})\.?\s*(?:[-–]\s*(\d{1,2}))?", text):
        numbers.update(range(max(int(first), 1), min(int(last or first), MOST_PLAYS) + 1))
    return ", ".join(map(str, sorted(numbers)))


def playing_order(bars: Sequence[Bar]) -> list[int]:
    """After a da capo or dal segno, as is the custom, repeats are not taken."""
    first = _with_repeats(bars)
    jump = next((index for index, bar in enumerate(bars) if {"dacapo", "dalsegno"} & set(bar.signs)), None)
    if jump is None or jump not in first:
        return first
    last_visit = {index: place for place, index in enumerate(first)}
    order = first[: last_visit[jump] + 1]
    segno = next((index for index in range(jump, -1, -1) if "segno" in bars[index].signs), 0)
    coda = next((index for index in range(jump + 1, len(bars)) if "coda" in bars[index].signs), None)
    place = last_visit.get(segno if "dalsegno" in bars[jump].signs else 0, 0)
    while place < len(first):
        order.append(index := first[place := last_visit[first[place]]])
        if "fine" in bars[index].signs:
            break
        if coda in last_visit and index < jump and {"tocoda", "coda"} & set(bars[index].signs):
            return order + first[first.index(coda) :]
        place += 1
    return order


def _with_repeats(bars: Sequence[Bar]) -> list[int]:
    order, index, start, turn, furthest = [], 0, 0, 1, -1
    while index < len(bars):
        bar = bars[index]
        past_endings = not bar.ending and bars[index - 1].ending and index > furthest
        if index != start and (bar.opens_repeat or past_endings):
            start, turn = index, 1
        turns = [int(number) for number in re.findall(r"\d+", bar.ending)]
        furthest = max(furthest, index)
        if not turns or turn in turns:
            order.append(index)
            if bar.barline == "repeat" and turn < MOST_PLAYS and (turns or turn < bar.plays):
                index, turn = start, turn + 1
                continue
            if bar.barline == "repeat":
                start, turn = index + 1, 1
        index += 1
    return order or list(range(len(bars)))
