"""`files/` has one short hymn in four formats. The MuseScore file was saved by MuseScore 3."""

import csv
import random
import re
import zipfile
from pathlib import Path

import pytest

from making import notes_of
from mvs_engine.api import InputError, Settings, harmonise, load_model, read_score, typed_score, write_score
from mvs_engine.formats import read_source
from mvs_engine.formats.soundness import check_score
from mvs_engine.music.repeats import playing_order

FILES = Path(__file__).parent / "files"
TEXT_FORMATS = (".abc", ".krn", ".mei", ".mscx", ".musicxml")
HYMN = typed_score(
    "F4 | A4:2 G4 | A4:1/3 Bb4:1/3 C5:1/3 B4:2 | B4 C5 | B4 C5 Bb4 | A4 G4:2 | F4:2",
    "C4 | F4:2 E4 | F4 F4 F4 | F4 E4 | F4 E4 D4 | C4 C4:2 | C4:2",
    "A3 | C4:2 C4 | C4 D4 D4 | D4 C4 | D4 G3 F3 | F3 E3:2 | A3:2",
    "F3 | F3:2 C3 | F3 G3 G3 | G3 C3 | G3 C3 Bb2 | C3 C3:2 | F2:2",
    metre="3/4",
    pickup=1,
)


@pytest.fixture
def hymn(tmp_path):
    """The hymn's bytes in any format."""

    def contents(suffix):
        path = tmp_path / f"made{suffix}"
        if suffix == ".mscz":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("Excerpts/Alto/Alto.mscx", "<museScore/>")
                archive.write(FILES / "hymn.mscx", "hymn.mscx")
        elif not (FILES / f"hymn{suffix}").exists():
            write_score(read_score(FILES / "hymn.abc"), path)
        return (path if path.exists() else FILES / f"hymn{suffix}").read_bytes()

    return contents


@pytest.fixture
def read(tmp_path):
    def read(name, data, **choices):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_score(tmp_path / name, **choices)

    return read


@pytest.mark.parametrize("suffix", [*TEXT_FORMATS, ".mscz", ".mxl"])
def test_every_format_gives_the_same_hymn(hymn, read, suffix):
    score = read(f"hymn{suffix}", hymn(suffix))
    assert notes_of(score) == notes_of(HYMN)
    assert (score.title, str(score.key), str(score.bars[0].metre)) == ("Grüß Gott, tröste mich", "F major", "3/4")
    assert (score.phrase_ends, playing_order(score.bars)) == ((8, 10, 14), [0, 1, 2, 3, 0, 1, 2, 4, 5, 6, 7])
    assert score.place(score.melody[11].onset)[1] == 3


@pytest.mark.parametrize("suffix", TEXT_FORMATS)
@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("cp1252", "\r\n"), ("utf-8", "\r")],
)
def test_encodings_line_ends_and_capitals_change_nothing(hymn, read, suffix, encoding, line_end):
    saved = ("\n" + hymn(suffix).decode()).replace("\n", line_end).encode(encoding)
    assert read(f"HYMN{suffix.upper()}", saved) == read(f"hymn{suffix}", hymn(suffix))


@pytest.mark.parametrize("suffix", [*TEXT_FORMATS, ".mscz", ".mxl", ".mid"])
def test_a_damaged_file_gives_a_sound_score_or_a_clear_error(hymn, read, suffix):
    chance, whole, refused = random.Random(1), hymn(suffix), 0
    digits = [place for place, byte in enumerate(whole) if chr(byte).isdigit()]
    for _ in range(120):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            if chance.random() < 0.7:
                data[chance.choice(digits)] = chance.choice(b"0123456789-")
            else:
                data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            score = read(f"bad{suffix}", bytes(data[: chance.choice([None, None, None, chance.randrange(len(data))])]))
        except InputError as error:
            assert f"bad{suffix}: " in str(error)
            refused += 1
        else:
            check_score(score)
    assert refused


def test_words_are_kept_and_another_part_or_tune_can_be_chosen(read, tmp_path):
    assert [note.words for note in read_score(FILES / "hymn.abc").melody[2:5]] == [("und",), ("trö-",), ("ste",)]
    assert read_source(FILES / "hymn.mei").parts == ("Soprano", "Alto", "Tenor", "Bass")
    assert notes_of(read_score(FILES / "hymn.mei", part=2)) == [notes_of(HYMN)[2], [], [], []]
    book = "L:1/4\n\nX:1\nT:One\nK:C\nCDEF|\n\nA remark on it.\n\nX:2\nT:Two\nK:D\nF=FF^G|\n\nGF|\n"
    second = read("book.abc", book, tune=1)
    assert (second.title, [str(note.pitch) for note in second.melody]) == (
        "Two",
        ["F♯4", "F4", "F4", "G♯4", "G4", "F♯4"],
    )
    assert read_source(tmp_path / "book.abc").tunes == ("One", "Two")
    assert len(read("book.abc", book).melody) == 4
    with pytest.raises(InputError, match="no tune 3"):
        read("book.abc", book, tune=2)


def test_a_voice_that_lacks_a_barline_stays_in_step(hymn, read):
    assert notes_of(read("slip.abc", hymn(".abc").replace(b"F2 E |", b"F2 E"))) == notes_of(HYMN)


