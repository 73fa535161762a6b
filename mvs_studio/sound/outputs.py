"""Where sound goes. An output plays a performance from some second on, and knows how far it has got."""

import threading
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any, Protocol

import mido
import miniaudio
import numpy as np

from mvs_engine.errors import InputError
from mvs_engine.sound.performance import Performance
from mvs_engine.sound.synthesis import RATE, render

# The device asks for a period at a time and keeps some in hand, enough to ride out a busy interpreter.
PERIOD, PERIODS = 0.06, 3
PROGRAMS = {"organ": 19, "piano": 0}


class Output(Protocol):
    def play(self, performance: Performance, second: float, loop: bool) -> None: ...

    def position(self) -> float:
        """Seconds into the performance. It runs on past the end, even in a loop."""

    def stop(self) -> None: ...


class Speakers:
    def __init__(self, backends: Sequence[Any] | None = None) -> None:
        # Left to itself, miniaudio may settle on its silent backend without a word.
        self._backends = backends or [backend for backend in miniaudio.Backend if backend.name != "NULL"]
        self._device: Any = None
        self._playing: tuple[Performance, list[int], bool] | None = None
        self._served = (0.0, 0.0)
        self.frames, self.peak, self.longest_wait = 0, 0, 0.0
        """What the device has been given, and the longest that it has gone between requests."""

    def play(self, performance: Performance, second: float, loop: bool) -> None:
        # What the device already holds is still to be heard, so a switch carries on from after that.
        ahead = (PERIODS - 1) * PERIOD if self._device and abs(second - self.position()) < PERIOD else 0
        self._playing = performance, [round((second + ahead) * RATE)], loop
        self._served = second, time.monotonic()
        if not self._device:
            try:
                device = miniaudio.PlaybackDevice(
                    sample_rate=RATE,
                    buffersize_msec=round(1000 * PERIOD),
                    backends=self._backends,
                    callback_periods=PERIODS,
                )
                next(stream := self._stream())
                device.start(stream)
            except miniaudio.MiniaudioError as error:
                raise InputError("There is no sound card to play through. Everything else still works.") from error
            self._device = device

    def _stream(self) -> Generator[bytes, int, None]:
        count, last = (yield b""), time.monotonic()
        while self._playing:
            performance, frame, loop = self._playing
            length, now = round(performance.length * RATE), time.monotonic()
            first = frame[0] % length if loop else frame[0]
            samples = render(performance, first, count)
            if loop and first + count > length:
                samples[length - first :] = render(performance, 0, first + count - length)
            self._served = max(frame[0] / RATE - (PERIODS - 1) * PERIOD, self._served[0]), now
            frame[0] += count
            self.frames, self.peak = self.frames + count, max(self.peak, int(np.abs(samples).max()))
            self.longest_wait, last = max(self.longest_wait, time.monotonic() - last), time.monotonic()
            count = yield samples.tobytes()

    def position(self) -> float:
        second, when = self._served
        if self._device and time.monotonic() - when > 2:
            raise InputError("The sound device has stopped answering.")
        return second + min(time.monotonic() - when, PERIOD)

    def stop(self) -> None:
        if self._device:
            self._device.close()
        self._device = None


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
