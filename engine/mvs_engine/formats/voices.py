"""Finding the melody, and any voices under it, on the staves of a file."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from mvs_engine.errors import InputError
from mvs_engine.music import VOICE_NAMES, Note, Voice

Layers = list[list[Note]]
"""The notes of each layer of a staff, first layer first. Notes of a layer that start together are a chord."""

# The voices that so many lines stand for.
SEATING = {1: (0,), 2: (0, 3), 3: (0, 1, 3), 4: (0, 1, 2, 3)}
LOWEST_ALTO = 58
LONGEST_UNISON = 3


class Staff(NamedTuple):
    name: str
    layers: Layers


class Found(NamedTuple):
    voices: tuple[Voice, ...]
    lines: tuple[str, ...]
    """The name of each line that could be the melody."""
    notices: list[str]


def find_voices(staves: list[Staff], part: int = 0) -> Found:
    """Soprano, alto, tenor and bass. The melody is the top of the first layer of the top staff.

    Another `part`, counted through the lines from the top, is taken as a melody alone.
    """
    used = [Staff(name, [sorted(layer) for layer in layers if layer]) for name, layers in staves if any(layers)]
    if not used:
        raise InputError("the score has no notes")
    filled = [sum(dict(note[:2] for note in layer).values()) for staff in used for layer in staff.layers]
    choir = len(filled) == 4 and min(filled) > 0.6 * max(filled)
    by_staff = [_split(staff.layers, staff is used[0], staff is used[-1], choir) for staff in used]
    lines, notices = [line for own in by_staff for line in own], []
    lines[0] = _line([(0, note) for note in used[0].layers[0]], 0, 1)
    names = _names([staff.name for staff, own in zip(used, by_staff, strict=True) for _ in own])
    if not 0 <= part < len(lines) or not lines[part]:
        raise InputError(f"there is no part {part + 1}; the score has {len(lines)}")
    melody = _with_words(lines[part], used)
    if part:
        return Found((melody, (), (), ()), names, [f"The melody is taken from “{names[part]}”, and the rest left out."])
    if len(melody) < len(used[0].layers[0]) and len(lines) != 4:
        notices.append("The melody has chords in it; their top notes are taken.")
    if len(lines) > 4:
        notices.append("There are more than four voices; only the melody and the bass are kept.")
        lines = [lines[0], lines[-1]]
    # Two lines on one staff are soprano and alto, unless the second is too low for that.
    upper_pair = (
        len(used) == 1 and len(lines) == 2 and fmean([note.pitch.midi for note in lines[1]] or [0]) > LOWEST_ALTO
    )
    seating = (0, 1) if upper_pair else SEATING[len(lines)]
    if [len(own) for own in by_staff] == [1, 2]:
        seating = (0, 2, 3)  # Closed score with no alto yet.
    named = tuple(VOICE_NAMES.index(name.lower()) for name in names if name.lower() in VOICE_NAMES)
    seating = named if len(named) == len(lines) and named == (0, *sorted(set(named) - {0})) else seating
    found = dict(zip(seating, [melody, *lines[1:]], strict=False))
    return Found(tuple(found.get(voice, ()) for voice in range(4)), names, notices)


def _names(staves: list[str]) -> tuple[str, ...]:
    """A line's own staff names it if it can. Otherwise four lines are a choir."""
    names = [" ".join(name.split())[:30] for name in staves]
    if len(set(names)) == len(names) and all(names):
        return tuple(names)
    if len(names) == 4:
        return tuple(name.capitalize() for name in VOICE_NAMES)
    return tuple(f"Line {number}" + f" ({name})" * bool(name) for number, name in enumerate(names, 1))


def _with_words(melody: Voice, staves: list[Staff]) -> Voice:
    """A hymn's words are often hung on the alto, so that they stand between the staves."""
    if any(note.words for note in melody):
        return melody
    sung = next((layer for staff in staves for layer in staff.layers if any(note.words for note in layer)), [])
    words = {note.onset: note.words for note in sung if note.words}
    return tuple(note._replace(words=words.get(note.onset, ())) for note in melody)


def _split(staff: Layers, top: bool, bottom: bool, choir: bool) -> list[Voice]:
    if not top:
        # Layers are compared only while all are there, since one may be unfinished.
        until = min(layer[-1].end for layer in staff)
        staff = sorted(staff, key=lambda layer: -fmean(n.pitch.midi for n in layer if n.onset < until or n is layer[0]))
    chords = sum(a.onset == b.onset for layer in staff for a, b in pairwise(layer))
    if choir or (chords * 8 <= sum(map(len, staff)) and len(staff) <= 2):
        # A layer to a voice: its gaps are real, and a stray chord is a voice dividing.
        ranks = [0] * (len(staff) - 1) + [int(bottom and not top)]
        return [_line([(0, note) for note in layer], rank, 2) for rank, layer in zip(ranks, staff, strict=True)]
    notes = sorted(
        ((0 if not top else number, note) for number, layer in enumerate(staff) for note in layer),
        key=lambda entry: entry[1].onset,
    )
    depths = Counter(len(chord) for _, chord in _chords(notes))
    depth = max(d for d in range(1, 6) if 4 * sum(n for size, n in depths.items() if size >= d) >= depths.total())
    lines, alone = [_line(notes, rank, depth) for rank in range(depth)], _unaccompanied(notes)
    outer = depth - 1 if bottom and not top else 0
    return [tuple(n for n in line if rank == outer or n.onset not in alone) for rank, line in enumerate(lines)]


def _unaccompanied(notes: list[tuple[int, Note]]) -> set[int]:
    """When the outer voice is alone. A few single notes among chords are unisons, but a run of them is a gap."""
    runs = (list(run) for single, run in groupby(_chords(notes), key=lambda one: len(one[1]) == 1) if single)
    return {onset for run in runs if len(run) > LONGEST_UNISON for onset, _ in run}


def _chords(notes: list[tuple[int, Note]]) -> Iterator[tuple[int, list[Note]]]:
    """At each onset, all that sounds: by layer, then from the top down."""
    held: list[tuple[int, Note]] = []
    for onset, struck in groupby(notes, key=lambda entry: entry[1].onset):
        held = [entry for entry in held[:16] if entry[1].end > onset] + list(struck)
        held.sort(key=lambda entry: (entry[0], -entry[1].pitch.midi))
        yield onset, [note for _, note in held]


def _line(notes: list[tuple[int, Note]], rank: int, depth: int) -> Voice:
    """The line at `rank` from the top, of `depth` lines. Where a chord has too few notes, voices share one."""
    line: list[Note] = []
    for onset, chord in _chords(notes):
        struck = [note for note in chord if note.onset == onset]
        note = struck[0] if depth == 1 else chord[-1 if rank == depth - 1 else min(rank, len(chord) - 1)]
        if note.onset < onset:
            continue
        if line and line[-1].end > onset:
            line[-1] = line[-1]._replace(duration=onset - line[-1].onset)
        if rank == 0 and len(struck) > 1:
            # A chord's words and fermata are written on whichever of its notes came first.
            words = note.words or next((other.words for other in struck if other.words), ())
            note = note._replace(fermata=any(other.fermata for other in struck), words=words)
        line.append(note)
    return tuple(line)
