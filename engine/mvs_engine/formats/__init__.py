"""Score files in and out. Each format has a module; every reader ends in the same `Score`."""

from collections.abc import Callable
from pathlib import Path

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Draft, finish
from mvs_engine.formats.limits import MAX_BYTES
from mvs_engine.formats.midi_reader import read_midi
from mvs_engine.formats.midi_writer import write_midi
from mvs_engine.formats.musicxml_reader import read_musicxml, read_mxl
from mvs_engine.formats.musicxml_writer import write_musicxml, write_mxl
from mvs_engine.music import Score
from mvs_engine.music.notation import CLOSED_SCORE, OPEN_SCORE
from mvs_engine.storage import write_whole

READERS: dict[str, Callable[[bytes], Draft]] = {
    ".musicxml": read_musicxml,
    ".xml": read_musicxml,
    ".mxl": read_mxl,
    ".mid": read_midi,
    ".midi": read_midi,
}
WRITERS: dict[str, Callable[[Score, tuple[tuple[int, ...], ...]], bytes]] = {
    ".musicxml": write_musicxml,
    ".xml": write_musicxml,
    ".mxl": write_mxl,
    ".mid": lambda score, _: write_midi(score),
    ".midi": lambda score, _: write_midi(score),
}
LAYOUTS = {"closed": CLOSED_SCORE, "open": OPEN_SCORE}


def read_score(path: Path | str) -> Score:
    """Read a score, or raise `InputError` with the file's name and the cause."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if path.suffix.lower() not in READERS:
            raise InputError(f"only MusicXML and MIDI files can be opened ({', '.join(READERS)})")
        if not data.strip():
            raise InputError("the file is empty")
        if len(data) > MAX_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_BYTES >> 20} MB")
        return finish(READERS[path.suffix.lower()](data), path.stem)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def write_score(score: Score, path: Path | str, layout: str = "closed") -> None:
    """Write a score in the format that the path's extension names."""
    path = Path(path)
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path}: only MusicXML and MIDI files can be written ({', '.join(WRITERS)})")
    try:
        write_whole(path, WRITERS[path.suffix.lower()](score, LAYOUTS[layout]))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
