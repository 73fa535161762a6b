"""Bringing a melody within a soprano's range."""

from dataclasses import replace
from statistics import fmean

from mvs_engine.errors import InputError
from mvs_engine.models.domains import MELODY_RANGE
from mvs_engine.music import Note, Score
from mvs_engine.music.editing import moved_voices, transposed_by

# A tune that lies around middle C or below was written for men's voices.
LOWEST_MEAN = 61


def _outside(tune: Score, semitones: int) -> list[Note]:
    return [note for note in tune.melody if not MELODY_RANGE[0] <= note.pitch.midi + semitones <= MELODY_RANGE[1]]


def fitting_move(tune: Score) -> tuple[int, int]:
    """The octaves and semitones that leave fewest notes outside, with as few semitones as will do."""
    mean = fmean(note.pitch.midi for note in tune.melody)
    move = octaves = min(range(-72, 73, 12), key=lambda n: (len(_outside(tune, n)), mean + n < LOWEST_MEAN, abs(n)))
    if _outside(tune, octaves):
        move = min(range(octaves - 12, octaves + 13), key=lambda n: (len(_outside(tune, n)), abs(n - octaves)))
    return round(move / 12), move - 12 * round(move / 12)


def change_of_key(tune: Score) -> int:
    """The semitones by which the whole tune must be transposed. It is 0 too if nothing would make it fit."""
    octaves, semitones = fitting_move(tune)
    return 0 if _outside(tune, 12 * octaves + semitones) else semitones


def in_soprano_range(tune: Score) -> tuple[Score, list[str]]:
    """With a notice of any move. Only the melody changes octave, but all the voices change key."""
    (octaves, semitones), notices = fitting_move(tune), []
    if strays := _outside(tune, 12 * octaves + semitones):
        named = [f"{note.pitch} at {tune.where(note.onset)}" for note in strays[:3]]
        more = f"; and {len(strays) - 3} more" if len(strays) > 3 else ""
        raise InputError(f"no transposition fits the melody into a soprano's range, G3 to D6: {'; '.join(named)}{more}")
    if semitones:
        stray, tune = _outside(tune, 12 * octaves)[0], transposed_by(tune, semitones)
        notices.append(
            f"The tune was transposed to {tune.key}, to bring its {stray.pitch} at {tune.where(stray.onset)} in range."
        )
    if octaves:
        distance = "an octave" if abs(octaves) == 1 else f"{abs(octaves)} octaves"
        notices.append(f"The melody was moved {'up' if octaves > 0 else 'down'} {distance}, into the soprano's range.")
    return replace(tune, voices=(*moved_voices([tune.melody], 0, 12 * octaves), *tune.voices[1:])), notices