def test_a_transposing_part_is_read_as_it_sounds(hymn, read):
    clarinet = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose></attributes>"
    score = read(
        "clarinet.xml", hymn(".musicxml").decode().replace("MVS Studio", "").replace("</attributes>", clarinet)
    )
    assert (str(score.key), score.bars[0].signature, str(score.melody[0].pitch)) == ("E♭ major", -3, "E♭4")


@pytest.mark.parametrize(
    ("music", "order"),
    [
        ("C4|:D4|E4:|F4|]", "CDEDEF"),
        ("C4:|D4:|E4|]", "CCDDE"),
        ("C4::D4:|", "CCDD"),
        ("|:C4|[1,2 D4:|[3 E4||F4|:G4:|", "CDCDCEFGG"),
        ("C4|1 D4:|2 E4||F4|1 G4:|2 A4|]", "CDCEFGFA"),
        ("C4:|!fine!D4||E4|!D.C.!F4|]", "CCDEFCD"),
        ('C4|1 D4:|2 "^Fine"E4||"^D.C. al Fine"F4|]', "CDCEFCE"),
        ("C4|!segno!D4|!dacoda!E4|!D.S.!F4||!coda!G4|]", "CDEFDEG"),
    ],
)
def test_repeats_stay_on_the_page_and_are_played_out_in_midi(read, tmp_path, music, order):
    score = read("tune.abc", f"X:1\nM:4/4\nL:1/4\nK:C\n{music}\n")
    assert len(score.melody) == len(set(order))
    for suffix in (".mid", ".musicxml"):
        write_score(score, tmp_path / f"out{suffix}")
    assert "".join(note.pitch.step for note in read_score(tmp_path / "out.mid").melody) == order
    assert read_score(tmp_path / "out.musicxml").bars == score.bars


def test_nothing_in_a_file_reaches_another(hymn, read, tmp_path):
    (secret := tmp_path / "secret.abh").write_text("T:Secret\n")
    for include in ("%%abc-include", "I:abc-include"):
        assert read("a.abc", f"X:1\n{include} {secret}\nK:C\nCDEF|\n").title == "a"
    entity = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{secret.as_uri()}">]><score-partwise>&x;</score-partwise>'
    for suffix in (".xml", ".mei", ".mscx"):
        with pytest.raises(InputError, match="entities"):
            read(f"a{suffix}", entity)
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in/a.mxl", "w") as archive:
        archive.writestr("../escaped.xml", hymn(".musicxml"))
    assert read_score(tmp_path / "in/a.mxl").melody
    assert not (tmp_path / "escaped.xml").exists()


def test_each_limit_is_named(hymn, read, tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", b" " * (51 << 20))
    cases = {
        "a.mxl": ((tmp_path / "big.zip").read_bytes(), "unpacks to more"),
        "a.xml": (b"<a>" * 200 + b"</a>" * 200, "nested deeper"),
        "b.xml": (b"<score-partwise>" + b"<note/>" * 100_001 + b"</score-partwise>", "100,000 notes"),
        "c.xml": (b" " * (51 << 20), "50 MB"),
        "d.xml": (re.sub(rb"<duration>\d+", b"<duration>999999999", hymn(".musicxml")), "20,000 crotchets"),
        "a.abc": ("X:1\nK:C\n" + "C4|" * 70_000, "200,000 characters"),
        "b.abc": ("X:1\nK:C\nC4|Z99999999|", "20,000 crotchets"),
        "a.ly": ("{ c d e }", "LilyPond.*MusicXML"),
    }
    for name, (data, cause) in cases.items():
        with pytest.raises(InputError, match=cause):
            read(name, data)


def test_every_users_file_opens_and_harmonises(shared, bach):
    with (shared / "data/user-files/index.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        path = shared / "data/user-files" / row["file"]
        if path.suffix in (".ly", ".nwc", ".nwctxt"):
            with pytest.raises(InputError, match="export it as"):
                read_score(path)
            continue
        check_score(tune := read_score(path))
        assert len(tune.melody) == int(row["melody_notes"] or len(tune.melody)), path.name
        try:
            assert all(harmonise(tune, load_model("v2"), bach, Settings("sample")).score.voices)
        except InputError as error:
            assert re.search(r"no transposition fits.*\d at bar", str(error))
            assert max(note.pitch.midi for note in tune.melody) - min(note.pitch.midi for note in tune.melody) > 31


def test_the_musicxml_test_suite_opens_or_is_refused_with_its_cause(shared):
    paths = [
        p for p in (shared / "data/user-files/musicxml-test-suite").rglob("*") if p.suffix.endswith(("xml", "mxl"))
    ]
    causes = []
    for path in paths:
        try:
            check_score(read_score(path))
        except InputError as error:
            causes.append(str(error))
    assert len(paths) > 100
    assert [cause for cause in causes if not re.search("has no notes|not well-formed", cause)] == []


def test_every_abc_hymn_reads_as_its_musicxml_copy(shared):
    copies = sorted((shared / "data/hymns/musicxml").glob("*.mxl"))
    assert len(copies) == 214
    for copy in copies:
        assert notes_of(read_score(shared / f"data/hymns/abc/{copy.stem}.abc")) == notes_of(read_score(copy)), copy.stem
