"""Phrase ends by the RTDRBM labeller, with the tunes and the note features that the phrase finder was fitted on."""

import numpy as np

from fit_phrasing import training_tunes
from mvs_engine.api import Labeller, read_score
from mvs_engine.theory.phrasing import phrase_features
from phrases_and_keys import found_ends, phrase_f1
from shared import hymn_index


def note_features(score):
    table = np.column_stack([2 * value for value in phrase_features(score).values() if value.shape[1] == 1])
    return np.column_stack([table.round(), np.arange(len(table))[::-1].clip(max=6)]).astype(int)


if __name__ == "__main__":
    tunes, hymns = training_tunes(), [(row, read_score(row["path"])) for row in hymn_index()]
    labels = [np.isin(np.arange(len(tune.melody)), tune.phrase_ends).astype(int) for tune in tunes]
    labeller = Labeller(list(map(note_features, tunes)), labels)

    def labelled_ends(score):
        return np.flatnonzero(labeller.probabilities(note_features(score))[:-1, 1] > 0.5)

    print("RTDRBM:", phrase_f1(hymns, False, labelled_ends))
    print("The phrase finder:", phrase_f1(hymns, False, found_ends))
