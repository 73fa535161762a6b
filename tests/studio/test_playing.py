import mido
import miniaudio
from PySide6.QtCore import Qt

from mvs_engine.music.editing import phrase_at
from mvs_studio.sound.outputs import Speakers


def test_switching_version_keeps_the_place(user):
    user.harmonise()
    player = user.window.player
    user.click(0, 8)
    user.command("Play")
    user.bot.waitUntil(lambda: player.place() > user.score(0).melody[9].onset)
    user.key(Qt.Key.Key_Down)
    assert player.score is user.score(1)
    assert user.score(0).melody[9].onset <= player.place() < user.score(0).melody[13].onset


def test_a_phrase_loops_with_the_voices_and_tempo_chosen(user):
    user.harmonise("Southwell")
    player, bar, places = user.window.player, user.window.main_bar, []
    user.click(0, 7)
    user.press(bar.voices["A"])
    user.press(bar.voices["T"])
    bar.tempo.setValue(200)
    user.command("Loop")
    player.moved.connect(places.append)
    user.command("Play")
    user.bot.waitUntil(lambda: len(places) > 1 and places[-1] < places[-2], timeout=10_000)
    start, end = phrase_at(user.score(0), user.score(0).melody[7].onset)
    assert start <= min(places) < max(places) <= end
    assert (set(player.performance.voices), round(player.performance.length, 6)) == ({0, 3}, 2.7)


def test_without_a_sound_card_or_midi_it_says_so_and_carries_on(user, monkeypatch):
    def missing():
        raise OSError("no sequencer")

    monkeypatch.setattr(mido, "get_output_names", missing)
    user.window.player.set_output(Speakers([miniaudio.Backend.AAUDIO]))
    user.harmonise()
    user.command("Play")
    assert "no sound card" in user.message
    user.window.menus.outputs.aboutToShow.emit()
    assert [action.text() for action in user.window.menus.outputs.actions()] == [
        "Speakers",
        "This computer has no MIDI ports",
    ]
    user.command("Another")
    assert user.studio.document.rows[0].outcome


def test_a_midi_port_gets_the_notes_and_is_silenced(user, monkeypatch):
    sent = []

    class Port(mido.ports.BaseOutput):
        def _send(self, message):
            sent.append(message)

    monkeypatch.setattr(mido, "get_output_names", lambda: ["Organ loft"])
    monkeypatch.setattr(mido, "open_output", Port)
    user.harmonise()
    user.window.menus.outputs.aboutToShow.emit()
    user.command("Organ loft")
    user.command("Play")
    user.bot.waitUntil(lambda: sum(message.type == "note_on" for message in sent) > 4)
    user.command("Play")
    opening = [(message.channel, message.note) for message in sent if message.type == "note_on"][:4]
    assert opening == [(voice, notes[0].pitch.midi) for voice, notes in enumerate(user.score(0).voices)]
    assert any(message.type == "control_change" and message.control == 123 for message in sent)
