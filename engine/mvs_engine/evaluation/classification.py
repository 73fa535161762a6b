"""Which corpus a tune sounds like: the one whose model it surprises least (Cherla 2016, §8.2.4)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.corpus import Corpus
from mvs_engine.corpus.tunes import outline_of
from mvs_engine.errors import InputError
from mvs_engine.models.scoring import Following
from mvs_engine.models.spec import Model
from mvs_engine.music import Score
from mvs_engine.music.slices import Slices, slice_score
from mvs_engine.progress import Progress, quietly
from mvs_engine.viewpoints.chords import DURATION, PITCH, expand


class Classifier:
    """A melody model learnt from each corpus. None of them knows any setting of the tune that it is asked about."""

    def __init__(self, model: Model, corpora: Sequence[Corpus]) -> None:
        if not model.melodic:
            raise InputError(f"{model.name} cannot classify tunes: that needs a melody model")
        if len(corpora) < 2:
            raise InputError("telling styles apart needs at least two corpora")
        # A corpus with no minor tunes must still be able to judge one.
        for task in model.tasks:
            model = model.with_system(task, replace(model.system(task), by_mode=False))
        self.model, self.corpora = model.with_networks(lambda _, network: replace(network, weights=())), corpora
        # All choose among the same notes, or the corpus with the narrowest compass would be favoured.
        notes = np.concatenate([expand(corpus.slices, corpus.owners, "", "S")[0] for corpus in corpora])
        self._notes = np.unique(notes[:, PITCH]), np.unique(notes[:, DURATION])

    def _bits(self, slices: Slices, tune: str, progress: Progress) -> Floats:
        followings = [Following(slices, tune, self.model, corpus, progress) for corpus in self.corpora]
        for following in followings:
            following.runs[0].admit(*self._notes)
        return np.array([following.profile().bits for following in followings])

    def bits(self, tune: Score, progress: Progress = quietly) -> Floats:
        """A note, by each corpus."""
        if not tune.melody:
            raise InputError("there is no melody to classify yet")
        return self._bits(slice_score(tune.melody_alone()), outline_of(tune), progress)

    def confusion(self, progress: Progress = quietly) -> Ints:
        """By the corpus that a piece is from, and then the one that it sounds like: how many pieces."""
        counts, total = np.zeros((len(self.corpora),) * 2, int), sum(len(corpus.pieces) for corpus in self.corpora)
        for row, corpus in zip(counts, self.corpora, strict=True):
            cuts = np.cumsum([piece.length for piece in corpus.pieces])[:-1]
            for piece, slices in zip(corpus.pieces, np.split(corpus.slices, cuts), strict=True):

                def report(*_: object) -> None:
                    progress("Telling the styles apart", int(counts.sum()) / total)

                report()
                row[self._bits(slices, piece.outline, report).argmin()] += 1
        return counts
