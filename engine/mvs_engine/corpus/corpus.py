"""A corpus in memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mvs_engine.corpus.tunes import group_tunes, outline_of, same_tune
from mvs_engine.errors import InputError
from mvs_engine.formats import read_score
from mvs_engine.music import Score
from mvs_engine.music.slices import Slices
from mvs_engine.storage import fingerprint


class Piece(NamedTuple):
    name: str
    title: str
    path: str
    """The score's own file, or nothing if it came from a list of notes."""
    outline: str
    length: int
    """In slices."""
    tune: int = 0
    """Its place in a file of several."""

    def read(self) -> Score:
        return replace(read_score(self.path, self.tune), title=self.title)


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    pieces: tuple[Piece, ...]
    slices: Slices
    """Those of all the pieces, one piece after another."""
    left_out: tuple[str, ...] = ()
    """Each file that was not used, with the reason."""

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """The piece that each slice belongs to."""
        return np.repeat(np.arange(len(self.pieces)), [piece.length for piece in self.pieces])

    @cached_property
    def tunes(self) -> list[int]:
        return group_tunes([piece.outline for piece in self.pieces])

    @cached_property
    def signature(self) -> str:
        return fingerprint([self.slices.tobytes(), self.owners.tobytes()])

    @cached_property
    def usual_folds(self) -> list[list[int]]:
        """Ten by tune, or as many as there are tunes."""
        return self.folds(max(min(10, len(set(self.tunes))), 2))

    def outlines_without(self, left_out: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.pieces[place].outline for place in np.setdiff1d(range(len(self.pieces)), left_out))

    def settings_of(self, score: Score | str) -> tuple[int, ...]:
        """The pieces that are settings of a score's tune, or of an outline's."""
        tune = score if isinstance(score, str) else outline_of(score)
        matches = np.flatnonzero(same_tune([tune], [piece.outline for piece in self.pieces])[0])
        tunes = {self.tunes[index] for index in matches}
        return tuple(index for index, tune in enumerate(self.tunes) if tune in tunes) if tunes else ()

    def folds(self, count: int, split: str = "tune") -> list[list[int]]:
        """The pieces tested in each fold. By tune, all the settings of a tune are in one fold."""
        groups = self.tunes if split == "tune" else list(range(len(self.pieces)))
        sizes = Counter(groups)
        if not 2 <= count <= len(sizes):
            what = "tunes" if split == "tune" else "pieces"
            raise InputError(f"{count} folds cannot be made from {len(sizes)} {what}: ask for 2 to {len(sizes)}")
        filled, fold_of = [0] * count, {}
        for group, size in sizes.most_common():
            fold_of[group] = emptiest = filled.index(min(filled))
            filled[emptiest] += size
        return [[index for index, group in enumerate(groups) if fold_of[group] == fold] for fold in range(count)]
