"""A scrolling widget that draws an engraving."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from mvs_engine.engraving.engraver import Engraving, Tile
from mvs_engine.engraving.rendering import INK, SPACE

MARGIN = 2 * SPACE


Pictures = dict[tuple[Tile, float, bytes], QImage]
"""By tile, scale and ink."""


class EngravedArea(QAbstractScrollArea):
    """Each tile is drawn once, when it first comes into view, and kept only while it is there."""

    moved = Signal()
    """The music has been scrolled, zoomed or replaced."""

    gutter = 0
    ruler = 0
    """Pixels kept clear at the left and the top."""
    spaces = (4.0, 11.0)
    """The least and most pixels between staff lines, when the music is fitted to the height."""

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.engraving: Engraving | None = None
        self.zoom, self.scale = 1.0, 1.0
        self._pictures: Pictures = {}

    def drawing_ahead(self) -> Callable[[Engraving], Pictures]:
        """A function with which another thread can draw the tiles that will be in view."""
        room, ratio, ink = self._room(), self.devicePixelRatioF(), self._ink()
        left = self.horizontalScrollBar().value() / self.scale

        def draw(engraving: Engraving) -> Pictures:
            scale = self._scale_for(engraving.height + MARGIN, room[1])
            seen = (
                tile
                for tile in engraving.tiles
                if tile.right > left - self.gutter / scale and tile.left < left + room[0] / scale
            )
            return {(tile, scale * ratio, ink): _picture(tile, scale * ratio, ink) for tile in seen}

        return draw

    def _room(self) -> tuple[int, int]:
        size = self.maximumViewportSize()
        return size.width() - self.gutter, size.height() - self.ruler - self.horizontalScrollBar().sizeHint().height()

    def _scale_for(self, height: float, room: int) -> float:
        return self.zoom * min(max(room / height, self.spaces[0] / SPACE), self.spaces[1] / SPACE)

    def _ink(self) -> bytes:
        return self.palette().text().color().name().encode()

    def show_engraving(self, engraving: Engraving | None, pictures: Pictures | None = None) -> None:
        self.engraving, self._pictures = engraving, pictures or {}
        self.fit()

    def set_zoom(self, zoom: float) -> None:
        self.zoom = min(max(zoom, 0.4), 3)
        self.fit()

    def fit(self) -> None:
        across, down, room = self.horizontalScrollBar(), self.verticalScrollBar(), self._room()
        left = across.value() / self.scale
        width, height = (self.engraving.width + MARGIN, self.engraving.height + MARGIN) if self.engraving else (0, 1)
        self.scale = self._scale_for(height, room[1])
        for bar, length, seen in ((across, width, room[0]), (down, height, room[1])):
            bar.setRange(0, max(int(length * self.scale - seen), 0))
            bar.setPageStep(seen)
            bar.setSingleStep(30)
        across.setValue(round(left * self.scale))
        self.scrollContentsBy(0, 0)

    def origin(self) -> QPointF:
        left, top = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        return QPointF(round(self.gutter + MARGIN * self.scale - left), round(self.ruler + SPACE * self.scale - top))

    def on_screen(self, x: float, y: float) -> QPointF:
        return self.origin() + QPointF(x, y) * self.scale

    def in_music(self, point: QPointF) -> QPointF:
        return (point - self.origin()) / self.scale

    def reveal(self, x: float) -> None:
        """Scroll, if need be, so that a place is in view with room to read on."""
        seen, bar = self.on_screen(x, 0).x(), self.horizontalScrollBar()
        if not self.gutter + 10 < seen < self.viewport().width() - 40:
            bar.setValue(round(bar.value() + seen - self.gutter - 60))

    def paint_under(self, painter: QPainter) -> None:
        """In the engraving's coordinates."""

    def paint_over(self, painter: QPainter) -> None:
        """In pixels."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), self.palette().base())
            if not self.engraving:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.save()
            painter.translate(self.origin())
            painter.scale(self.scale, self.scale)
            self.paint_under(painter)
            painter.restore()
            self._paint_tiles(painter, self.engraving)
            self.paint_over(painter)

    def _paint_tiles(self, painter: QPainter, engraving: Engraving) -> None:
        left, right = (self.in_music(QPointF(x, 0)).x() for x in (0, self.viewport().width()))
        ratio, ink = self.devicePixelRatioF(), self._ink()
        keys = [(tile, self.scale * ratio, ink) for tile in engraving.tiles if tile.right > left and tile.left < right]
        self._pictures = {key: self._pictures[key] if key in self._pictures else _picture(*key) for key in keys}
        for (tile, scale, _), picture in self._pictures.items():
            picture.setDevicePixelRatio(ratio)
            painter.drawImage(self.origin() + QPointF(int(tile.left * scale), int(-SPACE * scale)) / ratio, picture)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        self.moved.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.set_zoom(self.zoom * 1.001 ** event.angleDelta().y())
        elif self.verticalScrollBar().maximum() or event.angleDelta().x():
            super().wheelEvent(event)
        else:
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - event.angleDelta().y())


def _picture(tile: Tile, scale: float, ink: bytes) -> QImage:
    renderer = QSvgRenderer(tile.svg.replace(INK, ink))
    box = renderer.viewBoxF()
    picture = QImage(
        int(box.width() * scale) + 2, int(box.height() * scale) + 2, QImage.Format.Format_ARGB32_Premultiplied
    )
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        # Tiles start on whole pixels, and keep the remainder inside, so that their staff lines meet.
        left, top = (edge * scale - int(edge * scale) for edge in (box.left(), box.top()))
        renderer.render(painter, QRectF(left, top, box.width() * scale, box.height() * scale))
    return picture
