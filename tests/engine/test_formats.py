from dataclasses import replace

import music21
import pytest

from making import notes_of, random_tune
from mvs_engine.api import InputError, Settings, harmonise, load_model, read_score, typed_score, write_score
from mvs_engine.music import CROTCHET


@pytest.fixture(scope="module")
def pieces(bach):
    return [harmonise(random_tune(seed), load_model("v2"), bach, Settings("sample", seed)).score for seed in range(20)]


@pytest.mark.parametrize(("suffix", "layout"), [(".musicxml", "closed"), (".MXL", "open"), (".mid", "closed")])
def test_any_harmonisation_survives_export_and_import(pieces, tmp_path, suffix, layout):
    for score in pieces:
        write_score(score, tmp_path / f"piece{suffix}", layout)
        back = read_score(tmp_path / f"piece{suffix}")
        assert notes_of(back, suffix != ".mid") == notes_of(score, suffix != ".mid")
        assert (back.title, back.keys, back.phrase_ends) == (score.title, score.keys, score.phrase_ends)
        assert back.bars[:-1] == score.bars[:-1]


def test_music21_reads_the_same_notes_from_our_musicxml(pieces, tmp_path):
    for score in pieces[:6]:
        write_score(score, tmp_path / "piece.musicxml", "open")
        parts = music21.converter.parse(tmp_path / "piece.musicxml", forceSource=True).parts
        for part, voice in zip(parts, score.voices, strict=True):
            theirs = [(round(n.quarterLength * CROTCHET), n.pitch.midi) for n in part.stripTies().flatten().notes]
            assert theirs == [(note.duration, note.pitch.midi) for note in voice]


@pytest.mark.parametrize("suffix", [".musicxml", ".mid"])
def test_a_title_stays_text(tmp_path, suffix):
    title = "© <b>Tŷ & “ŵ”</b>"
    write_score(typed_score("C5 D5", title=title), tmp_path / f"tune{suffix}")
    assert read_score(tmp_path / f"tune{suffix}").title == title


def test_midi_is_spelled_in_its_key(tmp_path):
    tune = typed_score("G4 F#4 G4 Eb4 | C#4 D4 F#3 G3", key="G minor")
    write_score(tune, tmp_path / "tune.mid")
    assert notes_of(read_score(tmp_path / "tune.mid")) == notes_of(tune)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.musicxml", b"", "empty"),
        ("a.musicxml", b"<score-partwise><part>", "not well-formed"),
        ("a.xml", b"<html/>", "not a MusicXML score"),
        ("a.xml", b"<score-partwise><part><measure/></part></score-partwise>", "no notes"),
        ("a.mxl", b"PK junk", "not a whole compressed"),
        ("a.mid", b"MThd", "not a whole MIDI"),
        ("a.pdf", b"%PDF", "can be opened"),
    ],
)
def test_an_unusable_file_names_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_score(tmp_path / name)


def test_a_failed_export_leaves_the_earlier_file(tmp_path, monkeypatch):
    path, tune = tmp_path / "tune.musicxml", typed_score("C5 D5")
    write_score(tune, path)
    before = path.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space"):
        write_score(replace(tune, title="Later"), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_a_tie_is_not_stolen_by_a_unison_on_the_same_staff(tmp_path):
    score = typed_score("C5:4 C5", "E4:4 E4", "C4:4 G3", "C3:3 G3:2")
    write_score(score, tmp_path / "unison.musicxml")
    assert notes_of(read_score(tmp_path / "unison.musicxml")) == notes_of(score)
