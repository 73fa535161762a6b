"""The public-domain hymns of Brian J. Dumont's Open Hymnal Project, downloaded when the user asks for them."""

import hashlib
import io
import re
import tempfile
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

from mvs_engine.corpus.corpus import Corpus
from mvs_engine.errors import InputError
from mvs_engine.progress import Progress, quietly
from mvs_engine.storage import data_folder

ADDRESS = "https://github.com/mzealey/openhymnal/archive/d35811b2d5c9b0bbc5887d60a2936454815416e8.zip"
CONTENTS = "4c4a204ff7aa12647645be31cd840596d0278e2bdabb02b1c4117965b612932b"
"""The digest of the hymns in that commit. GitHub does not promise that the archive around them stays the same."""
USUAL_BYTES, MAX_BYTES = 1_300_000, 20 << 20
PATIENCE = 20
"""Seconds."""
_HYMN = re.compile(r"[^/]+/Complete/[^/]+/(\w[\w.,' -]*\.abc)")
_PUBLIC_DOMAIN = re.compile(rb"^C: *copyright: *public domain", re.MULTILINE | re.IGNORECASE)


def folder() -> Path:
    return data_folder() / "hymnal"


def digest(hymns: dict[str, bytes]) -> str:
    return hashlib.sha256(
        b"\0".join(part for name in sorted(hymns) for part in (name.encode(), hymns[name]))
    ).hexdigest()


def download(progress: Progress = quietly, address: str | None = None) -> int:
    """Returns how many hymns were kept: those that declare themselves public domain. It is all or nothing."""
    hymns = hymns_in(_fetch(address or ADDRESS, progress))
    if digest(hymns) != CONTENTS:
        raise InputError("what was downloaded is not the Open Hymnal as it should be, so none of it was kept")
    free = {name: text for name, text in hymns.items() if _PUBLIC_DOMAIN.search(text)}
    try:
        data_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=data_folder()) as scratch:
            (fresh := Path(scratch, "new")).mkdir()
            for name, text in free.items():
                (fresh / name).write_bytes(text)
            if folder().exists():
                folder().rename(Path(scratch, "old"))
            fresh.rename(folder())
    except OSError as error:
        raise InputError(f"{folder()}: {error.strerror}") from error
    return len(free)


def _fetch(address: str, progress: Progress) -> bytes:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    data = b""
    progress(activity := "Downloading the Open Hymnal", 0)
    try:
        with urlopen(address, timeout=PATIENCE) as reply:
            size = int(reply.headers.get("Content-Length") or USUAL_BYTES)
            while len(data) <= MAX_BYTES and (chunk := reply.read(1 << 16)):
                data += chunk
                progress(activity, min(len(data) / size, 0.99))
    except HTTPError as error:
        raise InputError(f"the Open Hymnal could not be downloaded: its server answered {error.code}") from error
    except (OSError, HTTPException, ValueError) as error:
        raise InputError("the Open Hymnal could not be reached. Check the connection, and try again") from error
    return data


def hymns_in(data: bytes) -> dict[str, bytes]:
    """By bare file name. There are none in what is not a whole archive of the right size."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            named = {match[1]: entry for entry in archive.infolist() if (match := _HYMN.fullmatch(entry.filename))}
            fits = sum(entry.file_size for entry in named.values()) < MAX_BYTES
            return {name: archive.open(entry).read(entry.file_size) for name, entry in named.items() if fits}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        return {}


def titled(corpus: Corpus) -> Corpus:
    """A file's name gives its words and then its tune, and the title gains the tune."""
    tunes = (piece.name.partition("-")[2].replace("_", " ").replace("-", ", ") for piece in corpus.pieces)
    pieces = (
        p._replace(title=p.title + f" ({tune})" * bool(tune)) for p, tune in zip(corpus.pieces, tunes, strict=True)
    )
    return replace(corpus, pieces=tuple(pieces))
