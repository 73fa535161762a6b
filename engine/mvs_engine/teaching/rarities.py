"""Chords and progressions that break no rule, but that a style hardly ever has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mvs_engine.corpus import Corpus
from mvs_engine.music import Score
from mvs_engine.music.score import sounding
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


def _name(score: Score, time: int, chord: Shape, dialect: str) -> str:
    """In the key of the signature, since that is how chords are counted."""
    key, (_, degree, kind, inversion) = score.key_at(time).tonal, chord
    pitches = (note.pitch for notes in score.voices if (note := sounding(notes, time)))
    root = next(pitch.fifths for pitch in pitches if (pitch.midi - key.pitch_class) % 12 == degree)
    return spoken_name(Label(time, time, key, root, kind, inversion), dialect)


def rarities(score: Score, findings: Sequence[Finding], corpus: Corpus, dialect: str = "uk") -> list[Rarity]:
    """A chord that is at fault is not listed again."""
    census, found, heard = _census(corpus), [], dict[int, Shape]()
    for before, time, chord, step in _shapes(slice_score(score)):
        total, heard[time] = census[chord[:1]], chord
        shapes = (chord, step) if before in heard else (chord,)
        rare = next((shape for shape in shapes if shape and census[shape] < RARE * total), None)
        if rare and not any(finding.start <= time <= finding.end for finding in findings):
            what = " to ".join(_name(score, at, heard[at], dialect) for at in (before, time)[rare is chord :])
            count = f"has it {times(census[rare])}" if census[rare] else "never has it"
            sentence = (
                f"{what} in {score.key_at(time).tonal} breaks no rule, but {corpus.name} {count} in {total:,} chords."
            )
            found.append(Rarity(time if rare is chord else before, time, sentence))
    return found
