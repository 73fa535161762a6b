"""A score broken into lines and pages, as SVG, PDF or PNG. None of it needs a display."""

import io
import logging
import re
import textwrap
import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, cast

from mvs_engine.engraving.mei import Row, write_mei
from mvs_engine.engraving.rendering import (
    FONT,
    INK,
    SPACE,
    glyphs_of,
    heads_of,
    numbers_in,
    plain_svg,
    render,
    shapes_in,
    size_of,
    systems_of,
)
from mvs_engine.errors import InputError
from mvs_engine.formats.markup import add

if TYPE_CHECKING:
    from fpdf import FPDF

PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}
# In millimetres.
MARGIN, HEADING, TITLE_SIZE, NOTE_SIZE, TEXT_SIZE, LEADING = 15, 14, 6.3, 3.4, 3.9, 5.2
UNITS = 110
"""To the millimetre, which makes a staff 6.5 mm high."""
TITLE_LETTERS = 60
TALLEST = 60_000
"""Verovio's limit on a page, in tens of units."""
LAYOUT = {
    "breaks": "auto",
    "breaksNoWidow": True,
    "pageMarginRight": 0,
    "pageMarginLeft": 0,
    "spacingSystem": 9,
    "spacingStaff": 10,
    # Thinner lines are lost in a photocopy.
    "staffLineWidth": 0.22,
    "stemWidth": 0.24,
}
# Tighter than on screen, and the last line is filled out unless it is very short.
SPACING = {"spacingLinear": 0.3, "spacingNonLinear": 0.55, "minLastJustification": 0.55, "lyricSize": 4.0}
# For a pencil: a staff 8 mm high, with space between the notes and around the staves.
ROOMY = {"unit": 11, "spacingLinear": 0.52, "spacingStaff": 13, "spacingBracketGroup": 13, "spacingSystem": 5}
DOTS_AN_INCH, MOST_DOTS = 200, 32_000
_MOVE = re.compile(r"M(-?[\d.]+) (-?[\d.]+)")


def lay_out(
    rows: Sequence[Row],
    title: str,
    paper: str = "A4",
    unbroken: bool = False,
    preface: Sequence[str] = (),
    remarks: Sequence[str] = (),
    roomy: bool = False,
) -> list[ET.Element]:
    """Each page as plain SVG. `unbroken` is one page, as tall as its contents.

    The paragraphs of `preface` go before the music, and those of `remarks` after it.
    """
    (width, height), titles = PAPERS[paper], textwrap.wrap(title, TITLE_LETTERS, max_lines=2, placeholder="…")
    before, after = (_wrapped(paragraphs, width - 2 * MARGIN) for paragraphs in (preface, remarks))
    top = MARGIN + HEADING + TITLE_SIZE * (len(titles) > 1) + 1.5 * LEADING * len(before)
    room = TALLEST * 10 / UNITS if unbroken else height - top - MARGIN - NOTE_SIZE
    size = {"pageWidth": round((width - 2 * MARGIN) * UNITS / 10), "pageHeight": round(room * UNITS / 10)}
    rendered = render(write_mei(rows)[0], LAYOUT | SPACING | size | (ROOMY if roomy else {}))
    if unbroken and len(rendered) > 1:
        raise InputError("the score is too long for one picture; export it as PDF")
    pages = [plain_svg("", [*_shapes(page), *_rings(page, rows)], glyphs_of(page)) for page in rendered]
    for place, line in enumerate(before):
        _write(pages[0], line, 0, 1.5 * LEADING * (place - len(before)) + LEADING / 2, TEXT_SIZE)
    y = size_of(rendered[-1])[1] / UNITS + LEADING * bool(after)
    for line in after:
        if (y := y + LEADING) > room and not unbroken:
            y, pages = 0, [*pages, plain_svg("", [], [])]
        _write(pages[-1], line, 0, y, TEXT_SIZE)
    height = top + y + MARGIN / 2 if unbroken else height
    for number, svg in enumerate(pages, 1):
        box = " ".join(f"{UNITS * length:g}" for length in (-MARGIN, -top, width, height))
        svg.attrib |= {"viewBox": box, "width": f"{width:g}mm", "height": f"{height:g}mm"}
        size_of_title, centre = TITLE_SIZE if number == 1 else NOTE_SIZE, width / 2 - MARGIN
        for place, line in enumerate(titles):
            _write(svg, line, centre, MARGIN - top + size_of_title * (1 + 1.1 * place), size_of_title, "middle")
        if len(pages) > 1:
            _write(svg, str(number), centre, height - top - MARGIN * 0.7, NOTE_SIZE, "middle")
    return pages


def _shapes(page: ET.Element) -> list[ET.Element]:
    return [shape for system in systems_of(page) for shape in shapes_in(system)]


def _rings(page: ET.Element, rows: Sequence[Row]) -> list[ET.Element]:
    """They are sized for a roomy staff."""
    style = {"rx": f"{1.5 * SPACE:g}", "ry": f"{1.2 * SPACE:g}", "fill": "none", "stroke-width": "22"}
    heads = (head for head in heads_of(page) if (head.voice, head.onset) in rows[head.row].ringed)
    return [ET.Element("ellipse", style, cx=f"{head.x + SPACE / 7:g}", cy=f"{head.y:g}") for head in heads]


