"""Rows on one unbroken line, as SVG tiles with the place of every note.

Verovio's time grows with the square of a line's length. So the line is joined up from stretches of
a few bars, and after an edit only those that have changed are engraved again.
"""

import xml.etree.ElementTree as ET
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mvs_engine.engraving.mei import Row, write_mei
from mvs_engine.engraving.rendering import SPACE, Head, plain_svg
from mvs_engine.engraving.stretches import NOTES, Band, Stretch, stretch_of
from mvs_engine.music import Bar

STRETCH_BARS = 4
TILE_WIDTH = 50 * SPACE


class Tile(NamedTuple):
    left: float
    right: float
    svg: bytes
    """It has the whole engraving's coordinates."""


class Engraving(NamedTuple):
    width: float
    height: float
    tiles: tuple[Tile, ...]
    heads: tuple[Head, ...]
    staves: tuple[float, ...]
    """The top line of each."""
    barlines: tuple[float, ...]
    """The right-hand end of each bar."""


def engrave(rows: Sequence[Row], bare: bool = False) -> Engraving:
    """A `bare` score has no time signature or fermatas."""
    count, cuts = len(rows[0].score.bars), list(pairwise(_cuts(rows[0].score.bars)))
    documents = write_mei(rows, bare, [range(max(first - 1, 0), min(stop + 1, count)) for first, stop in cuts])
    stretches = [stretch_of(mei, first > 0, stop < count) for mei, (first, stop) in zip(documents, cuts, strict=True)]
    levels, height = _levels(stretches)
    tiles, heads, barlines, left, shapes, glyphs = [], [], [0.0], 0.0, [], dict[object, ET.Element]()
    for stretch in stretches:
        across, down = barlines[-1] - stretch.left, {band: levels[band] - y for band, y in stretch.levels.items()}
        for measure in stretch.measures:
            barlines.append(measure.right + across)
            heads += [Head(*head[:3], head.x + across, head.y + down[staff, NOTES]) for staff, head in measure.heads]
            for band, own in measure.shapes.items():
                shapes.append(f'<g transform="translate({across:.0f} {down.get(band, 0):.0f})">{own}</g>')
            glyphs |= {glyph.get("id"): glyph for glyph in stretch.glyphs}
            if barlines[-1] - left > TILE_WIDTH or len(barlines) > count:
                tiles.append(_tile(left, barlines[-1], height, "".join(shapes), list(glyphs.values())))
                left, shapes, glyphs = barlines[-1], [], {}
    staves = tuple(y for (_, kind), y in levels.items() if kind == NOTES)
    return Engraving(stretches[-1].width + across, height, tuple(tiles), tuple(heads), staves, tuple(barlines[1:]))


def _cuts(bars: Sequence[Bar]) -> list[int]:
    """A first- or second-time bracket is never cut, and the last stretch is never very short."""
    places = range(STRETCH_BARS, len(bars) - 2, STRETCH_BARS)
    return [0, *(place for place in places if not bars[place - 1].ending + bars[place].ending), len(bars)]


def _levels(stretches: Sequence[Stretch]) -> tuple[dict[Band, float], float]:
    """Where each band lies if it is nowhere closer to those above than Verovio put it; and the whole height."""
    levels: dict[Band, float] = {}

    def clear_of(stretch: Stretch, y: float) -> float:
        return y + max([0, *(level - stretch.levels[band] for band, level in levels.items() if band in stretch.levels)])

    for band in sorted({band for stretch in stretches for band in stretch.levels}):
        levels[band] = max(clear_of(stretch, stretch.levels[band]) for stretch in stretches if band in stretch.levels)
    return levels, max(clear_of(stretch, stretch.height) for stretch in stretches)


def _tile(left: float, right: float, height: float, shapes: str, glyphs: list[ET.Element]) -> Tile:
    # Brackets, ties and labels reach beyond their bars.
    left, right = left - 4 * SPACE, right + TILE_WIDTH / 2
    frame = plain_svg(f"{left:.0f} {-SPACE} {right - left:.0f} {height + 2 * SPACE:.0f}", [ET.Element("here")], glyphs)
    return Tile(left, right, ET.tostring(frame, encoding="unicode").replace("<here />", shapes).encode())
