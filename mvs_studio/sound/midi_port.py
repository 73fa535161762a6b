"""Playing through a MIDI port."""

import threading
import time
from contextlib import suppress
from typing import Any

import mido

from mvs_engine.errors import InputError
from mvs_engine.sound.performance import Performance

PROGRAMS = {"organ": 19, "piano": 0}


def midi_ports() -> list[str]:
    """None where the system has no MIDI."""
    try:
        return list(mido.get_output_names())
    except (ImportError, OSError):
        return []


class MidiPort:
    def __init__(self, name: str) -> None:
        self.name, self._zero, self._lost = name, 0.0, False
        self._sender: threading.Thread | None = None
        self._stopping = threading.Event()

    def play(self, performance: Performance, second: float, loop: bool) -> None:
        self.stop()
        try:
            port = mido.open_output(self.name)
        except (ImportError, OSError) as error:
            raise InputError(f"The MIDI port “{self.name}” cannot be opened: {error}") from error
        self._zero, self._lost, self._stopping = time.monotonic() - second, False, threading.Event()
        self._sender = threading.Thread(target=self._send, args=(port, performance, second, loop), daemon=True)
        self._sender.start()

    def _send(self, port: Any, performance: Performance, second: float, loop: bool) -> None:
        notes = zip(
            performance.starts,
            performance.stops,
            performance.pitches.tolist(),
            performance.voices.tolist(),
            strict=True,
        )
        events = sorted(
            (when, kind, voice, pitch, stop)
            for start, stop, pitch, voice in notes
            for when, kind in ((start, "note_on"), (stop, "note_off"))
        )
        zero = self._zero
        try:
            for channel in range(4):
                port.send(mido.Message("program_change", channel=channel, program=PROGRAMS[performance.instrument]))
            while not self._stopping.is_set():
                for when, kind, voice, pitch, stop in events:
                    if stop > second and not self._stopping.wait(zero + when - time.monotonic()):
                        port.send(mido.Message(kind, channel=voice, note=pitch, velocity=80))
                zero, second = zero + performance.length, 0
                self._stopping.wait(max(zero - time.monotonic(), 0) if loop else None)
        except OSError:
            self._lost = True
        with suppress(OSError), port:
            port.reset()

    def position(self) -> float:
        if self._lost:
            raise InputError(f"The MIDI port “{self.name}” has gone away.")
        return time.monotonic() - self._zero

    def stop(self) -> None:
        self._stopping.set()
        if self._sender:
            self._sender.join()
