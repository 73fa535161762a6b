import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QTabWidget

from making import chords, notes_of
from mvs_engine.api import read_score, write_score
from mvs_engine.music import CROTCHET, Key, Metre
from mvs_engine.music.score import sounding


def inked(view, head):
    """Whether there is ink just off the staff lines, where this notehead should be."""
    view.reveal(head.x)
    picture, centre = view.viewport().grab().toImage(), view.on_screen(head.x, head.y).toPoint()
    dark = sum(picture.pixelColor(centre + QPoint(x, y)).lightness() < 110 for x in range(-3, 4) for y in range(-2, 3))
    return dark >= 8


def test_from_opening_a_tune_to_export(user, tunes, tmp_path):
    window = user.window
    write_score(tunes["Dundee"], tmp_path / "dundee.mxl")
    user.file_dialog("Open", tmp_path / "dundee.mxl")
    user.press(window.main_bar.harmonise)

    sheet = window.view.sheet
    assert [row.take.title for row in sheet.shown] == ["Version 1", "Version 2", "Version 3"]
    for row in range(3):
        assert all(
            inked(window.view, sheet.heads[row, v, n.onset]) for v in range(4) for n in user.score(row).voices[v][::5]
        )
    assert not inked(window.view, sheet.heads[0, 0, user.score(0).melody[0].onset]._replace(y=-100))
    for note in user.score(0).melody:
        assert max(abs(sheet.heads[row, 0, note.onset].x - sheet.x_of(note.onset)) for row in range(3)) < 400
    assert [len(line.surprise) > 25 for line in window.profile.lines] == [True] * 3

    user.command("Play")
    user.bot.waitUntil(lambda: (window.view.cursor_at or 0) > user.score(0).melody[1].onset)
    assert window.speakers.frames > 20_000
    assert window.speakers.peak > 3000
    user.command("Play")
    assert window.view.cursor_at is None

    user.click(2, 0)
    user.file_dialog("Export the highlighted row", tmp_path / "mine")
    user.file_dialog("Export the highlighted row", tmp_path / "mine", "MIDI (*.mid)")
    assert notes_of(read_score(tmp_path / "mine.musicxml")) == notes_of(user.score(2))
    assert notes_of(read_score(tmp_path / "mine.mid"), False) == notes_of(user.score(2), False)


def test_a_bad_file_is_named_and_the_work_stays(user, tmp_path):
    user.harmonise()
    document, data = user.studio.document, QMimeData()
    (tmp_path / "<b>torn.xml").write_text("<score-partwise>")
    data.setUrls([QUrl.fromLocalFile(tmp_path / "<b>torn.xml")])
    user.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    )
    user.settle()
    assert "<b>torn.xml: the file is not well-formed XML" in user.message
    assert user.studio.document is document


def test_a_tune_that_cannot_be_harmonised_says_why(user, tmp_path):
    write_score(
        replace(tune := chords("C3 G3 E4 C4 / C3 G3 E4 C7"), voices=(tune.melody, (), (), ())), tmp_path / "wide.xml"
    )
    user.file_dialog("Open", tmp_path / "wide.xml")
    user.press(user.window.main_bar.harmonise)
    assert "no transposition fits the melody" in user.message


def test_key_metre_pickup_and_phrase_ends_can_be_corrected_and_undone(user):
    user.harmonise("Southwell")
    bar, view, start = user.window.tune_bar, user.window.view, user.studio.document
    user.choose(bar.mode, "dorian")
    user.choose(bar.metre, "3/4")
    user.choose(bar.pickup, "no pickup")
    x = view.on_screen(view.sheet.x_of(user.score(0).melody[2].onset), 0).x()
    user.bot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(round(x), 22))
    user.settle()
    score = user.score(1)
    assert (score.key, score.bars[0].metre, score.melody[0].onset) == (Key.named("E dorian"), Metre(3, 4), 0)
    assert (score.phrase_ends[0], all(score.voices), bar.phrases.text()) == (2, True, "5 phrases")
    for _ in range(4):
        user.command("Undo")
    assert user.studio.document is start
    assert user.score(1) is start.versions[1].outcome.score


