"""A few bars engraved by themselves, and taken apart into bands that can be moved up and down."""

import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mvs_engine.engraving.rendering import (
    SPACE,
    SVG,
    Head,
    glyphs_of,
    heads_of,
    numbers_in,
    render,
    shapes_in,
    size_of,
    systems_of,
)

OPTIONS = {
    "breaks": "none",
    "svgAdditionalAttribute": ["tie@startid", *(f"{tag}@staff" for tag in ("harm", "dir", "fermata", "repeatMark"))],
}
REMEMBERED = 400
NOTES, WORDS, LABELS = range(3)

Band = tuple[int, int]
"""A staff, counted from 0, and one of the three things that it has. They sort from the top down."""


class Measure(NamedTuple):
    right: float
    shapes: dict[Band, str]
    heads: list[tuple[int, Head]]
    """Each with its staff."""


class Stretch(NamedTuple):
    left: float
    measures: list[Measure]
    levels: dict[Band, float]
    """The top line of each staff, and the baseline of any words or labels."""
    width: float
    height: float
    glyphs: list[ET.Element]


@lru_cache(maxsize=REMEMBERED)
def stretch_of(mei: str, led: bool, followed: bool) -> Stretch:
    """If it is `led` or `followed`, its first or last bar is there only for the others to join on to."""
    page = render(mei, OPTIONS)[0]
    parts = list(systems_of(page)[0])
    places = [place for place, part in enumerate(parts) if part.get("class") == "measure"]
    lines = [[numbers_in(staff[0].attrib["d"]) for staff in _staves(parts[place])] for place in places]
    tops = [line[1] for line in lines[0]]
    levels, measures = {(staff, NOTES): top for staff, top in enumerate(tops)}, []
    for number in range(led, len(places) - followed):
        shapes, measure = defaultdict(list), parts[places[number]]
        # Brackets stand before the bars that they belong to.
        brackets = parts[places[number - 1] + 1 if number else 0 : places[number]]
        for band, shape in (*(one for part in brackets for one in _by_height(part, tops)), *_banded(measure, tops)):
            shapes[band].append(shape)
            if band[1] != NOTES and shape.tag == "text":
                levels[band] = min(y := float(shape.attrib["y"]), levels.get(band, y))
        heads = [(staff, head) for staff, own in enumerate(_staves(measure)) for head in heads_of(own)]
        measures.append(Measure(lines[number][0][2], {band: _text(own) for band, own in shapes.items()}, heads))
    width, height = size_of(page)
    return Stretch(lines[0][0][2] if led else 0, measures, levels, width, height, glyphs_of(page))


def _staves(measure: ET.Element) -> list[ET.Element]:
    return measure.findall(f"{SVG}g[@class='staff']")


def _banded(measure: ET.Element, tops: list[float]) -> Iterator[tuple[Band, ET.Element]]:
    staff_of = {}
    for staff, own in enumerate(staves := _staves(measure)):
        for note in own.iterfind(f".//{SVG}g[@class='note']"):
            staff_of[f"#{note.get('id')}"] = staff
            for verse in note.findall(f"{SVG}g[@class='verse']"):
                note.remove(verse)
                yield from (((staff, WORDS), shape) for shape in shapes_in(verse))
        yield from (((staff, NOTES), shape) for shape in shapes_in(own))
    for part in (part for part in measure if part not in staves):
        staff = staff_of.get(part.get("data-startid", ""), int(part.get("data-staff", 0)) - 1)
        band = staff, LABELS if part.get("class") == "harm" else NOTES
        yield from ((band, shape) for shape in shapes_in(part)) if staff >= 0 else _by_height(part, tops)


def _by_height(part: ET.Element, tops: list[float]) -> Iterator[tuple[Band, ET.Element]]:
    """A shape goes with the nearest staff. One that joins staves goes with each, so it stretches as they part."""
    for shape in shapes_in(part):
        heights = numbers_in(shape.get("d") or shape.get("transform", "").partition(")")[0])[1::2]
        top = min(heights, default=float(shape.get("y") or shape.get("cy", 0)))
        bottom = max(heights, default=top + float(shape.get("height", 0)))
        gaps = [max(line - bottom, top - line - 4 * SPACE, 0) for line in tops]
        nearest = [staff for staff, gap in enumerate(gaps) if gap == min(gaps)]
        yield from (((staff, NOTES), shape) for staff in {nearest[0], nearest[-1]})


def _text(shapes: list[ET.Element]) -> str:
    (group := ET.Element("g")).extend(shapes)
    return ET.tostring(group, encoding="unicode")
