"""What ten times the corpus costs in cross-validation: more chorales, and then all of them in ten keys."""

import tracemalloc
from dataclasses import replace

import numpy as np

from mvs_engine.api import evaluate, load_corpus, load_model
from mvs_engine.music.slices import pack, unpack


def tenth(corpus):
    return replace(corpus, pieces=corpus.pieces[::10], slices=corpus.slices[corpus.owners % 10 == 0])


def tenfold(corpus):
    copies = []
    for semitones in range(-4, 6):
        copies.append(slices := corpus.slices.copy())
        pitches = unpack(slices["pitch"])
        slices["pitch"], slices["tonic"] = (
            pack((pitches + semitones) * (pitches > 0)),
            (slices["tonic"] + 7 * semitones + 5) % 12 - 5,
        )
    return replace(corpus, pieces=corpus.pieces * 10, slices=np.concatenate(copies))


def cost(model, corpus):
    seconds = evaluate(model, corpus, 10, "index").cpu_seconds
    tracemalloc.start()
    evaluate(model, corpus, 10, "index")
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return np.array([seconds, megabytes])


if __name__ == "__main__":
    bach = load_corpus()
    for name in ("v0", "v1", "v3"):
        costs = [cost(load_model(name), corpus) for corpus in (tenth(bach), bach, tenfold(bach))]
        for (small, large), step in zip((costs[:2], costs[1:]), ("36 to 356 chorales", "356 to 3,560"), strict=True):
            time, memory = large / small
            print(f"{name}, {step}: {time:.1f}× time ({large[0]:.1f} s), {memory:.1f}× memory ({large[1]:.0f} MB)")
