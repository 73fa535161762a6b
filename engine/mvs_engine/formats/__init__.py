"""Score files. Each format has a module, and every reader ends in the same `Score`."""

from importlib import import_module
from pathlib import Path

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Choices, Draft, Source, finish
from mvs_engine.formats.limits import MAX_BYTES
from mvs_engine.music import Score

# Format X is read by `read_X` in `X_reader.py`, which is imported when first needed.
READERS = {
    ".musicxml": "musicxml",
    ".xml": "musicxml",
    ".mxl": "musicxml",
    ".mid": "midi",
    ".midi": "midi",
    ".abc": "abc",
    ".krn": "kern",
    ".kern": "kern",
    ".mei": "mei",
    ".mscz": "musescore",
    ".mscx": "musescore",
}
OTHER_PROGRAMS = {
    ".ly": "this is LilyPond source: export it as MIDI, with a \\midi block, or convert it to MusicXML",
    ".nwc": "this is a NoteWorthy Composer file: export it as MIDI, or convert it to MusicXML",
    ".nwctxt": "this is a NoteWorthy Composer file: export it as MIDI, or convert it to MusicXML",
    ".sib": "this is a Sibelius file: export it as MusicXML",
    ".mus": "this is a Finale file: export it as MusicXML",
    ".musx": "this is a Finale file: export it as MusicXML",
    ".dorico": "this is a Dorico file: export it as MusicXML",
    ".capx": "this is a capella file: export it as MusicXML",
}


def read_score(path: Path | str, tune: int = 0, part: int = 0, rhythm: str = "auto") -> Score:
    """Read a score, or raise `InputError` with the file's name and the cause. `tune` and `part` count from 0."""
    return read_source(path, Choices(tune, part, rhythm)).score


def read_source(path: Path | str, choices: Choices | None = None) -> Source:
    return read_bytes(str(path), bytes_of(Path(path)), choices or Choices())


def bytes_of(path: Path, most: int = MAX_BYTES) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is {'a folder, ' * path.is_dir()}not a file")
        if path.stat().st_size > most:
            raise InputError(f"{path}: the file is larger than the limit of {most >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_bytes(name: str, data: bytes, choices: Choices) -> Source:
    suffix = Path(name).suffix.lower()
    try:
        if suffix not in READERS:
            usable = "only MusicXML, MIDI, ABC, kern, MEI and MuseScore files can be opened"
            raise InputError(OTHER_PROGRAMS.get(suffix, usable))
        if not data.strip():
            raise InputError("the file is empty")
        reader = getattr(import_module(f"{__name__}.{READERS[suffix]}_reader"), f"read_{READERS[suffix]}")
        draft: Draft = reader(data, choices)
        return finish(draft, name, data, choices)
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise
