"""Verovio's engraving, rewritten as plain SVG tiles with the place of every note.

Qt draws nothing of Verovio's own SVG: it skips nested `svg` and `tspan` elements. Verovio holds
the GIL, so a window should call this in another process.
"""

import re
import threading
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import verovio

from mvs_engine.engraving.mei import Row, write_mei
from mvs_engine.errors import InputError

SPACE = 180
"""Units between staff lines."""
HEAD_WIDTH = 226
INK = b"#010101"
"""The colour of everything, for the caller to replace."""
FONT = "Liberation Serif"
TILE_WIDTH = 50 * SPACE
OPTIONS = {
    "breaks": "none",
    "adjustPageHeight": True,
    "header": "none",
    "footer": "none",
    "svgFormatRaw": True,
    "smuflTextFont": "none",
    "pageMarginLeft": 0,
    "pageMarginTop": 0,
    "pageMarginBottom": 0,
    "spacingStaff": 9,
    "spacingBracketGroup": 7,
    "spacingNonLinear": 0.5,
    "spacingLinear": 0.4,
    "lyricSize": 4.3,
}
_SVG, _HREF = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
# Verovio swaps accidentals in text for glyphs of its own font.
_SIGNS = str.maketrans(
    {0xEA63: "♭♭", 0xEA64: "♭", 0xEA65: "♮", 0xEA66: "♯", 0xEA67: "♯♯", 0xE260: "♭", 0xE261: "♮", 0xE262: "♯"}
)
SIGN_SCALE = 0.6
"""Those glyphs are sized to the staff, and the signs that replace them to the text."""
_one_at_a_time = threading.Lock()


class Head(NamedTuple):
    """The centre of a notehead, or of a rest."""

    row: int
    voice: int
    onset: int
    x: float
    y: float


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


@cache
def _toolkit() -> verovio.toolkit:
    verovio.enableLog(verovio.LOG_OFF)
    # Its default path to the fonts is set for the importing thread only.
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))
    return toolkit


def render(rows: Sequence[Row], options: Mapping[str, object], bare: bool = False) -> list[ET.Element]:
    """Verovio's own SVG of each page."""
    with _one_at_a_time:
        toolkit = _toolkit()
        toolkit.resetOptions()
        toolkit.setOptions(OPTIONS | dict(options))
        if not toolkit.loadData(write_mei(rows, bare)):
            raise InputError("the score could not be engraved")
        return [ET.fromstring(toolkit.renderToSVG(page + 1)) for page in range(toolkit.getPageCount())]


def engrave(rows: Sequence[Row], bare: bool = False) -> Engraving:
    """The rows on one unbroken system."""
    root = render(rows, {}, bare)[0]
    (width, height), glyphs = size_of(root), glyphs_of(root)
    tiles, heads, barlines, shapes = [], list[Head](), [0.0], list[ET.Element]()
    left, staves = 0.0, tuple[float, ...]()
    for part in root.findall(f".//{_SVG}g[@class='system']/*"):
        shapes += _shapes(part)
        if part.get("class") == "measure":
            lines = [_numbers(staff[0].attrib["d"]) for staff in part.findall(f"{_SVG}g[@class='staff']")]
            staves = tuple(line[1] for line in lines)
            barlines.append(lines[0][2])
            heads += heads_of(part)
            if barlines[-1] - left > TILE_WIDTH:
                tiles.append(_tile(left, barlines[-1], height, shapes, glyphs))
                left, shapes = barlines[-1], []
    if shapes:
        tiles.append(_tile(left, barlines[-1], height, shapes, glyphs))
    return Engraving(width, height, tuple(tiles), tuple(heads), staves, tuple(barlines[1:]))


def size_of(page: ET.Element) -> list[float]:
    return _numbers(page.findall(f"{_SVG}svg")[0].attrib["viewBox"])[2:]


def glyphs_of(page: ET.Element) -> dict[str, ET.Element]:
    return {f"#{glyph.get('id')}": glyph for glyph in page.findall(f"{_SVG}defs/*")}


def shapes_of(page: ET.Element) -> list[ET.Element]:
    return [shape for system in page.findall(f".//{_SVG}g[@class='system']") for shape in _shapes(system)]


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def heads_of(measure: ET.Element) -> Iterator[Head]:
    for element in measure.iter(f"{_SVG}g"):
        if element.get("class") in ("note", "rest") and (glyph := element.find(f".//{_SVG}use")) is not None:
            row, voice, onset = map(int, element.attrib["id"][1:].split("-"))
            x, y = _numbers(glyph.attrib["transform"])[:2]
            yield Head(row, voice, onset, x + HEAD_WIDTH / 2, y)


def _shapes(element: ET.Element, muted: bool = False) -> Iterator[ET.Element]:
    """What is drawn, without the groups around it, which only slow Qt down."""
    tag, kinds = element.tag.removeprefix(_SVG), element.get("class", "").split()
    if tag == "g":
        for child in element if "placeholder" not in kinds else ():
            yield from _shapes(child, muted or "mNum" in kinds or "dir" in kinds)
    elif tag == "text":
        runs = [run for run in element.iter(f"{_SVG}tspan") if run.text and not len(run)]
        sizes = (_numbers(run.get("font-size", "340"))[0] * (SIGN_SCALE if _is_sign(run) else 1) for run in runs)
        size = min(sizes, default=0)
        style = {"font-family": FONT, "font-size": f"{size:g}", "stroke": "none"}
        for holder in (holder for holder in element.iter() if "text-anchor" in holder.attrib):
            style |= {name: holder.attrib[name] for name in ("x", "y", "text-anchor") if name in holder.attrib}
        text = ET.Element(
            "text", element.attrib | style | ({"font-style": "italic", "opacity": "0.7"} if muted else {})
        )
        text.text = "".join(run.text or "" for run in runs).translate(_SIGNS).replace(" ", "\xa0")
        yield text
    elif tag != "title":
        yield ET.Element(tag, {name.replace(_HREF, "xlink:href"): value for name, value in element.attrib.items()})


def _is_sign(run: ET.Element) -> bool:
    return all(ord(letter) in _SIGNS for letter in run.text or "")


def _tile(left: float, right: float, height: float, shapes: list[ET.Element], glyphs: dict[str, ET.Element]) -> Tile:
    # Brackets, ties and labels reach beyond their bars.
    left, right = left - 4 * SPACE, right + TILE_WIDTH / 2
    svg = plain_svg(f"{left:g} {-SPACE} {right - left:g} {height + 2 * SPACE:g}", shapes, glyphs)
    return Tile(left, right, ET.tostring(svg, encoding="unicode").encode())


def plain_svg(box: str, shapes: list[ET.Element], glyphs: dict[str, ET.Element]) -> ET.Element:
    svg = ET.Element("svg", xmlns=_SVG[1:-1], viewBox=box)
    svg.set("xmlns:xlink", _HREF[1:-5])
    definitions = ET.SubElement(svg, "defs")
    for name in sorted({shape.attrib["xlink:href"] for shape in shapes if shape.tag == "use"}):
        ET.SubElement(definitions, "g", id=name[1:]).extend(_shapes(glyphs[name]))
    ET.SubElement(svg, "g", fill=INK.decode(), stroke=INK.decode()).extend(shapes)
    return svg
