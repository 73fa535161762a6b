"""What stays in view around the music: a heading for each row, and a ruler of bars and phrases."""

from collections import Counter

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mvs_engine.theory.numerals import cadence_name
from mvs_engine.words import counted
from mvs_studio import theme
from mvs_studio.panels.widgets import bold
from mvs_studio.score.area import EngravedArea
from mvs_studio.score.sheet import Sheet
from mvs_studio.state.document import Document, Take

PHRASE_LINE = 22
"""Pixels from the top to the row of phrase marks."""


def summary(take: Take, document: Document, dialect: str) -> list[str]:
    if not take.outcome:
        return [("Cancelled" if take.failure == "Cancelled" else "Failed") if take.failure else "Working…"]
    lines, profile = [], take.outcome.profile
    if profile:
        unit = "note" if take.model.melodic else "chord"
        lines += [f"{profile.bits:.1f} bits a {unit}", *[f"by {take.model.title}"] * (not take.settings)]
    if any(take.outcome.score.voices[1:]):
        lines.append(counted(len(take.outcome.findings(document.settings.book)), "fault"))
    cadences = Counter(cadence_name(label, dialect) for label in take.outcome.labels if label.cadence)
    return [*lines, ", ".join(f"{count}\xa0{name}" for name, count in cadences.most_common())]


def paint_headings(
    painter: QPainter, area: EngravedArea, sheet: Sheet, document: Document, dialect: str, current: int
) -> None:
    palette = area.palette()
    painter.fillRect(QRectF(0, 0, area.gutter, area.viewport().height()), palette.window())
    for row, (shown, band) in enumerate(zip(sheet.shown, sheet.bands, strict=True)):
        top, bottom = (area.on_screen(0, y).y() for y in band)
        box, colour = QRectF(9, top + 8, area.gutter - 12, bottom - top - 8), theme.row_colour(row, area)
        if row == current:
            painter.fillRect(QRectF(0, top, area.gutter, bottom - top), theme.faded(colour, 0.12))
            painter.fillRect(QRectF(0, top, 4, bottom - top), colour)
        title = document.name_of(shown.take) if any(shown.score.voices[1:]) or shown.take.settings else "The tune"
        painter.setFont(bold(area))
        painter.setPen(colour)
        used = painter.drawText(box, Qt.TextFlag.TextWordWrap, f"{theme.SYMBOLS[row % len(theme.SYMBOLS)][1]} {title}")
        painter.setFont(area.font())
        painter.setPen(palette.text().color())
        text = "\n".join(summary(shown.take, document, dialect))
        painter.drawText(box.adjusted(0, used.height() + 3, 0, 0), Qt.TextFlag.TextWordWrap, text)


def paint_ruler(painter: QPainter, area: EngravedArea, sheet: Sheet, start: int, end: int) -> None:
    """Bar numbers, and a mark for each melody note: a large one where it ends a phrase."""
    score, ink = sheet.shown[0].score, area.palette().text().color()
    painter.fillRect(QRectF(0, 0, area.viewport().width(), area.ruler), area.palette().base())
    painter.setPen(theme.faded(ink, 0.6))
    for bar, x in zip(score.bars, [0, *sheet.engraving.barlines], strict=False):
        if not bar.lead and bar.end >= start and bar.start <= end:
            painter.drawText(QPointF(area.on_screen(x, 0).x() + 1, 13), str(bar.number))
    ends = {index for index in score.phrase_ends if score.melody[index].end in score.pauses}
    for index, note in enumerate(score.melody):
        if start <= note.onset <= end:
            centre = QPointF(area.on_screen(sheet.x_of(note.onset), 0).x(), PHRASE_LINE)
            painter.setPen(QPen(theme.faded(ink, 0.35), 1))
            painter.setBrush(theme.SELECTION if index in ends else Qt.BrushStyle.NoBrush)
            painter.drawEllipse(centre, *[4.5 if index in ends else 2.5] * 2)
    painter.fillRect(QRectF(0, 0, area.gutter, area.ruler), area.palette().window())
    painter.setPen(theme.faded(ink, 0.7))
    painter.drawText(QPointF(9, PHRASE_LINE + 4), "Phrase ends")
