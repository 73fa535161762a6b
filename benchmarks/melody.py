"""Melody models on the three sets of Pearce (2005) that we have, on his folds. Choices never see the set reported."""

import csv
import warnings
from dataclasses import replace
from functools import cache

from music21 import converter
from music21 import corpus as music21_corpus

from mvs_engine.api import CrossValidation, Plan, corpus_of, read_score, select, typed_score
from mvs_engine.corpus.bach import chorale_files
from mvs_engine.models.files import parse_model
from mvs_engine.music import Key
from mvs_engine.viewpoints.primitives import ALL_PRIMITIVES
from shared import SHARED

FOLDER = SHARED / "data/melodies"
PEARCE = {"order": "unbounded", "interpolated": True, "leftover": "idyom", "by_mode": False}
PUBLISHED = {"canadian": (2.861, 2.468), "chorales": (2.444, 2.347), "german": (2.428, 2.106)}


def pitch_model(viewpoints=("(Pitch)S",), **system):
    stage = {"predicted": "S", "Pitch": {"viewpoints": list(viewpoints)} | system}
    return parse_model({"domain": "seen", "stages": [stage]}, "melody")


def german_songs():
    """Pitches alone, as crotchets."""
    with warnings.catch_warnings(action="ignore"):
        songs = converter.parse(music21_corpus.getWork("essenFolksong/kinder0.abc")).scores
    lines = ([note.pitch.midi for note in song.stripTies().flatten().notes] for song in songs)
    return [typed_score(" ".join(str(Key(0, "major").pitch(midi)) for midi in line)) for line in lines]


@cache
def melodies(name):
    """The melodies of a set, and the places of those in each fold."""
    with (FOLDER / "folds.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["set"] == name]
    folder = FOLDER / name if name == "canadian" else chorale_files()[0].parent
    files = (folder / (row["item"] + ".mxl" * (name == "chorales")) for row in rows)
    scores = german_songs() if name == "german" else list(map(read_score, files))
    folds = sorted({row["test_fold"] for row in rows})
    places = [[place for place, row in enumerate(rows) if row["test_fold"] == fold] for fold in folds]
    return [score.melody_alone() for score in scores], places


@cache
def folds_of(name):
    scores, places = melodies(name)
    return CrossValidation(corpus_of(name, scores), places, "index")


def with_selected_viewpoints():
    """For each fold, a system is selected on the other nine alone."""
    (scores, places), whole = melodies("chorales"), folds_of("chorales")
    start = pitch_model(order=3, interpolated=True, update_exclusion=True, bias=2, ls_bias=2, by_mode=False)
    plan, bits = Plan(primitives=ALL_PRIMITIVES, links=3, tuning="during", halt=0.003, split="index"), 0
    for fold in places:
        rest = corpus_of("rest", [score for place, score in enumerate(scores) if place not in fold])
        result = whole.evaluate(select(start, rest, replace(plan, folds=9)).model)
        bits += sum(pieces[place].sum() for pieces in result.surprise.values() for place in fold)
    return bits / result.chords


if __name__ == "__main__":
    models = {
        "LTM": pitch_model(memory="LTM", **PEARCE),
        "LTM+ with STM": pitch_model(memory="BOTH+", combine="arithmetic", ls_bias=2, **PEARCE),
    }
    for name, published in PUBLISHED.items():
        for (title, model), figure in zip(models.items(), published, strict=True):
            result = folds_of(name).evaluate(model)
            print(f"{name}, {result.chords:,} notes, {title}: {result.bits_per_chord:.3f} (published {figure})")
    print(f"chorales, selected viewpoints: {with_selected_viewpoints():.3f} (published 1.91)")
