"""Exporting and printing."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QPageSize, QPainter, QPixmap
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from mvs_engine.corpus.loading import style_name
from mvs_engine.explanation.tables import profile_table
from mvs_engine.exporting import Edition, exported, svg_pages
from mvs_engine.music import Score
from mvs_engine.storage import write_file
from mvs_studio.dialogs import ask_for_file
from mvs_studio.score.engraving import Engraver
from mvs_studio.score.view import ScoreView
from mvs_studio.sound.player import Player

SCORE_TYPES = {
    "MusicXML, closed score (*.musicxml)": ("closed", "A4"),
    "MusicXML, four staves (*.musicxml)": ("open", "A4"),
    "Compressed MusicXML (*.mxl)": ("closed", "A4"),
    "MIDI (*.mid)": ("closed", "A4"),
    "PDF, A4 (*.pdf)": ("closed", "A4"),
    "PDF, Letter (*.pdf)": ("closed", "Letter"),
    "PDF, four staves, A4 (*.pdf)": ("open", "A4"),
    "PDF, four staves, Letter (*.pdf)": ("open", "Letter"),
    "Picture, SVG (*.svg)": ("closed", "A4"),
    "Picture, PNG (*.png)": ("closed", "A4"),
    "Sound, as it is played here (*.wav)": ("closed", "A4"),
}
ENGRAVED = (".pdf", ".svg", ".png")


class Exports:
    """A score goes out with the chord labels that are on show."""

    def __init__(self, view: ScoreView, player: Player, engraver: Engraver) -> None:
        self._view, self._player, self._engraver, self.studio = view, player, engraver, view.studio

    def _write(self, path: Path, contents: Callable[[], bytes]) -> None:
        said = f"Saved {path.name}."
        self.studio.jobs.start(
            path, "files", lambda _: write_file(path, contents()), lambda _: self.studio.said.emit(said, False)
        )

    def _finished(self) -> Score | None:
        take = self.studio.take
        if take and take.settings and not take.outcome:
            self.studio.complain(f"{take.title} is not finished, so it cannot be exported yet.")
            return None
        return take.score if take else None

    def score(self) -> None:
        if not (score := self._finished()) or not (take := self.studio.take):
            return

        def write(path: Path, kind: str) -> None:
            layout, paper = SCORE_TYPES[kind]
            request = score, path, Edition(layout, self._view.display.dialect, paper, self._player.manner)
            engraved = path.suffix.lower() in ENGRAVED
            self._write(path, lambda: self._engraver.run(exported, *request) if engraved else exported(*request))

        ask_for_file(self._view, f"Export {take.title}", list(SCORE_TYPES), write, f"{score.title} - {take.title}")

    def print(self) -> None:
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        if (score := self._finished()) and QPrintDialog(printer, self._view).exec():
            self.print_on(printer, score)

    def print_on(self, printer: QPrinter, score: Score) -> None:
        paper = "Letter" if printer.pageLayout().pageSize().id() == QPageSize.PageSizeId.Letter else "A4"
        edition = Edition(labels=self._view.display.dialect, paper=paper)

        def draw(pages: list[bytes]) -> None:
            printer.setFullPage(True)
            printer.setDocName(score.title)
            if not (painter := QPainter()).begin(printer):
                self.studio.complain("The printer cannot be used.")
                return
            for number, page in enumerate(pages[max(printer.fromPage() - 1, 0) : printer.toPage() or None]):
                if number:
                    printer.newPage()
                sheet, renderer = printer.paperRect(QPrinter.Unit.DevicePixel), QSvgRenderer(page)
                box = renderer.viewBoxF()
                scale = min(sheet.width() / box.width(), sheet.height() / box.height())
                renderer.render(painter, QRectF(0, 0, scale * box.width(), scale * box.height()))
            painter.end()

        self.studio.jobs.start(printer, "files", lambda _: self._engraver.run(svg_pages, score, edition), draw)

    def profiles(self) -> None:
        document, profiles = self.studio.document, []
        for take in document.rows:
            if take.outcome and take.outcome.profile:
                about = {
                    "title": take.tune.title,
                    "row": document.name_of(take),
                    "model": take.model.name,
                    "corpus": " + ".join(map(style_name, take.corpus)),
                    "method": take.settings.method if take.settings else "",
                    "seed": take.settings.seed if take.settings else "",
                }
                profiles.append((about, take.score, take.outcome.profile))
        if not profiles:
            self.studio.complain("There is no profile to export until the tune has been harmonised.")
            return
        name = f"{profiles[0][1].title} - profiles"
        ask_for_file(
            self._view,
            "Export profiles",
            ["CSV (*.csv)"],
            lambda path, _: self._write(path, lambda: profile_table(profiles)),
            name,
        )

    def picture(self, widget: QWidget) -> None:
        """What `widget` shows, at twice the screen's resolution."""
        picture, data = QPixmap(widget.size() * 2), QBuffer()
        picture.setDevicePixelRatio(2)
        picture.fill(widget.palette().window().color())
        with QPainter(picture) as painter:
            widget.render(painter, widget.rect().topLeft())
        picture.save(data, "PNG")
        image = bytes(data.data().data())
        ask_for_file(
            self._view,
            "Export a picture",
            ["PNG (*.png)"],
            lambda path, _: self._write(path, lambda: image),
            "Profiles",
        )
