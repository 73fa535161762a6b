"""Counting a corpus for one stage of a model."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.counts import Counts
from mvs_engine.models.domains import find_tessitura
from mvs_engine.models.spec import Stage
from mvs_engine.viewpoints.chords import expand
from mvs_engine.viewpoints.symbols import compile_viewpoints


@dataclass(frozen=True)
class Trained:
    rows: Ints
    origins: Ints
    """The slice of the corpus at which each row starts."""
    cuts: Ints
    """Where each piece's rows start, and where the last one's end."""
    counts: dict[str, Counts]

    def span(self, piece: int) -> slice:
        return slice(self.cuts[piece], self.cuts[piece + 1])


def train(stage: Stage, corpus: Corpus, modes: tuple[int, ...] = (0, 1)) -> Trained:
    """Count every piece, or only those with music in one mode (1 is minor), since counts are kept by mode."""
    pieces = np.unique(corpus.owners[np.isin(corpus.slices["minor"], modes)])
    used = np.flatnonzero(np.isin(corpus.owners, pieces))
    rows, origins = expand(corpus.slices[used], corpus.owners[used], stage.given, stage.voices)
    if not len(rows):
        kind = "" if len(modes) > 1 else ("major ", "minor ")[modes[0]]
        raise InputError(f"the corpus “{corpus.name}” has no {kind}pieces in four parts to learn from")
    tessitura = find_tessitura(corpus.slices)
    counts = {}
    for attribute, system in stage.systems:
        codes = compile_viewpoints(stage.viewpoints(attribute), stage.predicted, tessitura)
        counts[attribute] = own = Counts(codes, system.order)
        own.add_rows(rows, 0, len(rows))
        own.learn(own.ends, 1)
    cuts = np.searchsorted(corpus.owners[used[origins]], np.arange(len(corpus.pieces) + 1))
    return Trained(rows, used[origins], cuts, counts)


shared_training = lru_cache(maxsize=12)(train)
"""The same, remembered. Its results are shared between threads, which fork the counts before using them."""
