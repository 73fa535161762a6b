"""Spelling notes that are known only by their MIDI pitch."""

from collections.abc import Iterable
from dataclasses import replace

from mvs_engine.music import Score


def spell_voices(score: Score, voices: Iterable[int]) -> Score:
    spelled = list(score.voices)
    for voice in voices:
        spelled[voice] = tuple(
            note._replace(pitch=score.key_at(note.onset).pitch(note.pitch.midi)) for note in score.voices[voice]
        )
    return replace(score, voices=tuple(spelled))
