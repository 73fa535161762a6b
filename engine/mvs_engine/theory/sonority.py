"""What the rules know of each slice of a score.

A slice is read from its own notes and those before it, never from those to come. So the search can
judge a chord as it adds it, with the very rules that the checker applies to a finished piece.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mvs_engine.arrays import Ints
from mvs_engine.jit import inner, kernel
from mvs_engine.music.slices import Slices, unpack
from mvs_engine.theory.chords import (
    DIMINISHED7,
    DOMINANT7,
    FIFTH,
    HALF_DIMINISHED7,
    MAJOR,
    MEMBERS,
    NO_CHORD,
    ROOT,
    SEVENTH,
    SPELLINGS,
    STRAY,
    THIRD,
    is_diminished,
    is_triad,
    nearest_spelling,
    read_chord,
)

SOPRANO, ALTO, TENOR, BASS = range(4)
ALL_VOICES = 15


class Sonority(Protocol):
    """One record of a `Sonorities` array. A set of voices is a bit to each, soprano lowest."""

    # What the tune decides.
    tick: int
    accent: int
    tonic: int  # in fifths
    minor: int
    modal: int
    opens: int  # first of a phrase, or after a silence
    closing: int  # under a phrase's last note
    final: int  # under the last note of all
    goal: int  # the phrase's last melody pitch if that is the next melody note, or 0
    goal_is_final: int
    # What the voices do.
    pitch: Ints  # 0 where a voice is silent
    fifths: Ints
    spelled: int  # the voices whose spelling is given
    struck: int
    ends_beat: int  # how many beats end with it or during it
    ends_note: int  # it lasts to the end of the melody note
    # Earlier records. Record 0 is silence.
    index: int
    previous: int
    beat: int  # the latest on a beat
    harmony: int  # the latest that is a chord in its own right, not a decoration
    approach: int  # the harmony before the root last changed
    # What follows from those.
    full: int  # all four voices sound
    classes: int
    kind: int
    root: int
    member: Ints  # each voice's place in the chord
    step: Ints  # semitones from the slice before
    came: Ints  # the same for the latest move, however long ago
    came_fifths: Ints
    leading: int  # the voices with a leading note, of the key or of a passing one
    sevenths: int  # the voices that owe a seventh's fall
    suspended: int
    strays: int  # the voices that may be outside the chord


_FIELDS = Sonority.__annotations__
SONORITY = np.dtype([(name, np.int32) if kind is int else (name, np.int16, 4) for name, kind in _FIELDS.items()])
LINKS = ("index", "previous", "beat", "harmony", "approach")
Sonorities = NDArray[Any]


def place_sonorities(slices: Slices) -> Sonorities:
    """A record of silence, then one for each slice with what the score itself gives."""
    past = np.zeros(len(slices) + 1, SONORITY)
    now, pitches = past[1:], unpack(slices["pitch"])
    for name in ("tick", "accent", "tonic", "minor", "modal", "fifths"):
        now[name] = slices[name]
    joined = np.diff(slices["onset"], prepend=-1) == np.roll(slices["duration"], 1)
    joined[0] = False
    now["closing"], now["final"] = slices["phrase"] == -1, slices["piece"] == -1
    melody_moves = (slices["cont"] & 1 == 0) & (pitches[:, SOPRANO] > 0)
    now["opens"] = ~joined | (melody_moves & (np.roll(now["closing"], 1) == 1))
    onsets = np.flatnonzero(melody_moves)
    coming = onsets[np.searchsorted(onsets, np.arange(len(slices)), "right").clip(max=len(onsets) - 1)]
    now["goal"] = np.where(now["closing"][coming] > now["closing"], pitches[coming, SOPRANO], 0)
    now["goal_is_final"] = now["final"][coming]
    now["pitch"], now["spelled"] = pitches, (pitches > 0) @ (1 << np.arange(4))
    now["struck"] = now["spelled"] & ~slices["cont"]
    now["ends_beat"] = (slices["position"] % slices["beat"] + slices["duration"]) // slices["beat"]
    now["ends_note"] = np.r_[slices["cont"][1:] & 1 == 0, True] & (pitches[:, SOPRANO] > 0)
    now["index"], now["previous"] = 1 + np.arange(len(slices)), np.arange(len(slices))
    return past


@inner
def key_centre(now: Sonority) -> float:
    """The middle of the key's usual notes on the line of fifths."""
    return now.tonic + (0.5 if now.minor else 2.5)


