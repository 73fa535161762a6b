"""Asking for a hint at the cursor, or at the selected chord."""

from mvs_engine.corpus import load_corpus
from mvs_engine.music.score import sounding
from mvs_engine.teaching.hints import Hint, hint
from mvs_studio.score.view import ScoreView
from mvs_studio.state.jobs import Job
from mvs_studio.writing.writer import Writer


class Hinter:
    """It never writes anything itself."""

    def __init__(self, view: ScoreView, writer: Writer) -> None:
        self._view, self._writer, self.studio = view, writer, view.studio
        self._last: tuple[object, Hint] | None = None

    def ask(self) -> None:
        writer, selection, document = self._writer, self.studio.selection, self.studio.document
        if writer.active:
            take, time = writer.take, writer.time if sounding(writer.score.melody, writer.time) else writer.marked
        elif selection:
            take, time = document.rows[selection.row], selection.start
        else:
            self.studio.said.emit("Click the chord that you would like a hint for.", False)
            return
        score, dialect = take.score, self._view.display.dialect
        question = (score, time, dialect, document.settings.book, document.corpus)
        model = self.studio.shelf.built_in["v3"]
        if self._last and self._last[0] == question and (last := self._last[1]).answer:
            self.studio.said.emit(f"{last.nudge} {last.answer}", False)
            beat = score.bar_at(time).beat
            writer.player.audition(last.score, (max(time - beat, score.bars[0].start), time + 2 * beat))
            return

        def think(job: Job) -> Hint:
            corpus = load_corpus(document.corpus, job.progress)
            return hint(score, time, model, corpus, document.settings.book, dialect, job.progress)

        def tell(found: Hint) -> None:
            if self.studio.document is document:
                self._last = question, found
                self.studio.said.emit(found.nudge + " Ask again for the notes." * bool(found.answer), False)

        self.studio.jobs.start(self, "music", think, tell)
