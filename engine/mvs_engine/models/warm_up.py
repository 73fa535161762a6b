"""Loading, or on first use compiling, kernels before they are needed, so that work can be timed without them."""

from functools import cache

import numpy as np

from mvs_engine.corpus import Corpus, Piece
from mvs_engine.models.counts import Counts
from mvs_engine.models.files import parse_model
from mvs_engine.models.run import StageRun, start_runs
from mvs_engine.music.slices import PULSE, SLICE
from mvs_engine.viewpoints.chords import PITCH


def grown_run() -> StageRun:
    """One that has learnt a made-up scale, long enough to make its trie grow."""
    slices = np.zeros(Counts.FIRST_SYMBOLS + 1, SLICE)
    slices["duration"] = 1 + np.arange(len(slices))
    slices["onset"], slices["pitch"] = np.cumsum(slices["duration"]), 60 + np.arange(len(slices)) % 12
    slices["bar_length"], slices["pulses"] = PULSE, 1
    corpus = Corpus("", (Piece("", "", "", "", len(slices)),), slices)
    model = parse_model({"stages": [{"predicted": "S", "Pitch": {"viewpoints": ["(Pitch*Duration)S"]}}]}, "")
    return start_runs(model, corpus, (0,), ())[0]


@cache
def warm_up() -> None:
    run = grown_run()
    run.predictors[PITCH].test_fold(run.rows, np.zeros((1, 3), int), np.zeros((2, 1)))
