"""Immutable scores: spelled pitches, exact times, keys, bars and phrases."""

from mvs_engine.music.metre import CROTCHET, Bar, Metre
from mvs_engine.music.pitch import Key, Pitch
from mvs_engine.music.score import VOICE_NAMES, VOICES, Note, Score, Voice

__all__ = ["CROTCHET", "VOICES", "VOICE_NAMES", "Bar", "Key", "Metre", "Note", "Pitch", "Score", "Voice"]
