"""Chords and progressions that break no rule, but that a style hardly ever has."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mvs_engine.corpus import Corpus
from mvs_engine.music import Score
from mvs_engine.music.slices import Slices, slice_score
from mvs_engine.theory.analysis import Label
from mvs_engine.theory.checker import Finding
from mvs_engine.theory.numerals import spoken_name
from mvs_engine.theory.sonority import BASS, read_sonorities
from mvs_engine.words import times

RARE = 1 / 2000
"""Of the style's chords in the same mode."""
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Rarity:
    start: int
    end: int
    """The onsets of the first and last chords concerned."""
    sentence: str


def _shapes(slices: Slices) -> Iterator[tuple[int, int, Shape, Shape]]:
    """For each chord on a beat: the onsets of the one before and of it, its shape, and the move between the roots."""
    past = read_sonorities(slices)
    now = past[(past["harmony"] == past["index"]) & (past["accent"] > 0) & (past["suspended"] == 0)]
    before = past[now["approach"]]
    roots = [((chords["root"] - 7 * now["tonic"]) % 12).tolist() for chords in (before, now)]
    minor, moves = now["minor"].tolist(), (now["approach"] > 0) & (past[now["previous"]]["harmony"] == now["approach"])
    chords = zip(minor, roots[1], now["kind"].tolist(), now["member"][:, BASS].tolist(), strict=True)
    steps = (step if moved else () for moved, step in zip(moves, zip(minor, *roots, strict=True), strict=True))
    return zip(before["tick"].tolist(), now["tick"].tolist(), chords, steps, strict=True)


@lru_cache(maxsize=2)
def _census(corpus: Corpus) -> Counter[Shape]:
    return Counter(shape for *_, chord, step in _shapes(corpus.slices) for shape in (chord[:1], chord, step))


def rarities(
    score: Score, labels: Sequence[Label], findings: Sequence[Finding], corpus: Corpus, dialect: str = "uk"
) -> list[Rarity]:
    """A chord that is at fault is not listed again."""

    def name(time: int) -> str:
        label = labels[max(bisect_right(labels, time, key=lambda label: label.start) - 1, 0)]
        return spoken_name(label, dialect)

    census, found = _census(corpus), []
    for before, time, chord, step in _shapes(slice_score(score)) if labels else ():
        total = census[chord[:1]]
        rare = next((shape for shape in (chord, step) if shape and census[shape] < RARE * total), None)
        if rare and not any(finding.start <= time <= finding.end for finding in findings):
            what = f"{name(time)} here" if rare is chord else f"{name(before)} to {name(time)}"
            count = f"has it {times(census[rare])}" if census[rare] else "never has it"
            sentence = f"{what} breaks no rule, but {corpus.name} {count} in {total:,} chords."
            found.append(Rarity(time if rare is chord else before, time, sentence))
    return found
