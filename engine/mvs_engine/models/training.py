"""Counting a corpus for one stage of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.counts import Counts
from mvs_engine.models.domains import find_tessitura
from mvs_engine.models.spec import Stage, System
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
    counts = {name: count(stage, name, [system], rows, tessitura) for name, system in stage.systems}
    cuts = np.searchsorted(corpus.owners[used[origins]], np.arange(len(corpus.pieces) + 1))
    return Trained(rows, used[origins], cuts, counts)


def count(
    stage: Stage, attribute: str, systems: Sequence[System], rows: Ints, tessitura: Floats, roomy: bool = False
) -> Counts:
    """The counts of every viewpoint that any of the systems has for the attribute.

    `roomy` counts are quicker to make, and slower to fork.
    """
    first = systems[0]
    codes = compile_viewpoints(stage.viewpoints(attribute, systems), stage.predicted, tessitura, first.by_mode)
    reach = max(system.reach for system in systems)
    counts = Counts(codes, reach, any(side.update_exclusion for side in first.sides), len(rows) * roomy)
    counts.add_rows(rows, 0, len(rows))
    counts.learn(counts.ends, 1)
    return counts


shared_training = lru_cache(maxsize=12)(train)
"""The same, remembered. Its results are shared between threads, which fork the counts before using them."""
