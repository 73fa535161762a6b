"""Chords as the kernels hold them: a row of integers each, pointing back to the row before.

A corpus is chains of such rows, and a search is a tree of them, so to copy a line of thought is to
keep its row number.
"""

import numpy as np

from mvs_engine.arrays import Flags, Ints
from mvs_engine.jit import inner, kernel
from mvs_engine.music import VOICES
from mvs_engine.music.slices import Slices, unpack
from mvs_engine.theory.chords import root_symbol
from mvs_engine.viewpoints.foresight import ALTERS, RESTORES, cadences, echoes, melody_notes, next_notes
from mvs_engine.viewpoints.primitives import PRIMITIVES, THREADS

# The attributes come first.
DURATION, CONT, PITCH, HARMONY, CADENCE, ONSET, COUNT, TACTUS, TONIC = range(9)
ROOM = 9  # time until a given voice next moves, or 0 where none is given
STEP, AGE = 10, 11  # a byte to a voice; a step has LEVEL added
LOCAL_KEY = 12
CADENCE_ONSET, ECHO_ONSET = 13, 14  # or -1
# Earlier rows, or -1.
PREVIOUS, BAR_FIRST, PHRASE_FIRST, PIECE_FIRST, ECHO, THREAD_LAST = range(15, 21)
LEVEL = 64
# A bit for each pitch's class in two octaves, so that a shift transposes them. Silence has none.
_CLASS_BITS = np.r_[0, 0x1001 << np.arange(1, 128) % 12]
_SETTINGS = {name: primitive.setting for name, primitive in PRIMITIVES.items() if primitive.setting}
# Kernels know these columns by number, so they come first whatever the table of primitives holds.
_KNOWN = (*THREADS, "PositionInBar", "Mode")
THREAD_COUNT = len(THREADS)
THREAD_TEST = THREAD_LAST + THREAD_COUNT
SETTING = {name: THREAD_TEST + index for index, name in enumerate(dict.fromkeys([*_KNOWN, *_SETTINGS]))}
POSITION, MINOR, OPENS_PHRASE = SETTING["PositionInBar"], SETTING["Mode"], SETTING["FirstInPhrase"]
LAST_DOWNBEAT = SETTING["FirstInBar"] - THREAD_COUNT
NEXT = {name: THREAD_TEST + len(SETTING) + index for index, name in enumerate(("Pitch", "Duration", "Metre", "Phrase"))}
"""Columns about the melody's next notes, a byte to a note. Past its end they are 0."""
NEXT_PITCH = NEXT["Pitch"]
WIDTH = THREAD_TEST + len(SETTING) + len(NEXT)


def voice_bits(voices: str) -> int:
    """The voices' bits in a Cont value."""
    return sum(1 << VOICES.index(voice) for voice in voices)


def pitch_bits(voices: str) -> int:
    """The voices' bits in a Pitch value."""
    return sum(127 << 8 * VOICES.index(voice) for voice in voices)


