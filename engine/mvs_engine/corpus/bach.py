"""The Bach chorales that come with music21."""

import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from mvs_engine.corpus.corpus import Corpus
from mvs_engine.errors import InputError


def chorale_files() -> list[Path]:
    # Found without importing music21, which takes longer than loading the whole cached corpus.
    spec = find_spec("music21")
    files = sorted((Path(spec.origin).parent / "corpus" / "bach").glob("bwv*.mxl")) if spec and spec.origin else []
    if not files:
        raise InputError("the Bach chorales are missing: install music21 with its corpus")
    return files


def titled(corpus: Corpus) -> Corpus:
    """`bwv269` becomes `Aus meines Herzens Grunde (BWV 269)`. One that is in no list is named after its tune."""
    numbers = [re.split("[-_]", piece.name.removeprefix("bwv"))[0] for piece in corpus.pieces]
    listed = _titles()
    of_tune = {tune: listed[number] for tune, number in zip(corpus.tunes, numbers, strict=True) if number in listed}
    pieces = (
        piece._replace(title=f"{listed.get(number) or of_tune.get(tune, 'Chorale')} (BWV {number})")
        for piece, number, tune in zip(corpus.pieces, numbers, corpus.tunes, strict=True)
    )
    return replace(corpus, pieces=tuple(pieces))


def _titles() -> dict[str, str]:
    # Importing the inner module by name would fail if another thread had just begun on music21.
    from music21 import corpus

    lists = corpus.chorales.ChoraleList(), corpus.chorales.ChoraleListRKBWV()  # type: ignore[no-untyped-call]
    return {
        number: entry["title"].replace("AAch", "Ach") for listing in lists for number, entry in listing.byBWV.items()
    }
