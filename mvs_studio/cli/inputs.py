"""Reading the tune that a command was given."""

from argparse import Namespace
from math import isfinite
from pathlib import Path

from mvs_engine.errors import InputError
from mvs_engine.formats import read_source
from mvs_engine.formats.draft import Choices, Source
from mvs_engine.music import CROTCHET, Key, Metre, Score
from mvs_engine.music.editing import in_key, pickup_of, rebarred, transposed_by
from mvs_engine.music.hymn_tunes import hymn_tunes


def read_tune(name: str, options: Namespace) -> Score:
    """A file or a built-in tune, with the user's corrections."""
    return read_with_source(name, options)[0]


def read_with_source(name: str, options: Namespace) -> tuple[Score, Source | None]:
    source, score = None, None if Path(name).suffix else hymn_tunes().get(name)
    if not score:
        source = read_source(name, Choices(options.tune - 1, options.part - 1, options.rhythm))
        score = source.score
    if options.key:
        score = in_key(score, Key.named(options.key))
    if options.metre or options.pickup is not None:
        metre = Metre.named(options.metre) if options.metre else score.bars[0].metre
        if not metre or not isfinite(options.pickup or 0):
            raise InputError(f"{name}: a pickup needs a length in crotchets, and a time signature")
        score = rebarred(score, metre, pickup_of(score) if options.pickup is None else round(options.pickup * CROTCHET))
    return transposed_by(score, options.transpose) if options.transpose else score, source
