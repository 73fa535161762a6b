"""Fifteen kinds of ordinary file that have broken other score software, and MIDI that was played in."""

import random
from dataclasses import replace

import mido
import numpy as np
import pytest

from making import notes_of
from mvs_engine.api import InputError, harmonise, load_model, read_score, typed_score, write_score
from mvs_engine.engraving.engraver import engrave
from mvs_engine.engraving.mei import Row
from mvs_engine.music import CROTCHET
from mvs_engine.sound.performance import Manner, perform


@pytest.fixture
def text(tmp_path):
    def read(suffix, contents):
        (tmp_path / f"tune{suffix}").write_text(contents, "utf-8")
        return read_score(tmp_path / f"tune{suffix}")

    return read


@pytest.fixture
def abc(text):
    return lambda music, key="C", metre="4/4": text(".abc", f"X:1\nM:{metre}\nL:1/4\nK:{key}\n{music}\n")


@pytest.fixture
def midi(tmp_path):
    def read(notes, *events, mend=lambda data: data, **choices):
        """Each note is an onset and a length in the file's beats, and a pitch."""
        timed = [(0, event) for event in events]
        for onset, length, pitch in notes:
            timed += [
                (onset, mido.Message("note_on", note=pitch)),
                (onset + length, mido.Message("note_off", note=pitch)),
            ]
        ticks = np.diff([0, *(round(480 * time) for time, _ in sorted(timed, key=lambda event: event[0]))]).tolist()
        track = [
            event.copy(time=wait) for (_, event), wait in zip(sorted(timed, key=lambda e: e[0]), ticks, strict=True)
        ]
        mido.MidiFile(tracks=[mido.MidiTrack(track)]).save(path := tmp_path / "tune.mid")
        path.write_bytes(mend(path.read_bytes()))
        return read_score(path, **choices)

    return read


def again(score, path):
    write_score(score, path)
    return read_score(path)


def crotchets(*pitches):
    return [(onset, 1, pitch) for onset, pitch in enumerate(pitches)]


def names(voice):
    return " ".join(str(note.pitch) for note in voice)


def test_a_repeat_sign_in_mid_bar(abc):
    score = abc("G | G2 d | B2 :| B | B c d | G2 |]", "G", "3/4")
    assert [score.place(note.onset) for note in score.melody[3:6]] == [(2, 1), (2, 3), (3, 1)]


def test_a_pickup_keeps_its_downbeats_through_midi(abc, tmp_path):
    back = again(abc("G | c2 d | e3 |]", metre="3/4"), tmp_path / "out.mid")
    assert [back.place(note.onset) for note in back.melody] == [(0, 3), (1, 1), (1, 3), (2, 1)]


def test_a_whole_bar_rest_in_a_pickup(text, tmp_path):
    write_score(tune := typed_score("G4 | C5:4", pickup=1), tmp_path / "out.musicxml", "open")
    written = (tmp_path / "out.musicxml").read_text()
    full = written.replace("<rest />\n    <duration>10080", '<rest measure="yes"/><duration>40320')
    assert full != written
    assert text(".musicxml", full).bars == tune.bars


