"""What a stage may choose from (Whorley 2013, chapter 4)."""

from typing import NamedTuple

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.jit import inner
from mvs_engine.models.spec import Stage
from mvs_engine.music import VOICES
from mvs_engine.music.slices import Slices, pack, unpack, voice_pitch
from mvs_engine.theory.chords import KINDS
from mvs_engine.viewpoints.chords import (
    CADENCE,
    CADENCE_ONSET,
    CONT,
    DURATION,
    HARMONY,
    ONSET,
    PITCH,
    PREVIOUS,
    ROOM,
    TONIC,
    complete,
    harmony_of,
    pitch_bits,
    voice_bits,
)

MELODY_RANGE = (55, 86)
"""A given melody from G3 to D6 always has chords, however high or low the corpus's sopranos go."""
OPEN_COMPASS = np.array([MELODY_RANGE, (48, 81), (43, 76), (31, 67)])
OPEN_DURATIONS = np.unique(np.r_[3:25:3, 4:25:4, 24:97:6, 96:385:24])
HARMONIES = 16 * (len(KINDS) + 1)


class Domain(NamedTuple):
    chords: Ints
    """Sorted by their given voices."""
    givens: Ints
    durations: Ints
    given_pitches: int
    predicted_voices: int
    all_voices: int
    carried: int
    """An open domain lists only the predicted voice's notes. These are the bits to be taken from the draft."""
    attributes: int
    """A bit for each that the stage has."""


class Options(NamedTuple):
    """Room to list the chords still possible."""

    choices: Ints
    """The values of the attribute in question."""
    durations: Ints
    holds: Ints
    held: Ints
    """The bits of a chord that each hold keeps as they were."""
    conts: Ints
    pitches: Ints
    """With `conts`: each possible pair."""
    values: Ints
    """Which of the attribute's values each pair has."""
    counting: Ints
    chords: Ints
    tally: Ints


def find_tessitura(slices: Slices) -> Floats:
    """For each voice, one standard deviation either side of the mean of its notes."""
    bands = np.zeros((4, 2))
    for voice in range(4):
        pitches = voice_pitch(slices["pitch"][~slices["cont"] & 1 << voice > 0], voice)
        if len(sung := pitches[pitches > 0]):
            bands[voice] = sung.mean() - sung.std(), sung.mean() + sung.std()
    return bands


def find_chords(slices: Slices, melodic: bool, kind: str) -> Ints:
    """The chords seen or, for an augmented domain, all their transpositions that stay within the voices' spans.

    A full domain has every combination of notes in those spans. With a melody given, a note that no
    seen chord can carry takes transposed ones. An open domain owes nothing to the corpus.
    """
    if kind == "open":
        return pack(
            np.minimum(
                OPEN_COMPASS[:, 0] + np.arange(np.ptp(OPEN_COMPASS, axis=1).max() + 1)[:, None], OPEN_COMPASS[:, 1]
            )
        )
    voices = "S" if melodic else VOICES
    seen = np.unique(slices["pitch"][complete(slices, voices)] & pitch_bits(voices))
    if melodic:
        return seen if kind == "seen" else np.arange(seen[0], seen[-1] + 1, dtype=np.int32)
    sung = np.ma.masked_equal(unpack(slices["pitch"]), 0)
    low, high = sung.min(axis=0).filled(), sung.max(axis=0).filled()
    if kind == "full":
        low[0], high[0] = min(low[0], MELODY_RANGE[0]), max(high[0], MELODY_RANGE[1])
        return pack(np.indices(high - low + 1).reshape(4, -1).T + low)
    pitches = unpack(seen)
    shapes = unpack(np.unique(pack((pitches - pitches[:, :1] + 64).clip(0, 127)))) - 64
    chords = [seen]
    for soprano in range(min(low[0], MELODY_RANGE[0]), max(high[0], MELODY_RANGE[1]) + 1):
        if kind == "augmented" or soprano not in pitches[:, 0]:
            moved = shapes + soprano
            strain = np.maximum(np.maximum(low - moved, moved - high)[:, 1:], 0).sum(axis=1)
            chords.append(pack(moved[strain == strain.min()].clip(1, 127)))
    return np.unique(np.concatenate(chords))


def stage_domain(stage: Stage, chords: Ints, durations: Ints, is_open: bool = False) -> Domain:
    """An open one has the usual durations, whatever `durations` has."""
    carried = pitch_bits(stage.given) * is_open
    given, own = pitch_bits(stage.given) & ~carried, chords.astype(np.int64) & pitch_bits(stage.voices) & ~carried
    # One sort, by the given voices and then the rest, takes a tenth of the time of `np.unique`.
    own = np.sort((own & given) << 32 | own) & 0xFFFFFFFF
    own = own[np.diff(own, prepend=0) != 0]
    lengths, voices = OPEN_DURATIONS if is_open else np.unique(durations).astype(np.int64), voice_bits(stage.voices)
    attributes = stage.unknown_bits(stage.attributes[0])
    return Domain(own, own & given, lengths, given, voice_bits(stage.predicted), voices, carried, attributes)


