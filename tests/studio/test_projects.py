import json
import random
import shutil
from pathlib import Path

import pypdfium2
import pytest
from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrinter

from making import notes_of
from mvs_engine.api import InputError, read_score
from mvs_studio.state.project import encode, read_project

FILES = Path(__file__).parents[1] / "engine/files"
VERSION_1 = Path(__file__).parents[1] / "projects/version-1.mvs"


def do_some_work(user):
    user.file_dialog("Open", FILES / "hymn.abc")
    user.press(user.window.main_bar.harmonise)
    user.choose(user.window.tune_bar.mode, "lydian")
    user.click(1, 1, voice=3)
    user.command("Lock or unlock")
    user.command("Another")
    user.command("Thresholds panel")
    user.window.thresholds.sliders[2][1].setValue(200)
    user.command("Takes panel")
    user.click_item(user.window.takes.table, 4)
    user.press(user.window.takes.star)
    user.press(user.window.takes.beside)


def what_is_there(user):
    document = user.studio.document
    takes = [(name, star, t.score, t.settings, t.model, t.profile.bits) for t, name, star in document.takes]
    shown = [(row.score, row.outcome.labels) for row in user.window.view.sheet.shown]
    return document.tune, document.locks, document.settings, document.thresholds, document.models, takes, shown


@pytest.fixture
def corpus_source(bach, tmp_path):
    (folder := tmp_path / "chorales").mkdir()
    for piece in bach.pieces[::20]:
        shutil.copy(piece.path, folder)
    return str(folder)


def test_a_project_reopens_the_same_without_its_corpus(user, new_user, corpus_source, tmp_path):
    do_some_work(user)
    assert user.window.isWindowModified()
    user.file_dialog("Save the project", tmp_path / "lesson")
    before = what_is_there(user)
    assert not user.window.isWindowModified()
    assert user.window.close()
    shutil.rmtree(corpus_source)
    other = new_user()
    other.window.menus.recent.aboutToShow.emit()
    assert [action.text() for action in other.window.menus.recent.actions()] == ["lesson.mvs", "hymn.abc"]
    other.window.menus.recent.actions()[0].trigger()
    other.settle()
    assert what_is_there(other) == before
    assert len(before[-1]) == 4
    other.command("Play")
    other.bot.waitUntil(lambda: other.window.speakers.peak > 0)


def test_unsaved_work_is_never_dropped_unasked(user, tmp_path):
    user.harmonise("St Anne")
    user.harmonise("Southwell")
    user.command("Another")
    user.pick("St Anne")
    user.answer("Cancel")
    assert not user.window.close()
    user.answer("Save")
    user.name_file(tmp_path / "kept.mvs")
    assert not user.window.isVisible()
    assert read_project(tmp_path / "kept.mvs").tune.title.startswith("Southwell")


def test_a_failed_save_keeps_the_window_open_and_the_earlier_file(user, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    user.harmonise()
    user.file_dialog("Save the project", path := tmp_path / "lesson.mvs")
    earlier = path.read_bytes()
    user.command("Another")
    monkeypatch.setattr("os.fsync", full)
    user.window.close()
    user.answer("Save")
    assert (user.window.isVisible(), "No space" in user.message, path.read_bytes()) == (True, True, earlier)


def test_undoing_an_opening_does_not_save_one_piece_over_another(user, tmp_path):
    for title in ("St Anne", "Southwell"):
        user.pick(title)
        user.file_dialog("Save the project", tmp_path / f"{title}.mvs")
    user.command("Undo")
    user.press(user.window.main_bar.harmonise)
    user.command("Save the project")
    saved = [read_project(tmp_path / f"{title}.mvs") for title in ("St Anne", "Southwell")]
    assert [(document.tune.title[:7], len(document.versions)) for document in saved] == [("St Anne", 3), ("Southwe", 0)]


def test_work_is_recovered_after_a_crash_but_not_from_a_living_window(user, new_user):
    do_some_work(user)
    before, recovery = what_is_there(user), user.window.recovery
    user.bot.waitUntil(lambda: not recovery._timer.isActive())
    user.settle()
    assert new_user().studio.document.tune is None
    recovery._lock.unlock()  # As the death of its process would.
    survivor = new_user()
    assert what_is_there(survivor) == before
    survivor.window.close()
    survivor.answer("Discard")
    assert new_user().studio.document.tune is None


def test_a_project_of_version_1_opens_whole():
    document = read_project(VERSION_1)
    assert json.loads(encode(document)) == json.loads(VERSION_1.read_bytes())
    assert (len(document.rows), str(document.tune.key), sum(kept.starred for kept in document.takes)) == (
        4,
        "F lydian",
        1,
    )


def test_a_damaged_project_opens_or_is_refused_clearly(user, tmp_path):
    chance, whole, path, refused = random.Random(0), VERSION_1.read_bytes(), tmp_path / "bad.mvs", 0
    digits = [place for place, byte in enumerate(whole) if chr(byte).isdigit()]
    for _ in range(60):
        data = bytearray(whole)
        data[chance.choice(digits)] = chance.choice(b"0123456789-")
        path.write_bytes(data[: chance.choice([None, None, None, chance.randrange(len(data))])])
        try:
            assert read_project(path).rows
        except InputError as error:
            assert "bad.mvs: " in str(error)
            refused += 1
    assert refused
    user.harmonise()
    path.write_bytes(whole.replace(b'"version":1', b'"version":2'))
    user.file_dialog("Open", path)
    assert "newer MVS Studio" in user.message
    assert user.score(0).title.startswith("St Anne")


def test_another_part_becomes_the_melody_and_is_transposed(user):
    user.file_dialog("Open", FILES / "hymn.mei")
    button = user.window.tune_bar.reading
    assert (button.isVisible(), button.text().strip()) == (True, "melody: Soprano")
    button.choices.aboutToShow.emit()
    next(action for action in button.choices.actions() if action.text() == "Tenor").trigger()
    user.settle()
    user.command("Up a fourth")
    assert ([str(note.pitch) for note in user.score(0).melody[:2]], user.score(0).bars[0].signature) == (
        ["D4", "F4"],
        -2,
    )


def test_the_cursor_goes_back_at_a_repeat(user):
    user.file_dialog("Open", FILES / "hymn.abc")
    user.window.main_bar.tempo.setValue(200)
    user.click(0, 7)
    user.bot.keyClick(user.window.view, Qt.Key.Key_Right)
    user.command("Play")
    user.bot.waitUntil(lambda: 0 < (user.window.view.cursor_at or 0) < user.score(0).melody[2].onset)
    assert user.window.profile.playhead.value() == user.window.view.sheet.x_of(user.window.view.cursor_at)


def test_exports_and_printing_have_the_labels_on_show(user, tmp_path):
    user.harmonise()
    user.command("Chord symbols")
    user.file_dialog("Export the highlighted row", tmp_path / "out", "PDF, Letter (*.pdf)")
    user.file_dialog("Export the highlighted row", tmp_path / "out", "Compressed MusicXML (*.mxl)")
    (printer := QPrinter()).setOutputFileName(str(tmp_path / "printed.pdf"))
    user.window.exports.print_on(printer, user.score(0))
    user.settle()
    assert notes_of(read_score(tmp_path / "out.mxl")) == notes_of(user.score(0))
    for name in ("out.pdf", "printed.pdf"):
        (page,) = document = pypdfium2.PdfDocument(tmp_path / name)
        assert {"Anne", "C"} <= set(page.get_textpage().get_text_range().split())
        assert (page.render(grayscale=True).to_numpy() < 128).sum() > 5000
        document.close()