def test_sound_and_cursor_follow_one_order_of_bars(abc):
    score = abc("C4 |1 D4 :|2 E4 |]")
    performance = perform(score, Manner(tempo=60, pauses=False))
    assert (performance.pitches.tolist(), performance.starts.tolist()) == ([60, 62, 60, 64], [0, 4, 8, 12])
    assert [performance.tick_at(second) // CROTCHET for second in (1, 5, 9, 13)] == [1, 5, 1, 9]
    assert perform(score, Manner(tempo=120, pauses=False)).second_like(performance, 9) == 4.5


def test_ties_in_closed_score(abc):
    score = abc("%%score (1 2)\n[V:1] c2 G2- | G A B2 |]\n[V:2] E3 E- | E2 D2 |]")
    assert [[note.duration // CROTCHET for note in voice] for voice in score.voices[:2]] == [[2, 3, 1, 2], [3, 3, 2]]


def test_chords_in_the_melody(midi):
    score = midi([*crotchets(60, 62, 64, 65, 67, 69, 71, 72, 74, 76), (9, 1, 67)])
    assert (score.melody[-1].pitch.midi, "top notes" in " ".join(score.notices)) == (76, True)


def test_the_tenor_sounds_the_same_in_either_clef(text):
    tenors = [text(".krn", f"**kern\n*clef{clef}\n*M2/4\n=1\n4A\n[4c\n=2\n4c]\n4B\n==\n*-\n") for clef in ("Gv2", "F4")]
    assert notes_of(tenors[0]) == notes_of(tenors[1]) == notes_of(typed_score("A3 C4:2 B3"))


def test_an_additive_time_signature_in_kern_is_its_sum(text):
    added, plain = (text(".krn", f"**kern\n*M{m}/8\n4d\n=1\n4.e\n4d\n=2\n4.c\n==\n*-\n") for m in ("3+2", "5"))
    assert (added.bars, str(added.bars[0].metre)) == (plain.bars, "5/8")


def test_midi_in_flat_keys(midi):
    assert (
        names(midi(crotchets(63, 68, 70, 63), mido.MetaMessage("key_signature", key="Eb")).melody) == "E♭4 A♭4 B♭4 E♭4"
    )
    assert (
        names(midi(crotchets(55, 54, 58, 66, 67), mido.MetaMessage("key_signature", key="Gm")).melody)
        == "G3 F♯3 B♭3 F♯4 G4"
    )


def test_verses_disturb_neither_notes_nor_labels(abc, tmp_path):
    plain, sung = abc("C D E F|"), abc("C D E F|\nw: 1.~O God, our help\nw: 2.~Be-neath the shade")
    assert [note.words for note in again(sung, tmp_path / "out.mxl").melody[:2]] == [
        ("1. O", "2. Be-"),
        ("God,", "neath"),
    ]
    assert notes_of(sung) == notes_of(plain)
    (tile,) = engrave([Row(sung, ((0,),), [(0, "Ib")], verses=2)]).tiles
    assert all(f">{words}<".encode() in tile.svg for words in ("Ib", "God,", "neath"))


def test_a_wrongly_stated_mode_and_a_modal_signature(abc):
    assert str(abc("G A B A | G ^F G2 | d c B A | G4 |]", "Bb major").key) == "G minor"
    dorian = abc("D F G A | =B c d2 | c B A G | F E D2 |]", "C")
    assert (str(dorian.key), dorian.bars[0].signature) == ("D dorian", 0)


def test_a_bare_midi_melody_shows_its_guesses(midi, tunes):
    tune = tunes["St Anne"]
    score = midi([(note.onset / CROTCHET, note.duration / CROTCHET, note.pitch.midi) for note in tune.melody])
    assert (score.key, score.phrase_ends) == (tune.key, tune.phrase_ends)
    assert all(guess in " ".join(score.notices) for guess in ("C major", "4/4", "phrase"))


def test_shortened_and_overlapping_notes(midi):
    score = midi([(0, 0.66, 60), (1, 1.08, 62), (2, 0.47, 64), (2.5, 0.33, 65), (3, 0.95, 67)])
    assert notes_of(score) == notes_of(typed_score("C4 D4 E4:0.5 F4:0.5 G4"))


def test_an_invalid_key_event(midi):
    key = mido.MetaMessage("key_signature", key="C")
    score = midi(crotchets(60, 62), key, mend=lambda data: data.replace(b"\x59\x02\x00\x00", b"\x59\x02\x00\xff"))
    assert (names(score.melody), "makes no sense" in " ".join(score.notices)) == ("C4 D4", True)


def test_a_copyright_sign_in_a_track_name(midi, tmp_path):
    score = midi(crotchets(60, 62), mido.MetaMessage("track_name", name="Evening Hymn © 1998"))
    assert score.title == "Evening Hymn © 1998"
    assert again(replace(score, title="Tŷ “ŵ” ©"), tmp_path / "out.mid").title == "Tŷ “ŵ” ©"


def test_a_melody_out_of_range(bach):
    result = harmonise(typed_score("E3 G4 B4 A5 E4"), load_model("v2"), bach)
    assert names(result.score.melody) == "G3 B♭4 D5 C6 G4"
    assert "its E3 at bar 1, beat 1" in result.notices[0]
    with pytest.raises(InputError, match=r"no transposition fits.*C7 at bar 1, beat 3"):
        harmonise(typed_score("C4 D4 C7 C4"), load_model("v2"), bach)


@pytest.mark.parametrize("seed", range(8))
def test_a_tune_played_in_gives_its_rhythm_with_or_without_a_click(midi, tunes, seed):
    chance = random.Random(seed)
    tune = chance.choice([tune for tune in tunes.values() if str(tune.bars[0].metre) == "4/4"])
    beats = np.arange(200)
    clock = beats if seed % 2 else np.cumsum(chance.uniform(1.15, 1.8) * (1 + 0.08 * np.sin(beats / 6)))
    played = []
    for note in tune.melody:
        start, stop = np.interp([note.onset / CROTCHET, note.end / CROTCHET], beats, clock)
        played.append(
            (max(start + chance.gauss(0, 0.035), 0), (stop - start) * chance.uniform(0.85, 1.02), note.pitch.midi)
        )
    score = midi(played)
    assert [note.duration for note in score.melody[:-1]] == [note.duration for note in tune.melody[:-1]]
    assert not any(score.voices[1:])
    assert {note.onset % CROTCHET for note in midi(played, rhythm="crotchets").melody} == {0}