@inner
def _list_durations(domain: Domain, now: Ints, durations: Ints) -> int:
    """No chord outlasts the given voices' notes, and one that fills them is always possible."""
    count = 0
    for duration in domain.durations:
        if duration < now[ROOM] or not now[ROOM]:
            durations[count] = duration
            count += 1
    durations[count] = now[ROOM]
    return int(count + (now[ROOM] > 0))


@inner
def _chords_over(domain: Domain, chord: int, exactly: bool) -> tuple[int, int]:
    """Those that have this chord's given voices, or just the one that is the same."""
    given, low, high = chord & domain.given_pitches, 0, len(domain.givens)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if domain.givens[middle] < given else (low, middle)
    while high < len(domain.givens) and domain.givens[high] == given:
        high += 1
        if exactly and domain.chords[high - 1] == chord & ~domain.carried:
            return high - 1, high
    return low, low if exactly else high


@inner
def _list_chords(domain: Domain, now: Ints, attribute: int, unknown: int, options: Options) -> int:
    """Those that fit what is known. If their harmony is in question, they are in order of it."""
    aimed = domain.attributes & 1 << CADENCE > 0 and now[ONSET] == now[CADENCE_ONSET]
    wanted = now[CADENCE] if aimed or attribute == CADENCE else now[PITCH]
    low, high = _chords_over(domain, wanted + 0, attribute != CADENCE and (aimed or not unknown & 1 << PITCH))
    chords = domain.chords[low:high]
    named, carried, count = domain.attributes & ~unknown & 1 << HARMONY, wanted & domain.carried, 0
    if attribute == HARMONY:
        for name in range(len(options.tally)):
            options.tally[name] = 0
        for chord in chords:
            options.tally[harmony_of(chord | carried, now[TONIC] + 0) + 1] += 1
        for name in range(len(options.tally)):
            options.tally[name], count = count, count + options.tally[name]
        for chord in chords:
            name = harmony_of(chord | carried, now[TONIC] + 0) + 1
            options.chords[options.tally[name]] = chord | carried
            options.tally[name] += 1
    else:
        for chord in chords:
            options.chords[count] = chord | carried
            count += not named or harmony_of(chord | carried, now[TONIC] + 0) == now[HARMONY]
    return count


@inner
def _list_cadences(chords: Ints, before: Ints, now: Ints, options: Options) -> int:
    """They are chosen on a phrase's first chord, and the rest of it keeps to that choice."""
    if now[CADENCE_ONSET] < 0 or (now[PREVIOUS] >= 0 and before[CADENCE_ONSET] == now[CADENCE_ONSET]):
        options.choices[0] = now[CADENCE] if now[CADENCE_ONSET] < 0 else before[CADENCE]
        return 1
    for index in range(len(chords)):
        options.choices[index] = options.pitches[index] = chords[index]
        options.conts[index], options.values[index] = 0, index
    return len(chords)


@inner
def list_choices(
    domain: Domain, rows: Ints, now: Ints, attribute: int, unknown: int, options: Options
) -> tuple[int, int, int, int]:
    """Fill in all that is still possible. Returns how many choices, durations, holds and pairs there are."""
    before = rows[max(now[PREVIOUS], 0)]
    chords = options.chords[: _list_chords(domain, now, attribute, unknown, options)]
    if attribute == CADENCE:
        count = _list_cadences(chords, before, now, options)
        return count, 0, 1, count
    joined = now[PREVIOUS] >= 0 and before[ONSET] + before[DURATION] == now[ONSET]
    free = domain.predicted_voices if joined and unknown & 1 << CONT else 0
    settled = now[CONT] & ~domain.predicted_voices if unknown & 1 << CONT else now[CONT] + 0
    holds = count = 0
    for cont in range(domain.all_voices):
        if cont & ~free == settled:
            held = 0
            for voice in range(4):
                held |= (cont >> voice & 1) * 127 << 8 * voice
            start, options.holds[holds], options.held[holds] = count, cont, held
            for chord in chords:
                options.conts[count], options.pitches[count] = cont, chord
                options.values[count] = holds if attribute == CONT else count
                count += (chord ^ before[PITCH]) & held == 0
            holds += count > start
    durations = _list_durations(domain, now, options.durations) if count and unknown & 1 << DURATION else 0
    choices = options.pitches[:count] if attribute == PITCH else options.holds[:holds]
    if attribute == DURATION:
        choices = options.durations[:durations]
    elif attribute == HARMONY:
        names = 0
        for index in range(count):
            name = harmony_of(options.pitches[index], now[TONIC] + 0)
            names += not names or options.choices[names - 1] != name
            options.choices[names - 1], options.values[index] = name, names - 1
        choices = options.choices[:names]
    elif attribute == PITCH and holds > 1:
        # The notes come before their ties, so the pairs must be in order of chord.
        choices, count = chords, 0
        for index in range(len(chords)):
            for hold in range(holds):
                options.conts[count], options.pitches[count] = options.holds[hold], chords[index]
                options.values[count] = index
                count += (chords[index] ^ before[PITCH]) & options.held[hold] == 0
    for index in range(len(choices)):
        options.choices[index] = choices[index]
    return len(choices), durations, holds, count
