"""Engraving in a process of its own, because Verovio would hold the GIL and stall the window and the sound."""

import gc
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import wait
from typing import TypeVar

from mvs_engine.engraving.engraver import Engraving, engrave
from mvs_engine.engraving.mei import Row
from mvs_engine.errors import Cancelled

T = TypeVar("T")


def _set_up() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel])
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(100_000)  # An engraving is tens of thousands of elements, none of them garbage.


class Engraver:
    def __init__(self) -> None:
        self._pool, self._closed = self._started(), False

    @staticmethod
    def _started() -> ProcessPoolExecutor:
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _set_up)
        pool.submit(int)
        return pool

    def __call__(self, rows: Sequence[Row], bare: bool = False) -> Engraving:
        return self.run(engrave, rows, bare)

    def run(self, work: Callable[..., T], *arguments: object) -> T:
        """Waits, so it is for a background thread."""
        if self._closed:
            return work(*arguments)  # An export that was still waiting its turn.
        try:
            return self._pool.submit(work, *arguments).result()
        except BrokenProcessPool:
            if self._closed:
                raise Cancelled from None
            self._pool = self._started()
            return self._pool.submit(work, *arguments).result()

    def close(self) -> None:
        self._closed = True
        self._pool.shutdown(wait=False)
