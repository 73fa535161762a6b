"""Verovio's engraving, rewritten as plain SVG.

Qt draws nothing of Verovio's own: it skips nested `svg` and `tspan` elements. Verovio holds the
GIL, so a window should call this in another process.
"""

import re
import threading
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from mvs_engine.errors import InputError

SPACE = 180
"""Units between staff lines."""
HEAD_WIDTH = 226
INK = b"#010101"
"""The colour of everything, for the caller to replace."""
FONT = "Liberation Serif"
OPTIONS = {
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
SVG, _HREF = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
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


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    # Its default path to the fonts is set for the importing thread only.
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))
    return toolkit


def render(mei: str, options: Mapping[str, object]) -> list[ET.Element]:
    """Verovio's own SVG of each page."""
    with _one_at_a_time:
        toolkit = _toolkit()
        toolkit.resetOptions()
        toolkit.setOptions(OPTIONS | dict(options))
        if not toolkit.loadData(mei):
            raise InputError("the score could not be engraved")
        return [ET.fromstring(toolkit.renderToSVG(page + 1)) for page in range(toolkit.getPageCount())]


def size_of(page: ET.Element) -> list[float]:
    return numbers_in(page.findall(f"{SVG}svg")[0].attrib["viewBox"])[2:]


def glyphs_of(page: ET.Element) -> list[ET.Element]:
    """Their names are the same on every page."""
    glyphs = []
    for glyph in page.findall(f"{SVG}defs/*"):
        glyphs.append(ET.Element("g", id=glyph.attrib["id"].partition("-")[0]))
        glyphs[-1].extend(shapes_in(glyph))
    return glyphs


def systems_of(page: ET.Element) -> list[ET.Element]:
    return page.findall(f".//{SVG}g[@class='system']")


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def heads_of(measure: ET.Element) -> Iterator[Head]:
    for element in measure.iter(f"{SVG}g"):
        if element.get("class") in ("note", "rest") and (glyph := element.find(f".//{SVG}use")) is not None:
            row, voice, onset = map(int, element.attrib["id"][1:].split("-"))
            x, y = numbers_in(glyph.attrib["transform"])[:2]
            yield Head(row, voice, onset, x + HEAD_WIDTH / 2, y)


def shapes_in(element: ET.Element, muted: bool = False) -> Iterator[ET.Element]:
    """What is drawn, without the groups around it, which only slow Qt down."""
    tag, kinds = element.tag.removeprefix(SVG), element.get("class", "").split()
    if tag == "g":
        for child in element if "placeholder" not in kinds else ():
            yield from shapes_in(child, muted or "mNum" in kinds or "dir" in kinds)
    elif tag == "text":
        runs = [run for run in element.iter(f"{SVG}tspan") if run.text and not len(run)]
        sizes = (numbers_in(run.get("font-size", "340"))[0] * (SIGN_SCALE if _is_sign(run) else 1) for run in runs)
        size = min(sizes, default=0)
        style = {"font-family": FONT, "font-size": f"{size:g}", "stroke": "none"}
        for holder in (holder for holder in element.iter() if "text-anchor" in holder.attrib):
            style |= {name: holder.attrib[name] for name in ("x", "y", "text-anchor") if name in holder.attrib}
        text = ET.Element(
            "text", element.attrib | style | ({"font-style": "italic", "opacity": "0.7"} if muted else {})
        )
        text.text = "".join(run.text or "" for run in runs).translate(_SIGNS).replace(" ", "\xa0")
        yield text
    elif tag == "use":
        glyph = element.attrib[_HREF].partition("-")[0]
        yield ET.Element(tag, {"xlink:href": glyph, "transform": element.attrib["transform"]})
    elif tag != "title":
        yield ET.Element(tag, element.attrib)


def _is_sign(run: ET.Element) -> bool:
    return all(ord(letter) in _SIGNS for letter in run.text or "")


def plain_svg(box: str, shapes: Iterable[ET.Element], glyphs: Iterable[ET.Element]) -> ET.Element:
    svg = ET.Element("svg", {"xmlns": SVG[1:-1], "xmlns:xlink": _HREF[1:-5], "viewBox": box})
    ET.SubElement(svg, "defs").extend(glyphs)
    ET.SubElement(svg, "g", fill=INK.decode(), stroke=INK.decode()).extend(shapes)
    return svg
