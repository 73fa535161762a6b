"""Ten tasks of a teacher's week, each from start to finish."""

from dataclasses import replace

import pypdfium2
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from making import chords, notes_of
from mvs_engine.api import check, read_score, write_score
from mvs_engine.music.editing import phrase_at
from mvs_engine.music.score import sounding

HYMN = "X:1\nT:For tomorrow\nM:4/4\nL:1/4\nK:F\nF|ABcF|GAB2||A2GF|FEF2|]\n"
FIFTHS = "C3 G3 E4 C5 / D3 A3 F4 A4 / G2 G3 D4 B4 / C3 G3 E4 C5"


def test_open_tomorrows_hymn(user, tmp_path):
    (tmp_path / "hymn.abc").write_text(HYMN)
    user.file_dialog("Open", tmp_path / "hymn.abc")
    bar = user.window.tune_bar
    assert [box.currentText() for box in (bar.tonic, bar.mode, bar.metre, bar.pickup)] == [
        "F",
        "major",
        "4/4",
        "pickup of 1 beat",
    ]
    assert user.score(0).phrase_ends == (7, 13)
    user.command("Up a tone")
    user.press(user.window.main_bar.harmonise)
    for row in range(3):
        assert (str(user.score(row).key), user.score(row).voices[3][-1].pitch.step) == ("G major", "G")
        assert not check(user.score(row))


def test_type_a_tune(user):
    user.command("New tune")
    user.choose(user.window.tune_bar.tonic, "G")
    user.type("G G F E")
    assert user.window.player.performance.pitches.tolist() == [64]
    user.type("D G A 6 B 5 B B B A G C B 6 A 5 G A B A G E F 6 G")
    user.press(user.window.main_bar.harmonise)
    score = user.score(2)
    assert " ".join(str(note.pitch) for note in score.melody[:8]) == "G4 G4 F♯4 E4 D4 G4 A4 B4"
    assert score.phrase_ends == (7, 15, 23)
    assert all(score.voices)
    assert not check(score)


def test_project_a_comparison(user):
    user.harmonise("BWV 269")
    own, model = user.studio.document.tune, user.score(0)
    user.command("Project a blind comparison")
    projector = user.window.projector
    assert projector.isFullScreen()
    user.type("1 2 2 2 Backspace", projector)
    assert [text for text, _ in projector.stand.headings] == ["Setting 1 – 1 vote", "Setting 2 – 2 votes"]
    user.type("Return", projector)
    named = {
        text.split(": ")[1].split(" –")[0]: row
        for (text, _), row in zip(projector.stand.headings, projector.stand.sheet.rows, strict=True)
    }
    assert {name: notes_of(row.score) for name, row in named.items()} == {
        "The composer": notes_of(own),
        "Version 1": notes_of(model),
    }
    user.type("B O V V", projector)
    assert projector.stand.sheet.rows[0].score.voices == (model.melody, (), (), model.voices[3])
    user.type("V V C Right", projector)
    (row,) = projector.stand.sheet.rows
    assert (
        len({note.onset for notes in row.score.voices[1:] for note in notes if note.onset > projector.showing.time})
        == 0
    )
    assert len(user.window.player.performance.pitches) == 4
    user.type("Esc", projector)
    assert not projector.isVisible()


def test_audition(user):
    user.harmonise("Southwell")
    player, bar = user.window.player, user.window.main_bar
    user.click(0, 7)
    for voice in "AT":
        user.press(bar.voices[voice])
    bar.tempo.setValue(50)
    user.command("Loop")
    user.command("Play")
    user.key(Qt.Key.Key_Down)
    start, end = phrase_at(score := user.score(1), score.melody[7].onset)
    outer = [note.pitch.midi for voice in (0, 3) for note in score.voices[voice] if start <= note.onset < end]
    assert sorted(player.performance.pitches.tolist()) == sorted(outer)
    assert score.melody[7].onset <= player.place() < end


def test_label_chords_in_the_classs_dialect(user):
    user.command("Lesson: Cadences")
    for dialect, names, cadence in (
        ("UK numerals (Ib, V7c)", ["iib", "Ic", "V", "I"], "interrupted"),
        ("US numerals (I6, V4/3)", ["ii6", "I6/4", "V", "I"], "deceptive"),
        ("Figured bass", ["6", "6 4", "", ""], "interrupted"),
    ):
        user.command(dialect)
        (row,) = user.window.view.sheet.rows
        assert [" ".join(text.split()) for _, text in row.below[-4:]] == names
        assert row.above[1][1] == cadence


def test_fix_the_bass_and_reharmonise(user):
    user.harmonise("St Anne")
    user.click(2, 0, voice=3)
    user.command("Write notes")
    user.type("C C F E A F G C Esc")
    before = user.score(2)
    bass = [note for note in before.voices[3] if note.onset < before.melody[7].end]
    assert "".join(note.pitch.step for note in bass) == "CCFEAFGC"
    user.click(2, 3)
    user.command("Select the phrase")
    user.command("Regenerate the selection")
    after, end = user.score(2), before.melody[7].end
    assert after.voices[3] == before.voices[3]
    assert [[n for n in notes if n.onset >= end] for notes in after.voices] == [
        [n for n in notes if n.onset >= end] for notes in before.voices
    ]
    assert after.voices != before.voices
    user.command("Undo")
    assert user.score(2) == before


