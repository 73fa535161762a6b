"""Entering notes from a MIDI keyboard."""

from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from mvs_studio.writing.writer import Writer

CHORD_SECONDS = 0.06
"""Keys struck this soon after a first belong to its chord."""


def midi_keyboards() -> list[str]:
    """None where the system has no MIDI. ALSA's loop-back port is not a keyboard."""
    import mido

    try:
        return [name for name in mido.get_input_names() if "Midi Through" not in name]
    except (ImportError, OSError):
        return []


class MidiKeyboard(QObject):
    """The port is open only during note entry, so other programs can have it at other times."""

    _struck = Signal(int, float)

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self.writer, self.name = writer, ""
        self._port: Any = None
        self._listening, self._chord, self._began, self._time = False, list[int](), 0.0, 0
        self._struck.connect(self._enter, Qt.ConnectionType.QueuedConnection)
        writer.changed.connect(self._follow)

    def choose(self, name: str) -> None:
        self.close()
        self.name = name
        self._follow()

    def _follow(self) -> None:
        if not self.writer.active:
            self.close()
        elif not self._listening:
            self._listening, names = True, midi_keyboards()
            if names:
                self._open(self.name if self.name in names else names[0])

    def _open(self, name: str) -> None:
        import mido

        try:
            self._port, self.name = mido.open_input(name, callback=self._hear), name
        except (ImportError, OSError) as error:
            self.writer.studio.complain(f"The MIDI keyboard “{name}” cannot be opened: {error}")

    def close(self) -> None:
        if self._port:
            self._port.close()
        self._port, self._listening = None, False

    def _hear(self, message: Any) -> None:
        """In the port's own thread. Many keyboards send a release as a note of no velocity."""
        if message.type == "note_on" and message.velocity:
            self._struck.emit(message.note, monotonic())

    def _enter(self, midi: int, when: float) -> None:
        if not self.writer.active:
            return
        if when - self._began > CHORD_SECONDS:
            self._chord, self._began, self._time = [], when, self.writer.time
        self._chord = sorted([*self._chord, midi], reverse=True)
        key = self.writer.score.key_at(self._time)
        self.writer.enter([key.pitch(midi) for midi in self._chord], self._time, (self, self._began))
