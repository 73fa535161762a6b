"""Select versions 4 to 9 and the two other plans on half of the default corpus's tunes.

The other half is left for later_versions.py to test on. Versions 1 to 3 are selected on the same half, for comparison,
and kept here in selected/. The rest go into resources/. Each model starts from the one before it in CHAIN.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from mvs_engine.api import load_corpus, load_model, save_model, select
from mvs_engine.corpus import Corpus
from mvs_engine.models.restaging import with_attributes
from select_defaults import MODELS, PLAN, fresh

EARLIER = Path(__file__).parent / "selected"
CHAIN = {
    "v4": ("v3", "The melody is linked one note ahead."),
    "v5a": ("v3", "Contexts grow into the past and the melody's future in turn."),
    "v5b": ("v3", "Past and future contexts in turn, with the melody linked one note ahead."),
    "v5c": ("v3", "Past and future contexts in turn, with the melody linked one chord behind."),
    "v6": ("v5a", "Each back-off sequence, of past and future, is chosen by cross-entropy."),
    "v7": ("v6", "A sequence may have several shapes of one order, and be ordered at each chord."),
    "v8": ("v7", "Contexts grow a voice at a time."),
    "v9": ("v8", "Contexts grow a primitive at a time."),
    "cadence-first": ("v9", "Version 9, but each phrase's last bass note is chosen before its other notes."),
    "harmony-first": ("v1", "One stage, which chooses each chord's root and kind before its notes."),
}


def halves():
    """The pieces to select on, and those to test on."""
    folds = load_corpus().usual_folds
    return [sorted(piece for fold in folds[first::2] for piece in fold) for first in (0, 1)]


def selecting_half():
    bach, pieces = load_corpus(), halves()[0]
    return Corpus(
        "half of Bach", tuple(bach.pieces[piece] for piece in pieces), bach.slices[np.isin(bach.owners, pieces)]
    )


def path_of(name):
    return (MODELS if name in CHAIN else EARLIER) / f"{name}.json"


def start_for(name):
    if name not in CHAIN:
        return fresh(name), PLAN
    model, plan = load_model(path_of(CHAIN[name][0])), replace(PLAN, tuning="after", halt=0.004)
    # A round of version 9's takes minutes.
    plan = replace(plan, halt=0.015) if name in ("v9", "cadence-first", "harmony-first") else plan
    if name == "cadence-first":
        model = with_attributes(model, model.stages[0], ("Cadence", "Duration", "Cont", "Pitch"))
        plan = replace(plan, tasks=("B Cadence", "B Pitch"))
    elif name == "harmony-first":
        model = with_attributes(model, model.stages[0], ("Duration", "Cont", "Harmony", "Pitch"))
    title = f"Version {name[1:]}" if name[0] == "v" else name.replace("-", " ").capitalize()
    return replace(model, title=title, description=CHAIN[name][1]), replace(
        plan, version=name[1:] if name[0] == "v" else "9"
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ("v1", "v2", "v3", *CHAIN):
        started, (model, plan) = time.perf_counter(), start_for(name)
        result = select(
            model, selecting_half(), plan, watch=lambda rounds: print(*(r[:3] for r in rounds[-1:]), file=sys.stderr)
        )
        save_model(result.model, path_of(name))
        tried, seconds = sum(entry.tried for entry in result.rounds), time.perf_counter() - started
        print(f"{name}: {result.bits_per_chord:.3f} bits; {tried:,} systems tried in {seconds:.0f} s", flush=True)