def _write(svg: ET.Element, text: str, x: float, y: float, size: float, anchor: str = "start") -> None:
    style = {"font-family": FONT, "font-size": f"{size * UNITS:g}", "text-anchor": anchor, "stroke": "none"}
    add(svg[-1], "text", text, x=f"{x * UNITS:g}", y=f"{y * UNITS:g}", **style)


def _document() -> "FPDF":
    from fpdf import FPDF

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    pdf = FPDF()
    pdf.set_auto_page_break(False)
    for name in ("LiberationSerif-Regular", "DejaVuSerif"):
        pdf.add_font(name, fname=str(files("mvs_resources") / f"fonts/{name}.ttf"))
    pdf.set_fallback_fonts(["DejaVuSerif"])
    return pdf


@cache
def _measurer() -> "FPDF":
    pdf = _document()
    pdf.add_page()
    pdf.set_font("LiberationSerif-Regular", size=TEXT_SIZE * 72 / 25.4)
    return pdf


def _wrapped(paragraphs: Sequence[str], width: float) -> list[str]:
    if not paragraphs:
        return []
    lines = _measurer().multi_cell(width, text="\n".join(paragraphs), align="L", dry_run=True, output="LINES")
    return cast(list[str], lines)


def write_svg(page: ET.Element, portable: bool = False) -> bytes:
    """A `portable` one names other fonts to fall back on, which Qt would take for one long name."""
    for text in page.iter("text") if portable else ():
        text.set("font-family", f"{FONT}, Times New Roman, Times, serif")
    x, y, width, height = page.attrib["viewBox"].split()
    page.insert(1, ET.Element("rect", x=x, y=y, width=width, height=height, fill="white"))
    return ET.tostring(page, encoding="unicode").encode().replace(INK, b"#000000")


def _gathered(page: ET.Element) -> ET.Element:
    """Its shapes without its text. A PDF's time goes by their number, so like lines and glyphs become one path."""
    outlines = {f"#{glyph.get('id')}": glyph[0].attrib["d"] for glyph in page[0]}
    group, paths = ET.Element("g", page[-1].attrib), defaultdict(list)
    for shape in page[-1]:
        if shape.tag == "use":
            x, y, wide, high = numbers_in(shape.attrib["transform"])
            # A glyph is upside down, and only the moves in its outline are absolute.
            outline, shift = outlines[shape.attrib["xlink:href"]], partial(_moved, x / wide, -y / high)
            paths["transform", f"scale({wide}, {-high})", outline].append(_MOVE.sub(shift, outline))
        elif shape.keys() == ["d", "stroke-width"] and re.fullmatch(r"M[\d -]+L[\d -]+", shape.attrib["d"]):
            paths["stroke-width", shape.attrib["stroke-width"], ""].append(shape.attrib["d"])
        elif shape.tag != "text":
            group.append(shape)
    group.extend(ET.Element("path", {name: value, "d": " ".join(own)}) for (name, value, _), own in paths.items())
    return group


def _moved(x: float, y: float, move: re.Match[str]) -> str:
    return f"M{x + float(move[1]):.0f} {y + float(move[2]):.0f}"


def write_pdf(pages: Sequence[ET.Element], title: str) -> bytes:
    """Notes are outlines, and text stays text."""
    pdf = _document()
    pdf.set_title(title)
    for page in pages:
        left, top, width, height = (float(number) / UNITS for number in page.attrib["viewBox"].split())
        pdf.add_page(format=(width, height))
        texts, page[:] = page[-1].findall("text"), [_gathered(page)]
        page.set("viewBox", f"0 0 {width * UNITS:g} {height * UNITS:g}")
        page[-1].set("transform", f"translate({-left * UNITS:g}, {-top * UNITS:g})")
        pdf.image(io.BytesIO(ET.tostring(page).replace(INK, b"#000000")), 0, 0, width, height)
        for text in (text for text in texts if text.text):
            words, size = text.text or "", float(text.attrib["font-size"]) / UNITS
            pdf.set_font("LiberationSerif-Regular", size=size * 72 / 25.4)
            shift = pdf.get_string_width(words) * {"middle": 0.5, "end": 1}.get(text.get("text-anchor", ""), 0)
            x, y = (float(text.get(name, 0)) / UNITS for name in "xy")
            # Only a cell turns to the second font, and its baseline lies 0.8 of the way down.
            pdf.set_xy(max(x - left - shift - pdf.c_margin, 0), max(y - top - 0.8 * size, 0))
            pdf.cell(h=size, text=words)
    return bytes(pdf.output())


def write_png(page: ET.Element) -> bytes:
    import pypdfium2

    buffer = io.BytesIO()
    with pypdfium2.PdfDocument(write_pdf([page], "")) as document:
        scale = min(DOTS_AN_INCH / 72, MOST_DOTS / document[0].get_height())
        document[0].render(scale=scale, grayscale=True).to_pil().save(buffer, "PNG", dpi=(72 * scale, 72 * scale))
    return buffer.getvalue()