def as_rows(slices: Slices) -> Ints:
    """A row for each slice, not yet joined to any other."""
    rows = np.zeros((len(slices), WIDTH), np.int32)
    for column, name in ((DURATION, "duration"), (CONT, "cont"), (PITCH, "pitch"), (ONSET, "onset")):
        rows[:, column] = slices[name]
    rows[:, CADENCE_ONSET] = rows[:, ECHO_ONSET] = -1
    rows[:, TONIC], rows[:, PREVIOUS] = 7 * slices["tonic"].astype(int) % 12, -1
    rows[:, TACTUS] = np.maximum(slices["bar_length"] // slices["pulses"], 1)
    for name, setting in _SETTINGS.items():
        if not PRIMITIVES[name].ahead:
            rows[:, SETTING[name]] = setting(slices)
    return rows


def look_ahead(rows: Ints, slices: Slices, origins: Ints, voices: str = "S") -> None:
    """Tell rows, which start at these of some whole pieces' slices, what the melody does next.

    They are also told how `voices` end the phrase, which is for a cadence-first stage to predict.
    """
    for name, setting in _SETTINGS.items():
        if PRIMITIVES[name].ahead:
            rows[:, SETTING[name]] = setting(slices)[origins]
    starts, ends, since = melody_notes(slices)[0], cadences(slices)[1][origins], echoes(slices)[0][origins]
    own, lengths = slices[starts], np.add.reduceat(slices["duration"] * (slices["pitch"] & 127 > 0), starts)
    values = np.column_stack([own["pitch"] & 127, lengths.clip(1, 127), _SETTINGS["Metre"](own) + 1, own["phrase"] + 2])
    rows[:, NEXT_PITCH:] = next_notes(slices, values)[origins]
    rows[:, ECHO_ONSET] = np.where(since, rows[:, ONSET] - since, -1)
    # A cadence at which any voice rests is no chord.
    sung = np.isin(ends, origins)
    rows[:, CADENCE] = slices["pitch"][ends] & np.where(sung, pitch_bits(voices), 127)
    rows[:, CADENCE_ONSET] = np.where(sung, slices["onset"][ends], -1)


def complete(slices: Slices, voices: str) -> Flags:
    """Which slices have all the voices sounding."""
    return np.asarray(unpack(slices["pitch"])[:, [VOICES.index(voice) for voice in voices]].all(axis=1))


def expand(slices: Slices, owners: Ints, given: str, voices: str) -> tuple[Ints, Ints]:
    """Pieces cut at the onsets of a stage's own voices: its chords, and the slice at which each starts.

    For harmony, a moment at which any voice rests is a rest for all, and every voice starts afresh
    after it. Holding the silent voice's note would teach chords that nobody wrote.
    """
    origins = np.flatnonzero(complete(slices, "S" if voices == "S" else VOICES))
    if not len(origins):
        return as_rows(slices[:0]), origins
    every, slices, opens = slices, slices[origins], np.diff(owners[origins], prepend=-1) != 0
    ends = slices["onset"] + slices["duration"]
    cont = np.where(opens | (slices["onset"] != np.roll(ends, 1)), 0, slices["cont"])
    starts = np.flatnonzero(~cont & voice_bits(voices))
    rows = as_rows(slices[starts])
    look_ahead(rows, every, origins[starts], voices)
    rows[:, CONT] = cont[starts] & voice_bits(voices)
    rows[:, PITCH] &= pitch_bits(voices)
    rows[:, DURATION] = np.add.reduceat(slices["duration"], starts)
    if given:
        moves = np.r_[np.flatnonzero(~cont & voice_bits(given)), len(slices)]
        rows[:, ROOM] = ends[moves[np.searchsorted(moves, starts, "right")] - 1] - rows[:, ONSET]
    rows[:, PREVIOUS] = np.where(opens[starts], -1, np.arange(len(rows)) - 1)
    name_chords(rows)
    link(rows, rows)
    return rows, origins[starts]


@inner
def harmony_of(chord: int, origin: int) -> int:
    """The chord's kind, and its root above a note."""
    classes = 0
    for shift in range(0, 32, 8):
        classes |= _CLASS_BITS[chord >> shift & 127]
    return root_symbol(classes >> origin % 12 & 4095)


@kernel
def name_chords(chords: Ints) -> None:
    """Fill in each one's harmony from its notes."""
    for now in chords:
        now[HARMONY] = harmony_of(now[PITCH] + 0, now[TONIC] + 0)


@inner
def _follow_voices(before: Ints, earlier: Ints, now: Ints) -> None:
    key = before[LOCAL_KEY] * (now[TONIC] == before[TONIC] and now[MINOR] == before[MINOR])
    now[STEP] = now[AGE] = 0
    for voice in range(4):
        shift, held = 8 * voice, before[CONT] >> voice & 1
        pitch = before[PITCH] >> shift & 127
        step = (
            before[STEP] >> shift & 127 if held else LEVEL + min(max(pitch - (earlier[PITCH] >> shift & 127), -24), 24)
        )
        now[STEP] |= step << shift
        now[AGE] |= min(before[DURATION] + held * (before[AGE] >> shift & 127), 96) << shift
        if pitch:
            degree = (pitch - now[TONIC]) % 12
            key = key & ~RESTORES[now[MINOR], degree] | ALTERS[now[MINOR], degree]
    now[LOCAL_KEY] = key


@kernel
def link(rows: Ints, chords: Ints) -> None:
    """Fill in what each of `chords` needs to know of the past, from the one of `rows` that it follows."""
    for index in range(len(chords)):
        now = chords[index]
        last = now[PREVIOUS]
        for column in range(BAR_FIRST, THREAD_TEST):
            now[column] = -1
        now[COUNT], now[STEP], now[AGE], now[LOCAL_KEY] = 1, LEVEL * 0x01010101, 0, 0
        if last < 0:
            continue
        before, barline, echo = rows[last], now[ONSET] - now[POSITION], last if now[ECHO_ONSET] >= 0 else -1
        _follow_voices(before, rows[before[PREVIOUS]] if before[PREVIOUS] >= 0 else before, now)
        while echo >= 0 and rows[echo, ONSET] > now[ECHO_ONSET]:
            echo = rows[echo, PREVIOUS]
        now[ECHO] = echo if echo >= 0 and rows[echo, ONSET] == now[ECHO_ONSET] else -1
        for column in range(THREAD_LAST, THREAD_TEST):
            now[column] = last if before[column + THREAD_COUNT] else before[column]
        if before[ONSET] >= barline:
            now[COUNT] += before[COUNT]
        if now[LAST_DOWNBEAT] >= 0 and rows[now[LAST_DOWNBEAT], ONSET] == barline:
            now[BAR_FIRST] = now[LAST_DOWNBEAT]
        if not now[OPENS_PHRASE]:
            now[PHRASE_FIRST] = now[OPENS_PHRASE - THREAD_COUNT]
        now[PIECE_FIRST] = last if before[PIECE_FIRST] < 0 else before[PIECE_FIRST]