def test_a_locked_bass_stays_while_the_rest_changes(user):
    user.harmonise()
    first = user.score(2)
    user.click(2, 0, voice=3)
    user.command("Select the whole voice or row")
    user.command("Lock or unlock")
    user.command("Another")
    assert [user.score(row).voices[3] for row in range(3)] == [first.voices[3]] * 3
    assert user.score(2).voices[1:3] != first.voices[1:3]


def test_one_phrase_is_regenerated_and_nothing_else(user):
    user.harmonise()
    before = [user.score(row) for row in range(3)]
    user.click(1, 9)
    user.command("Select the phrase")
    start, end = user.studio.selection[1:3]
    user.command("Regenerate the selection")

    def outside(score):
        return [[note for note in voice if not start <= note.onset < end] for voice in score.voices]

    assert (user.score(0), user.score(2), outside(user.score(1))) == (before[0], before[2], outside(before[1]))
    assert user.score(1) != before[1]
    assert all(start <= time < end for time in user.window.view.sheet.changes[1])
    user.command("Undo")
    assert user.score(1) is before[1]


def test_a_fault_is_listed_drawn_and_played_until_its_rule_is_switched_off(user, tmp_path):
    write_score(chords("C3 G3 E4 C5 / D3 A3 F4 F4 / G2 G3 D4 B4 / C3 G3 E4 C5"), tmp_path / "pupil.musicxml")
    user.file_dialog("Open", tmp_path / "pupil.musicxml")
    user.command("Faults panel")
    panel, view = user.window.faults, user.window.view
    assert "bar 1, beat 2: Consecutive fifths" in panel.list.item(0).text()
    marked = view.viewport().grab().toImage()
    panel.findChild(QTabWidget).setCurrentIndex(1)
    panel.rules.item(0).setCheckState(Qt.CheckState.Unchecked)
    assert "Consecutive fifths" not in "".join(panel.list.item(row).text() for row in range(panel.list.count()))
    assert view.viewport().grab().copy(view.gutter, 0, 900, 400).toImage() != marked.copy(view.gutter, 0, 900, 400)
    user.command("Undo")
    panel.findChild(QTabWidget).setCurrentIndex(0)
    user.click_item(panel.list, 0)
    assert sorted(user.window.player.performance.pitches[-4:]) == [50, 57, 65, 65]


def test_takes_can_be_starred_renamed_and_brought_back(user):
    user.harmonise()
    first, panel = user.score(0), user.window.takes
    user.command("Another")
    user.command("Takes panel")
    assert (panel.table.topLevelItemCount(), user.score(0) != first) == (6, True)
    user.click_item(panel.table, 5)
    user.press(panel.star)
    panel.table.currentItem().setText(1, "For Monday")
    user.press(panel.beside)
    assert (user.score(3), user.studio.document.takes[0][1:]) == (first, ("For Monday", True))
    user.press(panel.back)
    assert (user.score(0), len(user.window.view.sheet.shown)) == (first, 3)


def test_any_models_and_the_files_own_setting_stand_side_by_side(user):
    user.harmonise("Aus meines Herzens")
    assert "left out" in user.message
    user.window.menus.models.aboutToShow.emit()
    user.command("Version 1")
    user.command("Version 3.1")
    user.command("Show the tune's own setting")
    sheet = user.window.view.sheet
    assert [row.take.title for row in sheet.shown] == ["Version 2", "Version 3", "Version 3.1", "As written"]
    assert (user.score(3) is user.studio.document.tune, bool(sheet.differences[3][0]), sheet.differences[0][0]) == (
        True,
        True,
        [],
    )
    user.command("Profile the melody")
    assert len(user.window.profile.lines[3].ticks) == len(user.score(3).melody)


