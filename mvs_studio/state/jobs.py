"""Background work. A job that is cancelled or replaced is never heard from again."""

import os
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from mvs_engine.errors import Cancelled
from mvs_studio.trouble import describe

T = TypeVar("T")
# Each lane has threads of its own, so that a click is never queued behind a harmonisation.
LANES = {
    "music": max(os.cpu_count() or 2, 2),
    "research": 1,
    "selection": 1,
    "styles": 1,
    "explain": 1,
    "engrave": 1,
    "files": 1,
}
REPORT_SECONDS = 0.05


class Job:
    """The working thread's view of itself."""

    def __init__(self, jobs: "Jobs", key: Hashable) -> None:
        self.key, self.cancelled, self.activity, self.share = key, False, "", 0.0
        self._jobs, self._reported = jobs, 0.0

    def progress(self, activity: str, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        fresh, self.activity, self.share = activity != self.activity, activity, share
        if fresh or time.monotonic() > self._reported + REPORT_SECONDS:
            self._reported = time.monotonic()
            self.post(self._jobs.changed.emit)

    def post(self, call: Callable[[], object]) -> None:
        """Have the window's thread make a call, unless the job has been cancelled by then."""
        if not self.cancelled:
            self._jobs.posted.emit(self, call)


class Jobs(QObject):
    changed = Signal()
    failed = Signal(str)
    posted = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[Hashable, Job] = {}
        self._pools = {lane: ThreadPoolExecutor(size, f"mvs-{lane}") for lane, size in LANES.items()}
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        key: Hashable,
        lane: str,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Replace any job with the same key. `done` and `failed` are called in the window's thread."""
        self.cancel(key)
        if not self._pools:
            return
        self.running[key] = job = Job(self, key)

        def finish(call: Callable[[], object]) -> None:
            del self.running[key]
            call()
            self.changed.emit()

        def run() -> None:
            try:
                job.progress("", 0)
                result = work(job)
            except Cancelled:
                pass
            except Exception as error:
                message = describe(error)
                job.post(lambda: finish(lambda: (failed or self.failed.emit)(message)))
            else:
                job.post(lambda: finish(lambda: done(result)))

        self._pools[lane].submit(run)

    def cancel(self, key: Hashable) -> None:
        if job := self.running.pop(key, None):
            job.cancelled = True
            self.changed.emit()

    def close(self) -> None:
        """Files being written are finished; everything else is dropped."""
        for key in [key for key in self.running if not isinstance(key, Path)]:
            self.cancel(key)
        while self._pools:
            self._pools.popitem()[1].shutdown(wait=False)

    def _deliver(self, job: Job, call: Callable[[], object]) -> None:
        if not job.cancelled:
            call()
