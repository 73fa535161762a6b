"""Imported corpora, kept in the user's cache folder as plain arrays."""

import io
import json
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from mvs_engine.corpus.corpus import Corpus, Piece
from mvs_engine.storage import ENGINE, cache_folder, fingerprint, write_whole
from mvs_engine.theory.phrasing import WEIGHTS

# A change to any of this code may change what a file is read as.
READING_CODE = (
    "corpus/*.py",
    "formats/*.py",
    "music/*.py",
    "theory/key_finding.py",
    "theory/phrasing.py",
    "theory/spelling.py",
)


def stamp(files: Sequence[Path]) -> str:
    """A value that changes when any of the files does, or the code that reads them."""
    return fingerprint([_code(), *map(_state, files)])


@cache
def _code() -> bytes:
    sources = (path for pattern in READING_CODE for path in sorted(ENGINE.glob(pattern)))
    return fingerprint([WEIGHTS.read_bytes(), *(path.read_bytes() for path in sources)]).encode()


def _state(path: Path) -> bytes:
    with suppress(OSError):
        return ascii((str(path), (state := path.stat()).st_size, state.st_mtime_ns)).encode()
    return b""


def _file(source: str) -> Path:
    return cache_folder() / "corpora" / f"{fingerprint([ascii(source).encode()])}.npz"


def recall(source: str, current: str) -> Corpus | None:
    """The cached corpus, unless it is missing, damaged or out of date."""
    try:
        with np.load(io.BytesIO(_file(source).read_bytes())) as arrays:
            if arrays.zip.testzip():
                return None
            about = json.loads(arrays["about"].tobytes())
            if about["stamp"] != current:
                return None
            pieces = tuple(Piece(*piece) for piece in about["pieces"])
            return Corpus(about["name"], pieces, arrays["slices"], tuple(about["left_out"]))
    except (OSError, ValueError, LookupError, EOFError, RuntimeError, zipfile.BadZipFile):
        return None


def remember(source: str, current: str, corpus: Corpus) -> None:
    about = {"stamp": current, "name": corpus.name, "pieces": corpus.pieces, "left_out": corpus.left_out}
    buffer = io.BytesIO()
    np.savez(buffer, about=np.frombuffer(json.dumps(about).encode(), np.uint8), slices=corpus.slices)
    # Without a cache everything still works, only more slowly next time.
    with suppress(OSError):
        _file(source).parent.mkdir(parents=True, exist_ok=True)
        write_whole(_file(source), buffer.getvalue())
