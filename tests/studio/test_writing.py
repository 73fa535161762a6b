import random

import mido
import pytest
from PySide6.QtCore import Qt

from making import notes_of
from mvs_engine.api import typed_score
from mvs_engine.engraving.rendering import SPACE
from mvs_engine.formats.soundness import check_score
from mvs_engine.music import CROTCHET
from mvs_engine.music.editing import cleared, phrase_at
from mvs_engine.music.score import sounding
from mvs_studio.state.project import encode, read_project
from mvs_studio.writing import midi_keyboard


def written(user, voice=0, row=-1):
    notes = user.score(row).voices[voice]
    return " ".join(f"{note.pitch}:{note.duration / CROTCHET:g}".removesuffix(":1") for note in notes)


@pytest.mark.parametrize(
    ("keys", "notes"),
    [
        ("G C F B", "G4 C5 F5 B5"),
        ("6 G 5 . A 4 B 7 C", "G4:2 A4:1.5 B4:0.5 C5:4"),
        ("G Up J F Up F", "A♭4 F♯4 F♯4"),
        ("E Up B Down C Ctrl+Up", "F4 B♭4 C6"),
        ("6 G A T 5 T", "G4:2 A4:5"),
        ("G A B Backspace Backspace F", "G4 F4"),
        ("G A B Home Right Del", "G4 B4"),
        ("6 G A Home 5 C", "C5 A4:2"),
    ],
)
def test_musescores_keys(user, keys, notes):
    user.command("New tune")
    user.type(keys)
    assert written(user) == notes


def test_the_key_metre_and_pickup_are_set_first_and_bars_come_as_they_are_needed(user):
    user.command("New tune")
    bar = user.window.tune_bar
    for box, text in ((bar.tonic, "D"), (bar.metre, "3/4"), (bar.pickup, "pickup of 1 beat")):
        user.choose(box, text)
    user.type("F 0 7 A A A A")
    score = user.score(0)
    assert written(user).startswith("F♯4 A4:4")
    assert [score.place(note.onset) for note in score.melody[:3]] == [(0, 3), (1, 2), (2, 3)]
    assert score.bars[-1].number == 6


def test_undo_takes_the_cursor_back_too(user):
    user.command("New tune")
    user.type("G A")
    user.command("Undo")
    user.type("B")
    assert [(note.onset, str(note.pitch)) for note in user.score(0).melody] == [(0, "G4"), (CROTCHET, "B4")]


def test_the_mouse_puts_a_note_on_the_line_that_is_clicked(user):
    user.pick("Dundee")
    user.command("Write notes")
    user.press(user.window.writing_bar.buttons["Bass"])
    view, time = user.window.view, user.score(0).melody[2].onset
    point = view.on_screen(view.sheet.x_of(time), view.sheet.staff_top(0, 3) + 1.5 * SPACE).toPoint()
    user.bot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
    user.settle()
    assert [(note.onset, str(note.pitch)) for note in user.score(0).voices[3]] == [(time, "E♭3")]


def test_a_midi_keyboard_enters_notes_and_chords_and_is_let_go(user, monkeypatch):
    ports, clock = [], [100.0]

    class Keyboard(mido.ports.BaseInput):
        def _open(self, callback):
            self.strike = callback
            ports.append(self)

    def play(*notes):
        clock[0] += 1
        for velocity in (70, 0):
            for note in notes:
                ports[0].strike(mido.Message("note_on", note=note, velocity=velocity))
        user.bot.wait(1)
        user.settle()

    monkeypatch.setattr(mido, "get_input_names", lambda: ["Midi Through:0", "Practice room"])
    monkeypatch.setattr(mido, "open_input", Keyboard)
    monkeypatch.setattr(midi_keyboard, "monotonic", lambda: clock[0])
    user.command("New tune")
    play(66)
    play(43, 71, 55, 62)
    assert [written(user, voice) for voice in range(4)] == ["F♯4 B4", "D4", "G3", "G2"]
    user.command("Undo")
    assert [written(user, voice) for voice in range(4)] == ["F♯4", "", "", ""]
    user.type("Esc")
    assert [(port.name, port.closed) for port in ports] == [("Practice room", True)]


def test_faults_labels_and_surprise_follow_a_students_notes_and_a_hint_writes_nothing(user):
    user.command("New tune")
    user.type("C A B C Alt+Down Home E F Alt+Down Home G A Alt+Down Home C D")
    outcome = user.studio.document.own.outcome
    assert [finding.rule.name for finding in outcome.findings(user.studio.document.settings.book)] == [
        "consecutive-fifths"
    ]
    assert [text for _, text in user.window.view.sheet.rows[0].below] == ["C: I", "ii"]
    assert len(outcome.profile.ticks) == 2
    before = user.score(0)
    user.type("H")
    assert "bar 1, beat 3, try V" in user.message
    user.type("H")
    assert "in the bass" in user.message
    assert user.score(0) is before
    user.press(user.window.main_bar.harmonise)
    assert user.score(3) is before