@inner
def _find_chord(now: Sonority, before: Sonority) -> None:
    now.classes, now.full = 0, 1
    for voice in range(4):
        if now.pitch[voice]:
            now.classes |= 1 << now.pitch[voice] % 12
        else:
            now.full = 0
        if now.pitch[voice] == before.pitch[voice] != 0 and not (now.spelled & now.struck) >> voice & 1:
            now.fifths[voice] = before.fifths[voice]
            now.spelled |= (~now.struck & 1 << voice) & ALL_VOICES
    now.kind, now.root = read_chord(now.classes + 0)
    if now.kind == DIMINISHED7:
        # Any note could be its root: the one that is spelled sharpest is.
        sharpest = -99
        for voice in range(4):
            fifths = nearest_spelling(now.pitch[voice] % 12, key_centre(now) + 1)
            fifths = now.fifths[voice] + 0 if now.spelled >> voice & 1 else fifths
            if fifths > sharpest:
                sharpest, now.root = fifths, now.pitch[voice] % 12
    for voice in range(4):
        now.member[voice] = MEMBERS[now.kind, (now.pitch[voice] - now.root) % 12] if now.pitch[voice] else STRAY


@inner
def _spell(now: Sonority, harmony: Sonority) -> None:
    """Spell a chord as a whole, from a note already spelled if there is one, and other notes by their surroundings."""
    centre = key_centre(now)
    root = nearest_spelling(now.root + 0, centre - (SPELLINGS[now.kind, THIRD] + SPELLINGS[now.kind, 2]) / 3)
    for voice in range(3, -1, -1):
        if now.spelled >> voice & 1 and now.member[voice] != STRAY:
            root = now.fifths[voice] - SPELLINGS[now.kind, now.member[voice]]
    if harmony.full:
        centre = (centre + (harmony.fifths[0] + harmony.fifths[1] + harmony.fifths[2] + harmony.fifths[3]) / 4) / 2
    for voice in range(4):
        if now.pitch[voice] and not now.spelled >> voice & 1:
            if now.member[voice] != STRAY:
                now.fifths[voice] = root + SPELLINGS[now.kind, now.member[voice]]
            else:
                now.fifths[voice] = nearest_spelling(now.pitch[voice] % 12, centre + 0.5)


@inner
def _is_harmony(now: Sonority, harmony: Sonority) -> bool:
    """Whether a chord stands in its own right. Off the beat, passing notes make chords by accident."""
    if now.kind == NO_CHORD or not now.full:
        return False
    if harmony.index < now.beat or now.root == harmony.root:
        return True
    settled = is_triad(harmony.kind) and harmony.member[BASS] != FIFTH
    if is_triad(now.kind) and now.step[BASS] == 0 and (now.member[BASS] == ROOT or not settled):
        return True  # What stood on the beat has resolved onto it.
    moving = leaping = 0
    for voice in range(4):
        moving += now.step[voice] != 0
        leaping += abs(now.step[voice]) > 2
    return (leaping > 0 or moving > 1) and now.kind <= DOMINANT7


@inner
def _leading_notes(now: Sonority) -> int:
    """The third of a dominant, or the root of a diminished chord that stands for one."""
    voices = 0
    for voice in range(4):
        degree = now.fifths[voice] - now.tonic
        if now.member[voice] == THIRD and now.kind == MAJOR:
            leads = degree >= (3 if now.minor else 5) and not (now.minor and now.closing and degree == 4)
        elif now.member[voice] == THIRD:
            leads = now.kind == DOMINANT7
        else:
            supertonic = now.minor and degree == 2
            leads = now.member[voice] == ROOT and is_diminished(now.kind) and not supertonic
            leads &= now.kind != HALF_DIMINISHED7
        voices |= leads << voice
    return voices


@inner
def _sevenths(now: Sonority, before: Sonority) -> int:
    voices = 0
    for voice in range(4):
        seventh = now.member[voice] == SEVENTH
        for other in range(4):
            # Spelled as an augmented sixth, it rises.
            seventh &= now.fifths[voice] - now.fifths[other] != 10
        if before.sevenths >> voice & 1 and now.pitch[voice] == before.pitch[voice] and not now.opens:
            seventh |= now.harmony != now.index or now.kind >= DOMINANT7 or is_diminished(now.kind)
        else:
            added = now.step[voice] < 0 or (now.kind == DOMINANT7 and not 0 < now.step[voice] <= 2)
            seventh &= now.harmony == now.index and (now.accent > 0 or added)
        voices |= seventh << voice
    return voices


