"""Writing a score in any format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

from mvs_engine.engraving.mei import Row, captions_for
from mvs_engine.engraving.pages import lay_out, write_pdf, write_png, write_svg
from mvs_engine.errors import InputError
from mvs_engine.formats.limits import MAX_VERSES
from mvs_engine.formats.musicxml_writer import write_musicxml, write_mxl
from mvs_engine.music import Score
from mvs_engine.music.notation import CLOSED_SCORE, OPEN_SCORE
from mvs_engine.sound.performance import Manner, perform
from mvs_engine.sound.synthesis import write_wav
from mvs_engine.storage import write_file
from mvs_engine.theory.analysis import analyse
from mvs_engine.theory.numerals import DIALECTS

LAYOUTS = {"closed": CLOSED_SCORE, "open": OPEN_SCORE}


@dataclass(frozen=True)
class Edition:
    """Each format takes what it can use."""

    layout: str = "closed"
    labels: str = ""
    """A dialect of chord labels, or none."""
    paper: str = "A4"
    manner: Manner = field(default_factory=Manner)

    def __post_init__(self) -> None:
        for value, choices in ((self.layout, LAYOUTS), (self.labels or "uk", DIALECTS), (self.paper, ("A4", "Letter"))):
            if value not in choices:
                raise InputError(f"“{value}” is not one of {', '.join(choices)}")


def _midi(score: Score, _: Edition) -> bytes:
    from mvs_engine.formats.midi_writer import write_midi  # Only this format should wait for mido.

    return write_midi(score)


def _pages(score: Score, edition: Edition, unbroken: bool = False) -> list[Element]:

    harmonised = any(score.voices[1:])
    labels = analyse(score) if edition.labels and harmonised else ()
    staves = LAYOUTS[edition.layout] if harmonised else ((0,),)
    row = Row(score, staves, *captions_for(score, labels, edition.labels), MAX_VERSES, not all(score.voices))
    return lay_out([row], score.title, edition.paper, unbroken)


def svg_pages(score: Score, edition: Edition, for_file: bool = False) -> list[bytes]:
    """For a file there is one page, however long."""

    return [write_svg(page, for_file) for page in _pages(score, edition, for_file)]


WRITERS: dict[str, Callable[[Score, Edition], bytes]] = {
    ".musicxml": lambda score, edition: write_musicxml(score, LAYOUTS[edition.layout], edition.labels),
    ".mxl": lambda score, edition: write_mxl(score, LAYOUTS[edition.layout], edition.labels),
    ".mid": _midi,
    ".pdf": lambda score, edition: write_pdf(_pages(score, edition), score.title),
    ".svg": lambda score, edition: svg_pages(score, edition, for_file=True)[0],
    ".png": lambda score, edition: write_png(_pages(score, edition, unbroken=True)[0]),
    ".wav": lambda score, edition: write_wav(perform(score, edition.manner)),
}
WRITERS |= {".xml": WRITERS[".musicxml"], ".midi": WRITERS[".mid"]}


def exported(score: Score, path: Path, edition: Edition) -> bytes:
    """The contents for a file, in the format that its extension names."""
    try:
        if path.suffix.lower() not in WRITERS:
            raise InputError(f"the name must end in one of {', '.join(WRITERS)}")
        return WRITERS[path.suffix.lower()](score, edition)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def write_score(score: Score, path: Path | str, layout: str = "closed", labels: str = "", paper: str = "A4") -> None:
    write_file(Path(path), exported(score, Path(path), Edition(layout, labels, paper)))