def test_a_note_changed_in_a_version_is_locked_and_the_edited_row_is_kept(user, tmp_path):
    user.harmonise("Dundee")
    others, old = [user.score(0), user.score(2)], user.score(1)
    user.click(1, 3, voice=3)
    user.command("Write notes")
    user.type("Up Up")
    (note,) = user.studio.document.locks[3]
    assert note in user.score(1).voices[3]
    assert user.score(1).voices[:3] == old.voices[:3]
    assert [user.score(0), user.score(2)] == others
    edited = user.score(1)
    user.command("Another")
    assert note in user.score(1).voices[3]
    user.file_dialog("Save the project", tmp_path / "edited.mvs")
    kept = [kept.take.score for kept in read_project(tmp_path / "edited.mvs").takes if kept.name == "Version 2, edited"]
    assert kept == [edited]


def test_a_new_melody_note_is_harmonised_again_in_every_row(user):
    user.harmonise("Southwell")
    user.click(0, 1)
    user.command("Write notes")
    user.type("Up")
    assert {str(user.score(row).melody[1].pitch) for row in range(3)} == {"G♯4"}
    assert all(all(user.score(row).voices) for row in range(3))


def test_a_new_melody_note_leaves_the_other_phrases_alone_and_they_can_still_be_explained(user, tmp_path):
    user.harmonise()
    before = [user.score(row) for row in range(3)]
    start, end = phrase_at(before[0], before[0].melody[10].onset)
    user.click(0, 10)
    user.type("N Down Esc")
    for row, old in enumerate(before):
        assert user.score(row).melody[10].pitch < old.melody[10].pitch
        assert [cleared(v, start, end) for v in user.score(row).voices] == [cleared(v, start, end) for v in old.voices]
        assert all(sounding(voice, end - 1) for voice in user.score(row).voices)
    user.click(0, 2)
    assert not any("lock" in other.verdict for other in user.window.inspector.subject.explanation.alternatives)
    (path := tmp_path / "a.mvs").write_bytes(encode(user.studio.document))
    assert all(any(take.fixed) and not any(take.locked) for take in read_project(path).versions)
    user.command("Harmonise")
    assert not any(user.studio.take.fixed)


def test_a_tune_that_fits_only_in_another_key_is_moved_for_every_row_and_its_locks_hold(user):
    user.studio.open_tune(typed_score("F3 A3 C4 F4 A4 C5:2^ G5 F5 C5 A4 G4 F4:3^", key="F major"))
    user.command("Harmonise")
    assert "transposed to G major" in user.message
    assert {str(take.tune.key) for take in user.studio.document.rows} == {"G major"}
    before = user.score(0)
    user.click(0, 8)
    user.command("Regenerate the selection")
    assert [voice[:2] for voice in user.score(0).voices] == [voice[:2] for voice in before.voices]
    user.click(0, 0)
    user.type("N Down Down")
    assert "Harmonise will transpose it" in user.message
    user.type("Up Up")
    assert user.score(1).melody == before.melody
    assert all(take.outcome for take in user.studio.document.rows)


def test_a_bar_goes_in_and_out_with_the_locks_and_phrase_ends_after_it(user):
    user.harmonise("Southwell")
    user.click(0, 10, voice=3)
    user.command("Lock or unlock")
    tune, (lock,) = user.studio.document.tune, user.studio.document.locks[3]
    user.click(0, 2)
    user.command("Insert a bar")
    assert user.studio.document.locks[3] == (lock._replace(onset=lock.onset + 4 * CROTCHET),)
    assert user.studio.document.tune.phrase_ends == tune.phrase_ends
    user.command("Write notes")
    user.type("Right Right")
    user.command("Remove the bar")
    assert (user.studio.document.tune, user.studio.document.locks[3]) == (tune, (lock,))


@pytest.mark.parametrize("seed", range(3))
def test_any_writing_leaves_a_project_that_opens_and_can_all_be_undone(user, tmp_path, seed):
    chance = random.Random(seed)
    user.pick("Rockingham") if seed else user.command("New tune")
    start, steps = user.studio.document, user.studio.history.index()
    if seed:
        user.command("Write notes")
    keys = [
        *"ABCDEFG34567.0TJ",
        "Up",
        "Down",
        "Ctrl+Up",
        "Del",
        "Backspace",
        "Left",
        "Right",
        "End",
        "Home",
        "Alt+Down",
    ]
    for _ in range(70):
        if chance.random() < 0.15:
            user.command(chance.choice(["Add a bar at the end", "Insert a bar", "Remove the bar", "Up a tone"]))
        else:
            user.type(chance.choice(keys))
        check_score(user.studio.document.tune)
        assert "unexpected" not in user.message
    (tmp_path / "work.mvs").write_bytes(encode(user.studio.document))
    assert notes_of(read_project(tmp_path / "work.mvs").tune) == notes_of(user.score(0))
    user.studio.history.setIndex(steps)
    assert user.studio.document is start


def test_controls_that_cannot_act_are_off_or_say_why(user):
    user.command("New tune")
    buttons = [user.window.writing_bar.buttons[text] for text in ("Tie", "♯", "♭", "Pause")]
    user.type("G")
    assert all(button.isEnabled() for button in buttons)
    user.type("0")
    assert not any(button.isEnabled() for button in buttons)
    user.command("Project")
    user.type("B", user.window.projector)
    assert "harmonise first" in user.window.projector.state.text()