@inner
def _strays(now: Sonority, harmony: Sonority) -> int:
    """Off the beat, the voices that have left its chord. Otherwise, any without which there would be no clash."""
    voices = sounding = 0
    for voice in range(4):
        if not now.pitch[voice]:
            continue
        own = now.pitch[voice] % 12
        sounding |= 1 << voice
        if harmony.index >= now.beat and now.accent == 0:
            voices |= (MEMBERS[harmony.kind, (own - harmony.root) % 12] == STRAY) << voice
        elif not is_consonant(now.classes + 0):
            rest = now.classes & ~(1 << own)
            voices |= (is_consonant(rest) or read_chord(rest)[0] != NO_CHORD) << voice
    if harmony.index < now.beat and not voices and not is_consonant(now.classes + 0):
        return sounding
    return voices


@inner
def is_consonant(classes: int) -> bool:
    """A triad, or part of one."""
    doubled = classes | classes << 12
    return doubled & (doubled >> 1 | doubled >> 2 | doubled >> 6) == 0


@inner
def _suspensions(now: Sonority, before: Sonority) -> int:
    """On a beat, a voice that stays on its note while another moves into a clash with it."""
    voices = 0
    for voice in range(1, 4):
        if now.pitch[voice] != before.pitch[voice] or not now.pitch[voice] or not now.pitch[BASS]:
            continue
        if before.suspended >> voice & 1 and now.accent == 0:
            voices |= (now.harmony != now.index) << voice
        elif now.accent and not now.opens and not before.strays >> voice & 1:
            clashes = False
            for other in range(4):
                gap = (now.pitch[voice] - now.pitch[other]) % 12
                if other == BASS:
                    clashes |= gap in (1, 2, 10, 11) or (gap == 5 and now.kind == NO_CHORD)
                elif voice == BASS or now.kind == NO_CHORD:
                    clashes |= gap in (10, 11) and now.pitch[other] > 0 and now.member[other] != SEVENTH
            # What it falls to must make a better chord than what it leaves.
            rest = now.classes & ~(1 << now.pitch[voice] % 12)
            for fall in (1, 2):
                kind = read_chord(rest | 1 << (now.pitch[voice] - fall) % 12)[0]
                voices |= (
                    clashes and NO_CHORD < kind <= DOMINANT7 and (is_triad(kind) or now.kind != DOMINANT7)
                ) << voice
    return voices


@inner
def read_sonority(now: Sonority, past: Sonorities) -> None:
    """Fill in all that follows from the notes and from the record named as `previous`."""
    before = past[now.previous]
    harmony = past[before.harmony]
    _find_chord(now, before)
    _spell(now, harmony)
    for voice in range(4):
        sounding = now.pitch[voice] > 0 and before.pitch[voice] > 0
        now.step[voice] = now.pitch[voice] - before.pitch[voice] if sounding else 0
        if now.opens or not sounding:
            now.came[voice] = now.came_fifths[voice] = 0
        elif now.step[voice]:
            now.came[voice], now.came_fifths[voice] = (now.step[voice], now.fifths[voice] - before.fifths[voice])
        else:
            now.came[voice], now.came_fifths[voice] = before.came[voice], before.came_fifths[voice]
    now.beat = now.index if now.accent or now.opens else before.beat
    now.harmony, now.approach = (0, 0) if now.opens else (before.harmony + 0, before.approach + 0)
    now.leading = now.strays = 0
    if _is_harmony(now, harmony):
        now.approach = now.harmony if now.root != harmony.root else now.approach
        now.harmony = now.index
    else:
        now.strays = _strays(now, harmony)
    if now.harmony == now.index:
        now.leading = _leading_notes(now)
    elif now.accent == 0:
        for voice in range(4):
            now.leading |= before.leading & (now.step[voice] == 0) << voice
    now.sevenths, now.suspended = _sevenths(now, before), _suspensions(now, before)


@kernel
def read_all(past: Sonorities) -> None:
    for index in range(1, len(past)):
        read_sonority(past[index], past)


def read_sonorities(slices: Slices, spelled: int | Ints = ALL_VOICES) -> Sonorities:
    """The records of a finished piece. Voices outside `spelled`, which may vary by slice, are spelled afresh."""
    past = place_sonorities(slices)
    past["spelled"][1:] &= spelled
    read_all(past)
    return past
