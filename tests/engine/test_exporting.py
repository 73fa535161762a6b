import subprocess
import sys
import wave
import xml.etree.ElementTree as ET
from dataclasses import replace

import music21
import numpy as np
import pypdfium2
import pytest
from PIL import Image

from making import chords, notes_of, random_tune
from mvs_engine.api import read_score, write_score

CADENCE = chords("Eb3 Bb3 G4 Eb5 / Ab2 C4 F4 Eb5 / Bb2 Bb3 F4 D5 / Eb3 G3 Bb4 Eb5", key="Eb major")


@pytest.mark.parametrize(("paper", "points"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_a_long_pdf_is_vector_and_stays_within_its_margins(tmp_path, paper, points):
    tune = replace(random_tune(3, "4/4", bars=120), title="<b>Tŷ</b> & (co) in E♭")
    write_score(tune, tmp_path / "tune.pdf", paper=paper)
    pages = list(document := pypdfium2.PdfDocument(tmp_path / "tune.pdf"))
    assert len(pages) > 1
    for page in pages:
        assert tuple(map(round, page.get_size())) == points
        assert tune.title in page.get_textpage().get_text_range()
        assert pypdfium2.raw.FPDF_PAGEOBJ_IMAGE not in {thing.type for thing in page.get_objects()}
        ink = page.render(grayscale=True).to_numpy().squeeze() < 128
        assert ink.sum() == ink[25:-25, 25:-25].sum() > 1000
    document.close()


def test_pictures_have_the_notes_and_the_labels(tmp_path):
    for suffix in (".svg", ".png"):
        write_score(CADENCE, tmp_path / f"cadence{suffix}", labels="us")
    svg = ET.parse(tmp_path / "cadence.svg")
    assert {"E♭:\xa0I", "ii6/5", "V"} <= {text.text for text in svg.findall(".//{*}text")}
    assert len(svg.findall(".//{*}use")) > 16
    picture = np.array(Image.open(tmp_path / "cadence.png"))
    assert picture.shape[0] < picture.shape[1]
    assert (picture < 128).mean() > 0.005


def test_sound_has_the_notes(tmp_path):
    write_score(CADENCE.melody_alone(), tmp_path / "cadence.wav")
    with wave.open(str(tmp_path / "cadence.wav")) as file:
        samples, rate = np.frombuffer(file.readframes(file.getnframes()), np.int16)[::2], file.getframerate()
    beats = (samples[round(beat * 0.75 * rate) :][: rate // 2] for beat in range(4))
    assert [2 * np.abs(np.fft.rfft(beat)).argmax() for beat in beats] == pytest.approx([622, 622, 587, 622], abs=2)


def test_musicxml_keeps_chord_labels_in_every_dialect(tmp_path):
    def written(dialect):
        write_score(CADENCE, path := tmp_path / f"{dialect}.musicxml", labels=dialect)
        assert notes_of(read_score(path)) == notes_of(CADENCE)
        return ET.parse(path)

    assert [root.get("text") for root in written("uk").iter("numeral-root")] == ["E♭: I", "ii7b", "V", "I"]
    assert [number.text for number in written("figures").iter("figure-number")] == ["6", "5"]
    written("symbols")
    symbols = music21.converter.parse(tmp_path / "symbols.musicxml", forceSource=True)[music21.harmony.ChordSymbol]
    assert [symbol.figure for symbol in symbols] == ["E-", "Fm7/A-", "B-", "E-"]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and resource limits")
@pytest.mark.parametrize(
    ("mishap", "status"),
    [
        ("import os; os.fsync = lambda _: os.kill(os.getpid(), 9)", -9),
        ("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))", 1),
    ],
)
def test_a_killed_process_or_a_full_disk_leaves_the_earlier_file_whole(tmp_path, mishap, status):
    (path := tmp_path / "work.mvs").write_text("earlier")
    save = f"from mvs_engine.storage import *; {mishap}; write_file(Path({str(path)!r}), bytes(9999))"
    assert subprocess.run([sys.executable, "-c", save], capture_output=True).returncode == status
    assert path.read_text() == "earlier"
