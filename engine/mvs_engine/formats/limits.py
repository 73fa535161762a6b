"""Limits on input, far above any hymn. Past them a file is refused before it costs time or memory."""

from mvs_engine.errors import InputError
from mvs_engine.music import CROTCHET

MAX_BYTES = 50 << 20
MAX_MIDI_BYTES = 2 << 20
MAX_NOTES = 100_000
MAX_CROTCHETS = 20_000
MAX_ELEMENTS = 1_500_000
MAX_DEPTH = 100
MAX_LETTERS = 200_000
"""In one ABC tune."""
MAX_VERSES = 20
MAX_TITLE = 300


def check_size(notes: int, ticks: float) -> None:
    if notes > MAX_NOTES:
        raise InputError(f"the score has more than the limit of {MAX_NOTES:,} notes")
    if ticks > MAX_CROTCHETS * CROTCHET:
        raise InputError(f"the score is longer than the limit of {MAX_CROTCHETS:,} crotchets")
