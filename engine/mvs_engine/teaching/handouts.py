"""A score with instructions before it and remarks after it, for a class."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from mvs_engine.engraving.mei import Captions, Row
from mvs_engine.engraving.pages import lay_out, write_pdf, write_png, write_svg
from mvs_engine.formats.musicxml_writer import write_musicxml
from mvs_engine.music import VOICES, Score
from mvs_engine.music.score import sounding
from mvs_engine.theory.checker import Finding


@dataclass(frozen=True)
class Handout:
    title: str
    row: Row
    preface: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    labels: tuple[Score, str] | None = None
    """The score whose chords the row's captions name, and the dialect."""


def ringed(score: Score, findings: Iterable[Finding]) -> frozenset[tuple[int, int]]:
    """The voice and onset of every note at fault."""
    places = ((VOICES.index(voice), time) for f in findings for voice in f.voices for time in (f.start, f.end))
    return frozenset((voice, note.onset) for voice, time in places if (note := sounding(score.voices[voice], time)))


def numbered(times: Sequence[int], names: Iterable[object]) -> Captions:
    """Captions in square brackets. Those at one time share them."""
    shared: dict[int, list[str]] = {}
    for time, name in zip(times, names, strict=False):
        shared.setdefault(time, []).append(str(name))
    return [(time, f"[{', '.join(texts)}]") for time, texts in sorted(shared.items())]


def fault_line(number: int, finding: Finding) -> str:
    return f"[{number}] Bar {finding.bar}, beat {finding.beat:g}. {finding.rule.title}. {finding.sentence}"


def _pages(handout: Handout, paper: str, unbroken: bool = False) -> list[Element]:

    return lay_out([handout.row], handout.title, paper, unbroken, handout.preface, handout.remarks, roomy=True)


def handout_pictures(handout: Handout, paper: str) -> list[bytes]:
    """Each page as SVG."""

    return list(map(write_svg, _pages(handout, paper)))


def _musicxml(handout: Handout, _: str) -> bytes:
    score, (labelled, dialect) = handout.row.score, handout.labels or (None, "")
    words = [(score.bars[0].start, "\n".join(handout.preface[-1:]))] * bool(handout.preface)
    words += [(time, text) for time, text in handout.row.above if text.strip("_")]
    return write_musicxml(
        replace(score, title=handout.title), handout.row.staves, dialect, labelled, words, handout.remarks
    )


HANDOUT_WRITERS: dict[str, Callable[[Handout, str], bytes]] = {
    ".pdf": lambda handout, paper: write_pdf(_pages(handout, paper), handout.title),
    ".musicxml": _musicxml,
    ".xml": _musicxml,
    ".png": lambda handout, paper: write_png(_pages(handout, paper, unbroken=True)[0]),
}
"""Each takes the size of paper too."""
