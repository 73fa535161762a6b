"""Standard MIDI files. Rhythm is taken from onsets, because players and programs shorten notes."""

import io
import re
from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

import mido
import numpy as np

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Choices, Draft
from mvs_engine.formats.limits import MAX_MIDI_BYTES, check_size
from mvs_engine.formats.midi_writer import KEY_MARKER, PHRASE_MARKER
from mvs_engine.formats.rhythm import RHYTHMS, follow, is_strict, keeps_the_beat, likeliest_start, quantise, snap
from mvs_engine.formats.unpacking import text_of
from mvs_engine.formats.voices import Staff
from mvs_engine.music import CROTCHET, VOICE_NAMES, Key, Metre, Note
from mvs_engine.music.metre import COMMON_TIME, rule_bars

DRUMS = 9
# A key event with more than seven sharps or flats, or a mode that is neither major nor minor.
BAD_KEY = re.compile(rb"\xff\x59(?=\x02(?:[\x08-\xf8].|.[^\x00\x01]))", re.DOTALL)


class _Played(NamedTuple):
    onset: int
    end: int
    midi: int


def read_midi(data: bytes, choices: Choices) -> Draft:
    if choices.rhythm not in RHYTHMS:
        raise InputError(f"“{choices.rhythm}” is not one of {', '.join(RHYTHMS)}")
    if len(data) > MAX_MIDI_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_MIDI_BYTES >> 20} MB for MIDI")
    # mido refuses the whole file for one such event, so it is turned into one that means nothing.
    mended, bad_keys = BAD_KEY.subn(b"\xff\x7f", data[max(data.find(b"MThd", 0, 200), 0) :])
    try:
        file = mido.MidiFile(file=io.BytesIO(mended), clip=True)
    except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
        raise InputError(f"the file is not a whole MIDI file ({str(error) or 'it ends too soon'})") from error
    if file.ticks_per_beat <= 0:
        raise InputError("the MIDI file is timed in film frames, not beats")
    scale = CROTCHET / file.ticks_per_beat
    tracks = [
        [(round(time * scale), message) for time, message in zip(accumulate(m.time for m in track), track, strict=True)]
        for track in file.tracks
    ]
    names, parts = _parts(tracks)
    if not parts:
        raise InputError("the MIDI file has no pitched notes")
    check_size(sum(map(len, parts)), max(note.end for part in parts for note in part))
    events = sorted((event for track in tracks for event in track if event[1].is_meta), key=lambda event: event[0])
    onsets = [note.onset for part in parts for note in part]
    strict, rhythm = is_strict(onsets), choices.rhythm
    if rhythm == "auto" and not strict and not keeps_the_beat(onsets):
        rhythm = "free"
    if rhythm == "free":
        parts, events = _in_time(parts, events), [(0, m) for _, m in reversed(events) if m.type.endswith("signature")]
    markers = [(time, _text(message.text)) for time, message in events if message.type == "marker"]
    pauses = {time for time, text in markers if text == PHRASE_MARKER}
    grid = quantise((note.onset for part in parts for note in part), RHYTHMS[rhythm], strict or rhythm == "free")
    staves = [Staff(name, [_written(part, grid, pauses)]) for name, part in zip(names, parts, strict=True)]
    notes = [note for staff in staves for note in staff.layers[0]]
    draft = Draft(_title(tracks), staves, [], spelled=False, rhythm=rhythm)
    check_size(0, end := max(note.end for note in notes))
    _rule(draft, events, min(note.onset for note in notes), end)
    for time, text in markers:
        if text.startswith(KEY_MARKER):
            with suppress(InputError):
                draft.stated_keys[time] = Key.named(text.removeprefix(KEY_MARKER))
    if rhythm == "free":
        draft.notices.append("The playing does not keep to the file's beat, so the beat and the barlines are guessed.")
    elif any(abs(exact - time) > CROTCHET // 50 for time, exact in grid.items()):
        draft.notices.append("The notes were not in strict time; each was moved to the nearest simple rhythm.")
    draft.notices += ["A key signature in the file makes no sense, and was ignored."] * bool(bad_keys)
    return draft


def _in_time(parts: list[list[_Played]], events: list[tuple[int, mido.MetaMessage]]) -> list[list[_Played]]:
    """The notes as they would have been played to a click."""
    tempo = next((message.tempo for _, message in events if message.type == "set_tempo" and message.tempo), 500_000)
    played, meant = follow([note.onset for part in parts for note in part], CROTCHET * 1e6 / tempo)
    moved = [np.rint(np.interp([note[:2] for note in part], played, meant)).astype(int) for part in parts]
    metre = next(iter(_metres(events).values()), COMMON_TIME)
    onsets = np.unique(np.concatenate(moved)[:, 0])
    lengths = np.diff(onsets, append=np.concatenate(moved).max())
    delay = likeliest_start(list(zip(onsets, lengths, strict=True)), metre.length, min(metre.beat, CROTCHET))
    return [
        [
            _Played(onset + delay, end + delay, note.midi)
            for (onset, end), note in zip(times.tolist(), part, strict=True)
        ]
        for times, part in zip(moved, parts, strict=True)
    ]


def _text(latin: str) -> str:
    """MIDI text has no stated encoding. mido hands it over byte for byte, as Latin-1."""
    return text_of(latin.encode("latin-1")).strip("\0 ")


def _title(tracks: list[list[tuple[int, mido.Message]]]) -> str:
    if len(tracks) > 1 and any(message.type == "note_on" for _, message in tracks[0]):
        return ""  # It is the name of a part.
    name = next((_text(message.name) for _, message in tracks[0] if message.type == "track_name"), "")
    return "" if name == "control track" else name


def _parts(tracks: list[list[tuple[int, mido.Message]]]) -> tuple[list[str], list[list[_Played]]]:
    """The name and notes of each track and channel, from the top down."""
    parts: dict[tuple[int, int], list[_Played]] = defaultdict(list)
    names = {}
    for number, track in enumerate(tracks):
        down: dict[tuple[int, int], list[int]] = defaultdict(list)
        for time, message in track:
            if message.type == "track_name":
                names[number] = _text(message.name)
            elif message.type in ("note_on", "note_off") and message.channel != DRUMS and message.note:
                onsets = down[message.channel, message.note]
                if message.type == "note_on" and message.velocity:
                    onsets.append(time)
                elif onsets:
                    parts[number, message.channel].append(_Played(onsets.pop(0), time, message.note))
        for (channel, midi), onsets in down.items():
            for onset in onsets:
                parts[number, channel].append(_Played(onset, track[-1][0], midi))
    if len(parts) <= 4 and all(names.get(number, "").lower() in VOICE_NAMES for number, _ in parts):
        order = sorted(parts, key=lambda key: VOICE_NAMES.index(names[key[0]].lower()))
    else:
        order = sorted(parts, key=lambda key: -fmean(note.midi for note in parts[key]))
    return [names.get(number, "") for number, _ in order], [parts[key] for key in order]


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


def _metres(events: list[tuple[int, mido.MetaMessage]]) -> dict[int, Metre]:
    metres: dict[int, Metre] = {}
    for time, message in events:
        if message.type == "time_signature" and message.numerator and message.denominator <= 64:
            metres[snap(time, CROTCHET // 16) if metres else 0] = Metre(message.numerator, message.denominator)
    return metres


def _rule(draft: Draft, events: list[tuple[int, mido.MetaMessage]], start: int, end: int) -> None:
    metres, signatures = _metres(events), dict[int, int]()
    for time, message in events:
        if message.type == "key_signature":
            name = message.key.removesuffix("m") + (" minor" if message.key.endswith("m") else " major")
            signatures[time if signatures else 0] = Key.named(name).signature
    if not metres:
        draft.notices.append("The file has no time signature; it is barred in 4/4.")
    # Sequencers write C major when nobody has told them the key.
    draft.signed = any(signatures.values())
    draft.bars = bars = rule_bars(start, end, metres or {0: COMMON_TIME}, signatures or {0: 0})
    first, second = bars[0].metre, bars[min(1, len(bars) - 1)].metre
    if first and second and first.length < second.length and bars[0].end == first.length:
        # Notation programs give a pickup bar a short time signature of its own.
        bars[0] = replace(bars[0], metre=second)
