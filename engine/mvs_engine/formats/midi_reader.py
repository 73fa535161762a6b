"""Standard MIDI files. Rhythm is taken from onsets, because players and programs shorten notes."""

import io
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

import chardet
import mido

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Draft
from mvs_engine.formats.limits import check_size
from mvs_engine.formats.midi_writer import KEY_MARKER, PHRASE_MARKER
from mvs_engine.music import CROTCHET, VOICE_NAMES, Key, Metre, Note
from mvs_engine.music.metre import rule_bars

DRUMS = 9
# Ways to divide a crotchet, simplest first, each with how far an onset may stray from it in crotchets.
GRIDS = ((1, 0.1), (2, 0.08), (4, 0.05), (3, 0.05), (8, 0.01), (6, 0.01), (5, 0.005), (12, 0.005), (16, 0.005))


class _Played(NamedTuple):
    onset: int
    end: int
    midi: int


def read_midi(data: bytes) -> Draft:
    try:
        file = mido.MidiFile(file=io.BytesIO(data), clip=True)
    except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
        raise InputError(f"the file is not a whole MIDI file ({str(error) or 'it ends too soon'})") from error
    if file.ticks_per_beat <= 0:
        raise InputError("the MIDI file is timed in film frames, not beats")
    scale = CROTCHET / file.ticks_per_beat
    tracks = [
        [(round(time * scale), message) for time, message in zip(accumulate(m.time for m in track), track, strict=True)]
        for track in file.tracks
    ]
    parts = _parts(tracks)
    if not parts:
        raise InputError("the MIDI file has no pitched notes")
    played = [note for part in parts for note in part]
    check_size(len(played), max(note.end for note in played))
    events = sorted((event for track in tracks for event in track if event[1].is_meta), key=lambda event: event[0])
    markers = [(time, _text(message.text)) for time, message in events if message.type == "marker"]
    pauses = {time for time, text in markers if text == PHRASE_MARKER}
    grid = _quantise(note.onset for note in played)
    staves = [[_written(part, grid, pauses)] for part in parts]
    notes = [note for staff in staves for note in staff[0]]
    draft = Draft(_title(tracks), staves, [], spelled=False)
    _rule(draft, events, min(note.onset for note in notes), max(note.end for note in notes))
    for time, text in markers:
        if text.startswith(KEY_MARKER):
            with suppress(InputError):
                draft.stated_keys[time] = Key.named(text.removeprefix(KEY_MARKER))
    if any(abs(exact - time) > CROTCHET // 50 for time, exact in grid.items()):
        draft.notices.append("The notes were not in strict time; each was moved to the nearest simple rhythm.")
    return draft


def _text(latin: str) -> str:
    """MIDI text has no stated encoding. mido hands it over byte for byte, as Latin-1."""
    raw = latin.encode("latin-1")
    return raw.decode(chardet.detect(raw)["encoding"] or "latin-1", "replace").strip("\0 ")


def _title(tracks: list[list[tuple[int, mido.Message]]]) -> str:
    if len(tracks) > 1 and any(message.type == "note_on" for _, message in tracks[0]):
        return ""  # It is the name of a part.
    name = next((_text(message.name) for _, message in tracks[0] if message.type == "track_name"), "")
    return "" if name == "control track" else name


def _parts(tracks: list[list[tuple[int, mido.Message]]]) -> list[list[_Played]]:
    """The notes of each track and channel, from the top down."""
    parts: dict[tuple[int, int], list[_Played]] = defaultdict(list)
    names = {}
    for number, track in enumerate(tracks):
        down: dict[tuple[int, int], list[int]] = defaultdict(list)
        for time, message in track:
            if message.type == "track_name":
                names[number] = message.name.lower()
            elif message.type in ("note_on", "note_off") and message.channel != DRUMS:
                onsets = down[message.channel, message.note]
                if message.type == "note_on" and message.velocity:
                    onsets.append(time)
                elif onsets:
                    parts[number, message.channel].append(_Played(onsets.pop(0), time, message.note))
        for (channel, midi), onsets in down.items():
            for onset in onsets:
                parts[number, channel].append(_Played(onset, track[-1][0], midi))
    if len(parts) <= 4 and all(names.get(number) in VOICE_NAMES for number, _ in parts):
        return [parts[key] for key in sorted(parts, key=lambda key: VOICE_NAMES.index(names[key[0]]))]
    return sorted(parts.values(), key=lambda part: -fmean(note.midi for note in part))


def _quantise(onsets: Iterable[int]) -> dict[int, int]:
    """Each onset's place on the simplest grid that fits all the onsets of its crotchet."""
    by_crotchet = defaultdict(set)
    for onset in onsets:
        by_crotchet[(onset + CROTCHET // 50) // CROTCHET].add(onset)
    placed: dict[int, int] = {}
    for times in by_crotchet.values():
        steps = ((CROTCHET // count, slack * CROTCHET) for count, slack in GRIDS)
        fitting = (step for step, slack in steps if all(abs(t - _snap(t, step)) <= slack for t in times))
        step = next(fitting, CROTCHET // 4)
        placed |= {time: _snap(time, step) for time in times}
    return placed


def _snap(time: int, step: int) -> int:
    return round(time / step) * step


def _written(part: list[_Played], grid: dict[int, int], pauses: set[int]) -> list[Note]:
    onsets = sorted({grid[note.onset] for note in part})
    notes = []
    for note in part:
        onset, length = grid[note.onset], note.end - note.onset
        # A release shortly after or fairly soon before an onset means that onset. A longer gap is a rest.
        index = bisect_left(onsets, max(note.end - min(length // 3, CROTCHET // 4), onset + 1))
        gap = onsets[index] - note.end if index < len(onsets) else None
        exact = note.end % (CROTCHET // 2) == 0
        if gap is not None and (gap <= 0 or (not exact and gap <= max(length // 2, min(length, CROTCHET // 3)))):
            end = onsets[index]
        else:
            step = CROTCHET // (2 if length > CROTCHET // 3 else 4)
            end = max(-((CROTCHET // 10 - note.end) // step) * step, (onset // step + 1) * step)
            end = min([end, *onsets[index : index + 1]])
        notes.append(Note(onset, end - onset, Key(0, "major").pitch(note.midi), note.onset in pauses))
    return notes


def _rule(draft: Draft, events: list[tuple[int, mido.MetaMessage]], start: int, end: int) -> None:
    metres: dict[int, Metre] = {}
    signatures: dict[int, int] = {}
    for time, message in events:
        if message.type == "time_signature" and message.numerator and message.denominator <= 64:
            metres[_snap(time, CROTCHET // 16) if metres else 0] = Metre(message.numerator, message.denominator)
        elif message.type == "key_signature":
            name = message.key.removesuffix("m") + (" minor" if message.key.endswith("m") else " major")
            signatures[time if signatures else 0] = Key.named(name).signature
    if not metres:
        draft.notices.append("The file has no time signature; it is barred in 4/4.")
    # Sequencers write C major when nobody has told them the key.
    draft.signed = any(signatures.values())
    draft.bars = bars = rule_bars(start, end, metres or {0: Metre(4, 4)}, signatures or {0: 0})
    first, second = bars[0].metre, bars[min(1, len(bars) - 1)].metre
    if first and second and first.length < second.length and bars[0].end == first.length:
        # Notation programs give a pickup bar a short time signature of its own.
        bars[0] = replace(bars[0], metre=second)