def test_mark_an_exercise(user, new_user, tmp_path):
    (folder := tmp_path / "class").mkdir()
    whole = chords(FIFTHS)
    write_score(whole, folder / "Ann.musicxml")
    write_score(
        replace(whole, voices=(whole.melody, *(notes[:2] for notes in whole.voices[1:]))), folder / "Bo.musicxml"
    )
    handed_in = {path: path.read_bytes() for path in folder.iterdir()}

    def open_class(person):
        person.command("Mark exercises")
        person.press(person.window.marking.open_folder)
        person.name_file(folder)
        return person.window.marking, person.window.marking.script

    marking, script = open_class(user)
    assert "Bar 1, beat 2. Consecutive fifths. The tenor and bass" in script.findings.item(0).text()
    user.click_item(script.findings, 0)
    assert {48, 55, 50, 57} <= set(user.window.player.performance.pitches.tolist())
    user.press(script.mend)
    assert not check(script.stand.sheet.rows[1].score)
    user.bot.keyClicks(script.comment, "Move against the bass")
    user.click_item(marking.students, 1)
    assert "50% of it has four voices" in script.heading.text()
    user.press(script.dismiss)
    assert marking.commonest.topLevelItem(0).text(1) == "1"
    user.press(marking.save)
    user.name_file(tmp_path)
    page = pypdfium2.PdfDocument(tmp_path / "Marked/Ann - marked.pdf")[0].get_textpage().get_text_range()
    assert "Move against the bass" in page
    assert "Bo,0.5,0,1," in (tmp_path / "Marked/class.csv").read_text("utf-8-sig")
    assert {path: path.read_bytes() for path in folder.iterdir()} == handed_in
    marking, script = open_class(later := new_user())
    assert (script.comment.text(), marking.scripts[1].upheld) == ("Move against the bass", [])
    later.choose(marking.key, "A minor")
    assert script.stand.sheet.rows[0].score.key.mode == "minor"


def test_print_a_worksheet_and_key(user, tmp_path):
    user.harmonise("Dundee")
    user.command("Make a worksheet")
    dialog = user.window.worksheets
    user.choose(dialog.paper, "Letter paper")
    user.choose(dialog.kind, "Find the errors")
    dialog.count.setValue(3)
    user.settle()
    assert dialog.preview.page.isValid()
    for name, kind in (("week.pdf", "PDF (*.pdf)"), ("week.musicxml", "MusicXML (*.musicxml)")):
        user.press(dialog.save)
        user.name_file(tmp_path / name, kind)
    faults, key = check(read_score(tmp_path / "week.musicxml")), pypdfium2.PdfDocument(tmp_path / "week-key.pdf")
    assert (len(faults), round(key[0].get_width())) == (3, 612)
    text = "".join(page.get_textpage().get_text_range() for page in key)
    assert all(f"Bar {fault.bar}, beat {fault.beat:g}. {fault.rule.title}" in text for fault in faults)


def test_answer_why_that_chord(user):
    user.harmonise("Old Hundredth")
    last = len(user.score(0).melody) - 1
    user.click(2, last)
    chosen = user.window.inspector.subject.explanation.chosen
    assert list(chosen.pitches) == [
        sounding(notes, user.studio.selection.start).pitch for notes in user.score(2).voices
    ]
    assert "the corpus" in user.window.inspector.sentences.text()
    user.click(2, last - 2)
    user.key(Qt.Key.Key_End, Qt.KeyboardModifier.ShiftModifier)
    user.command("Ask the corpus")
    lookup = user.window.lookup
    assert lookup.about.text().startswith("3–2–1 at a phrase end, in a major key")
    counts = [int(lookup.table.topLevelItem(row).text(1)) for row in range(lookup.table.topLevelItemCount())]
    assert counts == sorted(counts, reverse=True)
    assert lookup.table.topLevelItem(0).text(0).endswith(("V – I", "V7 – I"))
    user.click_item(lookup.passages, 1)
    played = user.window.player.performance
    tonic = user.score(0).key.pitch_class
    assert [(midi - tonic) % 12 for midi in played.pitches[played.voices == 0][-3:]] == [4, 2, 0]


def test_vary_thresholds_save_and_reopen(user, new_user, tmp_path):
    user.harmonise("Southwell")
    first = [user.score(row) for row in range(3)]
    user.window.main_bar.findChild(QSlider).setValue(100)
    user.settle()
    second = [user.score(row) for row in range(3)]
    assert (second != first, user.studio.document.settings.seed) == (True, 1)
    user.file_dialog("Save the project", tmp_path / "week.mvs")
    later = new_user()
    later.file_dialog("Open", tmp_path / "week.mvs")
    later.command("Takes panel")
    assert [later.score(row) for row in range(3)] == second
    assert [kept.take.score for kept in later.studio.document.takes] == first + second
    bits, faults, variety = (later.window.takes.table.topLevelItem(0).text(column) for column in (2, 3, 4))
    assert (float(bits) > 0, int(faults), int(variety) > 4) == (True, len(check(second[2])), True)
