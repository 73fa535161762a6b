"""Spelling notes that are known only by their MIDI pitch."""

from dataclasses import replace

from mvs_engine.music import Key, Pitch, Score


def respell(score: Score) -> Score:
    voices = []
    for voice in score.voices:
        spelled, goal = [], None
        for note, after in zip(reversed(voice), [None, *reversed(voice)], strict=False):
            goal = after.pitch.midi if after and after.pitch.midi != note.pitch.midi else goal
            spelled.append(note._replace(pitch=_spell(note.pitch.midi, goal, score.key_at(note.onset))))
        voices.append(tuple(reversed(spelled)))
    return replace(score, voices=tuple(voices))


def _spell(midi: int, goal: int | None, key: Key) -> Pitch:
    """A chromatic note that rises a semitone into the scale is that note's leading note."""
    usual = key.pitch(midi)
    chromatic = not -1 <= usual.fifths - key.signature <= 5
    if chromatic and goal == midi + 1 and -1 <= key.pitch(goal).fifths - key.signature <= 4:
        return key.pitch(goal).moved(-1, 5)
    return usual
