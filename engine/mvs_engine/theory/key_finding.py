"""The key of a passage, from its notes.

A stated mode is no guide: most programs write “major” whatever the key. Each of the 24 keys is
scored by how likely it makes the notes, the ending and the signature.
"""

from collections.abc import Sequence
from math import log

from mvs_engine.music import Key, Voice
from mvs_engine.music.pitch import MODES, spell

# Rounded shares of each semitone above the tonic, in per cent, in major and minor tunes.
SUNG = {
    False: (20, 0.1, 17, 0.15, 19, 11, 0.7, 19, 0.1, 8, 0.5, 5),
    True: (20, 0.4, 15, 17, 0.4, 14, 0.3, 19, 4, 1.2, 5, 3.5),
}
FIRST = {0: 40, 7: 40, 3: 14, 4: 14}
LAST = {0: 92, 3: 1.5, 4: 3, 7: 2}
LAST_BASS = {0: 95, 7: 2}
# How often a signature has so many sharps more than the key's own.
SIGNATURES: dict[bool, dict[int, float]] = {False: {0: 95, -1: 3, 1: 0.5}, True: {0: 80, 1: 14, -1: 5}}
MINOR_ODDS = 0.4
# Notes are far from independent, so a whole tune weighs no more than this many.
EVIDENCE = 24


def find_key(voices: Sequence[Voice], signature: int | None = None, spelled: bool = False) -> Key:
    """`voices` are the melody and, if there are four, the voices under it."""
    melody = voices[0]
    bass = voices[3] if len(voices) == 4 else ()
    time = [0.0] * 12
    for voice in voices:
        for note in voice:
            time[note.pitch.midi % 12] += note.duration**0.5
    weight = min(len(melody), EVIDENCE) / sum(time)

    def fit(candidate: tuple[int, bool]) -> float:
        tonic, minor = candidate
        score = weight * sum(t * log(SUNG[minor][(pitch - tonic) % 12]) for pitch, t in enumerate(time))
        score += log(FIRST.get((melody[0].pitch.midi - tonic) % 12, 1)) + minor * log(MINOR_ODDS)
        score += log(LAST.get((melody[-1].pitch.midi - tonic) % 12, 0.3))
        if bass:
            score += log(LAST_BASS.get((bass[-1].pitch.midi - tonic) % 12, 0.3))
        if signature is not None:
            extra = (signature - 7 * tonic + 3 * minor + 6) % 12 - 6
            score += log(SIGNATURES[minor].get(extra, 0.05))
        return score

    tonic, minor = max(((tonic, minor) for tonic in range(12) for minor in (False, True)), key=fit)
    mode = _mode(melody, tonic, minor)
    centre = signature
    if centre is None:
        centre = round(sum(note.pitch.fifths for note in melody) / len(melody)) - 2 if spelled else 0
    return Key(spell(tonic, centre - MODES[mode] - 6), mode)


def _mode(melody: Voice, tonic: int, minor: bool) -> str:
    """A church mode is named only where the tune clearly prefers its telling note."""
    count = [sum((note.pitch.midi - tonic) % 12 == degree for note in melody) for degree in range(12)]
    if minor and count[1] > count[2]:
        return "phrygian"
    if minor:
        return "dorian" if count[9] > 1 + 2 * count[8] and count[10] > 2 * count[11] else "minor"
    if count[10] > 1 + 2 * count[11]:
        return "mixolydian"
    return "lydian" if count[6] > 3 and not count[5] else "major"