def test_the_profile_stays_under_its_notes_and_shares_the_selection(user):
    user.harmonise("Aurelia")
    view, plot = user.window.view, user.window.profile.plot
    x = view.sheet.x_of(time := user.score(0).melody[20].onset)
    for command in ("Zoom in", "Zoom in", "Why this chord? panel", "Zoom out"):
        user.command(command)
        view.reveal(x)
        user.bot.wait(20)
        under = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, 1)))
        above = view.viewport().mapToGlobal(view.on_screen(x, 0))
        assert plot.viewport().mapToGlobal(under).x() == pytest.approx(above.x(), abs=1.5)
    user.bot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=under)
    user.settle()
    assert user.studio.selection.start == user.window.inspector.subject.explanation.start == time


def test_the_profile_grows_splits_and_exports(user, tunes, tmp_path, monkeypatch):
    monkeypatch.setattr("mvs_studio.state.work.GROWTH_SECONDS", 0)
    panel, lengths = user.window.profile, []
    user.studio.open_tune(replace(tunes["Aurelia"], title="=1+1"))
    user.settle()
    user.studio.grown.connect(lambda: lengths.append(len(panel.lines[0].ticks)))
    user.press(user.window.main_bar.harmonise)
    whole = panel.lines[0]
    assert any(0 < length < len(whole.ticks) for length in lengths)
    for split, names in (("by attribute", ["Duration", "Cont", "Pitch"]), ("by stage", ["ATB"])):
        user.choose(panel.split, split)
        assert [line.name for line in panel.lines] == names
        assert sum(line.surprise for line in panel.lines) == pytest.approx(whole.surprise)
    user.choose(panel.split, "by viewpoint")
    assert len(panel.lines) == len(user.studio.take.model.stages[0].viewpoints("Pitch")) > 1
    user.file_dialog("Export profiles as CSV", tmp_path / "bits")
    user.file_dialog("Export score and profiles as a picture", tmp_path / "bits")
    head, first = (line.split(",") for line in (tmp_path / "bits.csv").read_text("utf-8-sig").splitlines()[:2])
    assert (first[0], float(first[head.index("surprise")])) == ("'=1+1", pytest.approx(whole.surprise[0]))
    assert (tmp_path / "bits.png").read_bytes().startswith(b"\x89PNG")


def test_a_hundred_drags_leave_only_the_last_result(user):
    user.harmonise()
    bar = user.window.main_bar
    user.choose(bar.method, "Sample")
    steps, takes, threads = user.studio.history.count(), len(user.studio.document.takes), threading.active_count()
    bar.adventure.sliderPressed.emit()
    for value in range(101):
        bar.adventure.setValue(value)
        user.bot.wait(2)
    user.settle()
    document = user.studio.document
    assert {(row.take.settings.adventure, row.take.settings.seed) for row in user.window.view.sheet.shown} == {(1, 1)}
    assert (user.studio.history.count(), len(document.takes)) == (steps + 1, takes + 3)
    assert threading.active_count() <= threads + 1
    assert all(user.window.view.sheet.changes)


def test_one_threshold_moves_one_version_and_shows_what_survives(user):
    user.harmonise()
    before, panel = [user.score(row) for row in range(3)], user.window.thresholds
    user.click(1, 3)
    user.command("Thresholds panel")
    name, slider, value = panel.sliders[2]
    assert (name.text().endswith(" B Pitch"), len(panel.curve.listDataItems())) == (True, 12)
    slider.setValue(slider.maximum())
    user.settle()
    assert [user.score(row) == before[row] for row in range(3)] == [True, False, True]
    assert value.text() == "1 · 1 left"


def test_cancelling_stops_the_work_and_harmonise_starts_it_again(user):
    user.pick("Aurelia")
    user.bot.mouseClick(user.window.main_bar.harmonise, Qt.MouseButton.LeftButton)
    user.press(user.window.progress.cancel)
    assert [take.outcome for take in user.studio.document.rows] == [None] * 3
    user.press(user.window.main_bar.harmonise)
    assert sounding(user.score(2).voices[3], 4 * CROTCHET)
