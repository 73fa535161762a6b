"""A score broken into lines and pages, as SVG, PDF or PNG. None of it needs a display."""

import io
import logging
import textwrap
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from importlib.resources import files

from mvs_engine.engraving.engraver import FONT, INK, glyphs_of, plain_svg, render, shapes_of, size_of
from mvs_engine.engraving.mei import Row
from mvs_engine.errors import InputError
from mvs_engine.formats.markup import add

PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}
# In millimetres.
MARGIN, HEADING, TITLE_SIZE, NOTE_SIZE = 15, 14, 6.3, 3.4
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
}
# Tighter than on screen, and the last line is filled out unless it is very short.
SPACING = {"spacingLinear": 0.3, "spacingNonLinear": 0.55, "minLastJustification": 0.55, "lyricSize": 4.0}
DOTS_AN_INCH, MOST_DOTS = 200, 32_000


def lay_out(rows: Sequence[Row], title: str, paper: str = "A4", unbroken: bool = False) -> list[ET.Element]:
    """Each page as plain SVG. `unbroken` is one page, as tall as the music."""
    (width, height), lines = PAPERS[paper], textwrap.wrap(title, TITLE_LETTERS, max_lines=2, placeholder="…")
    top = MARGIN + HEADING + TITLE_SIZE * (len(lines) > 1)
    size = {"pageWidth": round((width - 2 * MARGIN) * UNITS / 10), "adjustPageHeight": unbroken}
    size["pageHeight"] = TALLEST if unbroken else round((height - top - MARGIN - NOTE_SIZE) * UNITS / 10)
    rendered = render(rows, LAYOUT | SPACING | size)
    if unbroken and len(rendered) > 1:
        raise InputError("the score is too long for one picture; export it as PDF")
    pages = []
    for number, page in enumerate(rendered, 1):
        height = top + size_of(page)[1] / UNITS + MARGIN / 2 if unbroken else height
        box = " ".join(f"{UNITS * length:g}" for length in (-MARGIN, -top, width, height))
        pages.append(svg := plain_svg(box, shapes_of(page), glyphs_of(page)))
        svg.attrib |= {"width": f"{width:g}mm", "height": f"{height:g}mm"}
        size_of_title = TITLE_SIZE if number == 1 else NOTE_SIZE
        for place, line in enumerate(lines):
            _centre(svg, line, width / 2 - MARGIN, MARGIN - top + size_of_title * (1 + 1.1 * place), size_of_title)
        if len(rendered) > 1:
            _centre(svg, str(number), width / 2 - MARGIN, height - top - MARGIN * 0.7, NOTE_SIZE)
    return pages


def _centre(svg: ET.Element, text: str, x: float, y: float, size: float) -> None:
    style = {"font-family": FONT, "font-size": f"{size * UNITS:g}", "text-anchor": "middle", "stroke": "none"}
    add(svg[-1], "text", text, x=f"{x * UNITS:g}", y=f"{y * UNITS:g}", **style)


def write_svg(page: ET.Element) -> bytes:
    for text in page.iter("text"):
        text.set("font-family", f"{FONT}, Times New Roman, Times, serif")
    x, y, width, height = page.attrib["viewBox"].split()
    page.insert(1, ET.Element("rect", x=x, y=y, width=width, height=height, fill="white"))
    return ET.tostring(page, encoding="unicode").encode().replace(INK, b"#000000")


def write_pdf(pages: Sequence[ET.Element], title: str) -> bytes:
    """Notes are outlines, and text stays text."""
    from fpdf import FPDF

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    pdf = FPDF()
    pdf.set_title(title)
    pdf.set_auto_page_break(False)
    for name in ("LiberationSerif-Regular", "DejaVuSerif"):
        pdf.add_font(name, fname=str(files("mvs_resources") / f"fonts/{name}.ttf"))
    pdf.set_fallback_fonts(["DejaVuSerif"])
    for page in pages:
        left, top, width, height = (float(number) / UNITS for number in page.attrib["viewBox"].split())
        pdf.add_page(format=(width, height))
        texts, page[-1][:] = page[-1].findall("text"), [shape for shape in page[-1] if shape.tag != "text"]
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


def write_png(pdf: bytes) -> bytes:
    import pypdfium2

    buffer = io.BytesIO()
    with pypdfium2.PdfDocument(pdf) as document:
        scale = min(DOTS_AN_INCH / 72, MOST_DOTS / document[0].get_height())
        document[0].render(scale=scale, grayscale=True).to_pil().save(buffer, "PNG", dpi=(72 * scale, 72 * scale))
    return buffer.getvalue()
