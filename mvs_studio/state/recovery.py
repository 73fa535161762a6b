"""A copy of unsaved work, which outlives a crash."""

import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from mvs_engine.storage import data_folder, write_file
from mvs_studio.state.document import Document, Origin
from mvs_studio.state.project import SUFFIX, encode, read_project
from mvs_studio.state.studio import Studio

DELAY_MS = 2000


class Recovery(QObject):
    """Each window holds a lock on its own copy, so a copy with no lock is one whose window died."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.studio, self._folder, self._warned = studio, data_folder() / "recovery", False
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._path = self._folder / f"{secrets.token_hex(8)}{SUFFIX}"
        self._lock = _lock_on(self._path)
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._keep)
        studio.changed.connect(self._soon)

    def recover(self) -> None:
        """Open the newest copy that was left behind. Any others wait for the next start."""
        with suppress(OSError):
            for path in sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime):
                if lock := _lock_on(path):
                    self._open(path, lock)
                    return

    def _open(self, path: Path, lock: QLockFile) -> None:
        def read(_: object) -> Document:
            return read_project(path)

        def done(document: Document) -> None:
            # It is left alone if the user has been quicker, and has work of their own by now.
            if not self.studio.document.unsaved:
                self._path, self._lock = path, lock
                self.studio.edit("Recover", lambda _: replace(document, origin=Origin()))
                self.studio.said.emit("This is the work that was unsaved when MVS Studio last stopped.", False)

        def failed(cause: str) -> None:
            with suppress(OSError):
                path.rename(path.with_suffix(".damaged"))
            self.studio.complain(f"Unsaved work could not be recovered. {cause}")

        self.studio.jobs.start("recover", "files", read, done, failed)

    def _soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep(self) -> None:
        document, path = self.studio.document, self._path
        if not document.unsaved:
            self.forget()
            return
        self.studio.jobs.start(path, "files", lambda _: write_file(path, encode(document)), lambda _: None, self._warn)

    def _warn(self, cause: str) -> None:
        if not self._warned:
            self._warned = True
            self.studio.complain(f"Your work cannot be saved automatically, so save it yourself. {cause}")

    def forget(self, closing: bool = False) -> None:
        self._timer.stop()
        path, lock = self._path, self._lock

        def remove(_: object) -> None:
            with suppress(OSError):
                path.unlink()
            if closing and lock:
                lock.unlock()

        self.studio.jobs.start(path, "files", remove, lambda _: None)


def _lock_on(path: Path) -> QLockFile | None:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Only the death of its process frees it, not its age.
    return lock if lock.tryLock(0) else None
