"""A corpus as a model with weights learns from it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.models.domains import find_chords, find_tessitura, stage_domain
from mvs_engine.models.predictor import Advice, Choices, Predictor
from mvs_engine.models.spec import Stage, System
from mvs_engine.models.training import count
from mvs_engine.progress import Progress
from mvs_engine.viewpoints.chords import DURATION, expand


class Lessons:
    """Nothing of the pieces `left_out` is in them: no count, no symbol and no chord of the domain."""

    def __init__(self, stage: Stage, domain: str, corpus: Corpus, left_out: Sequence[int], split: str) -> None:
        used = ~np.isin(corpus.owners, left_out)
        self.stage, self._kind, self._slices, owners = stage, domain, corpus.slices[used], corpus.owners[used]
        self.rows, origins = expand(self._slices, owners, stage.given, stage.voices)
        if not len(self.rows):
            raise InputError(f"the corpus “{corpus.name}” has nothing from which to learn the {stage.words}")
        self.tessitura, groups = find_tessitura(self._slices), dict[int, list[Ints]]()
        pieces, firsts = np.unique(owners[origins], return_index=True)
        for piece, places in zip(pieces, np.split(np.arange(len(self.rows)), firsts[1:]), strict=True):
            groups.setdefault(corpus.tunes[piece] if split == "tune" else piece, []).append(places)
        self.tunes = list(groups.values())
        """For each tune, the rows of each of its pieces."""

    @cached_property
    def places(self) -> Ints:
        """All the rows, tune by tune."""
        return np.concatenate([piece for pieces in self.tunes for piece in pieces])

    def choices(self, name: str, advised: bool, progress: Progress) -> list[tuple[Ints, Choices, Advice]]:
        """By tune. The advice on each comes from the counts of the others, as it will on a tune that is new."""
        stage, rows = self.stage if advised else self.stage.with_system(name, System(())), self.rows
        chords = find_chords(self._slices, stage.voices == "S", self._kind)
        domain = stage_domain(stage, chords, rows[:, DURATION], self._kind == "open")
        counts = count(stage, name, [stage.system(name)], rows, self.tessitura, roomy=True)
        predictor, found = Predictor(stage, name, [stage.system(name)], domain, counts), []
        for places in map(np.concatenate, self.tunes):
            progress("Preparing the lessons", 0)
            counts.learn(counts.ends[places], -1)
            found.append((places, *predictor.advise(rows, rows[places])))
            counts.learn(counts.ends[places], 1)
        return found

    def all_choices(self, name: str, progress: Progress) -> tuple[Choices, Advice]:
        """The same for all of `places` at once."""
        _, choices, advice = zip(*self.choices(name, True, progress), strict=True)
        cuts = np.cumsum(np.concatenate([[0], *(own.sizes for own in choices)]))
        values, logs = (np.concatenate([own[part] for own in choices]) for part in (1, 2))
        return Choices(cuts, values, logs), Advice(*map(np.concatenate, zip(*advice, strict=True)))
