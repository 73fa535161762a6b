"""Where sound goes. An output plays a performance from some second on, and knows how far it has got."""

import time
from collections.abc import Generator, Sequence
from typing import Any, Protocol

import miniaudio
import numpy as np

from mvs_engine.errors import InputError
from mvs_engine.sound.performance import Performance
from mvs_engine.sound.synthesis import RATE, render

# The device asks for a period at a time and keeps some in hand, enough to ride out a busy interpreter.
PERIOD, PERIODS = 0.06, 3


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
