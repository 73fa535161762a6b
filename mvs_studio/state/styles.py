"""The styles on offer: Bach, the Hymnal once it has been fetched, and the user's folders."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from mvs_engine.corpus import Corpus, hymnal, load_corpus
from mvs_studio.state.jobs import Job, Jobs
from mvs_studio.state.preferences import recalled, remember


class Styles(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs, self.folders = jobs, recalled("styles")
        self.read: dict[str, Corpus] = {}

    @property
    def sources(self) -> list[str]:
        return ["bach", *["hymnal"] * hymnal.folder().is_dir(), *self.folders]

    def load(
        self, source: str, done: Callable[[], object] = lambda: None, failed: Callable[[str], object] | None = None
    ) -> None:
        """Read a style, or see that its files are unchanged. A folder that can be used joins the list."""
        self._start(source, lambda job: load_corpus(source, job.progress), done, failed)

    def add(self, folder: Path, done: Callable[[str], object]) -> None:
        source = str(folder.resolve())
        self.load(source, lambda: done(source))

    def fetch_hymnal(self, done: Callable[[], object]) -> None:
        def work(job: Job) -> Corpus:
            hymnal.download(job.progress)
            return load_corpus("hymnal", job.progress)

        self._start("hymnal", work, done, None)

    def forget(self, source: str) -> None:
        """The folder itself is left alone."""
        self.folders.remove(source)
        self.read.pop(source, None)
        remember("styles", self.folders)
        self.changed.emit()

    def _start(
        self,
        source: str,
        work: Callable[[Job], Corpus],
        done: Callable[[], object],
        failed: Callable[[str], object] | None,
    ) -> None:
        def finish(corpus: Corpus) -> None:
            if source not in self.sources:
                self.folders.append(source)
                remember("styles", self.folders)
            if self.read.get(source) is not corpus:
                self.read[source] = corpus
                self.changed.emit()
            done()

        self._jobs.start(("style", source), "styles", work, finish, failed)
