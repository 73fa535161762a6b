"""Standard MIDI files, with a track to a voice and the repeats played out."""

import io
from itertools import groupby
from math import gcd

import mido

from mvs_engine.music import CROTCHET, VOICE_NAMES, Key, Metre, Score
from mvs_engine.music.editing import played_out
from mvs_engine.music.pitch import note_name
from mvs_engine.music.pulse import find_pulses

PHRASE_MARKER = "Phrase end"
KEY_MARKER = "Key: "
CHURCH_ORGAN = 19
PULSES_A_MINUTE = 80


def write_midi(score: Score) -> bytes:
    """A pickup is led into by silence, so that downbeats stay downbeats. Markers keep keys and phrase ends."""
    score = played_out(score)
    file = mido.MidiFile(type=1, ticks_per_beat=CROTCHET, charset="utf-8")
    file.tracks.append(_track(_conductor(score)))
    for channel, voice in enumerate(score.voices):
        events = [
            (0, mido.MetaMessage("track_name", name=VOICE_NAMES[channel].capitalize())),
            (0, mido.Message("program_change", channel=channel, program=CHURCH_ORGAN)),
        ]
        for note in voice:
            events.append((note.onset, mido.Message("note_on", channel=channel, note=note.pitch.midi, velocity=80)))
            events.append((note.end, mido.Message("note_off", channel=channel, note=note.pitch.midi)))
        file.tracks.append(_track(events))
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def _conductor(score: Score) -> list[tuple[int, mido.MetaMessage]]:
    crotchets_a_minute = PULSES_A_MINUTE * max(find_pulses(score)[0].ticks / CROTCHET, 0.75)
    events = [
        (0, mido.MetaMessage("track_name", name=score.title)),
        (0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(crotchets_a_minute))),
    ]
    for time, metre in _metres(score).items():
        events.append((time, mido.MetaMessage("time_signature", numerator=metre.upper, denominator=metre.lower)))
    for index, (signature, bars) in enumerate(groupby(score.bars, key=lambda bar: bar.signature)):
        start = next(bars).start
        if abs(signature) <= 7:
            minor = score.key_at(start) == Key(signature + 3, "minor")
            name = note_name(signature + 3 * minor).replace("♯", "#").replace("♭", "b") + "m" * minor
            events.append((start if index else 0, mido.MetaMessage("key_signature", key=name)))
    events += [(time, mido.MetaMessage("marker", text=f"{KEY_MARKER}{key}")) for time, key in score.keys]
    events += [(score.melody[i].onset, mido.MetaMessage("marker", text=PHRASE_MARKER)) for i in score.phrase_ends]
    return events


def _metres(score: Score) -> dict[int, Metre]:
    """MIDI has no barlines, so an irregular bar needs a time signature of its own."""
    metres: dict[int, Metre] = {}
    bars = [list(parts) for _, parts in groupby(score.bars, key=lambda bar: bar.number)]
    for parts in bars:
        start = 0 if parts is bars[0] else parts[0].start
        length, metre = parts[-1].end - start, parts[0].metre
        if not metre or (length != metre.length and parts is not bars[-1]):
            unit = gcd(length, CROTCHET)
            fits = unit % (CROTCHET // 16) == 0 and length // unit < 256
            metre = Metre(length // unit, 4 * CROTCHET // unit) if fits else Metre(4, 4)
        if not metres or metre != next(reversed(metres.values())):
            metres[start] = metre
    return metres


def _track(events: list[tuple[int, mido.Message]]) -> mido.MidiTrack:
    track, now = mido.MidiTrack(), 0
    for time, message in sorted(events, key=lambda event: event[0]):
        message.time, now = time - now, time
        track.append(message)
    return track
