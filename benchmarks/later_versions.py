"""Versions 1 to 9 and blend, on the chorales that select_later.py kept away from, and on hymns."""

import sys
import time
from dataclasses import replace

import numpy as np

from models import unseen_hymns
from mvs_engine.api import CrossValidation, load_corpus, load_model
from mvs_engine.models.domains import OPEN_COMPASS, OPEN_DURATIONS
from mvs_engine.music.slices import unpack
from mvs_engine.viewpoints.chords import DURATION, PITCH, ROOM
from select_later import CHAIN, halves, path_of


def only(result, pieces):
    """An evaluation of some of its pieces."""
    surprise = {task: [bits[piece] for piece in pieces] for task, bits in result.surprise.items()}
    tunes = np.unique(result.tunes[pieces], return_inverse=True)[1]
    return replace(result, surprise=surprise, lengths=result.lengths[pieces], tunes=tunes)


def outside_the_open_domain(folds):
    """The choices for which blend would need a domain that knew of them."""
    count = 0
    for stage in load_model("blend").stages:
        rows, voice = folds.material(stage, "open").rows, "SATB".index(stage.predicted)
        pitches, (low, high) = unpack(rows[:, PITCH])[:, voice], OPEN_COMPASS[voice]
        odd = (rows[:, DURATION] != rows[:, ROOM]) & ~np.isin(rows[:, DURATION], OPEN_DURATIONS)
        count += int(odd.sum() + ((pitches < low) | (pitches > high)).sum())
    return count


if __name__ == "__main__":
    bach = CrossValidation(load_corpus())
    hymns, tested = CrossValidation(unseen_hymns(bach.corpus)), halves()[1]
    print(
        f"{len(tested)} chorales, {len(hymns.corpus.pieces)} hymns; outside the open domain:",
        *map(outside_the_open_domain, (bach, hymns)),
    )

    def measure(model):
        return only(bach.evaluate(model), tested), hymns.evaluate(model)

    usual = measure(load_model("v3"))
    print("v3 as built in", *(result.estimate() for result in usual), sep=" | ")
    for name in sys.argv[1:] or ("v1", "v2", "v3", *CHAIN, "blend"):
        started, results = (
            time.perf_counter(),
            measure(load_model(name if name == "blend" else path_of(name))),
        )
        cells = (
            f"{own.estimate()} | {own.bits_per_chord / v3.bits_per_chord - 1:+.1%}"
            for own, v3 in zip(results, usual, strict=True)
        )
        print(name, *cells, f"{time.perf_counter() - started:.0f} s", sep=" | ", flush=True)
