"""Where caches and the user's own things live, and how files are written."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from mvs_engine.errors import InputError

ENGINE = Path(__file__).parent


def cache_folder() -> Path:
    return Path(os.environ.get("MVS_CACHE") or platformdirs.user_cache_dir("mvs-studio", appauthor=False))


def data_folder() -> Path:
    """For what the user has made and would miss."""
    return Path(os.environ.get("MVS_DATA") or platformdirs.user_data_dir("mvs-studio", appauthor=False))


def fingerprint(parts: Iterable[bytes]) -> str:
    return hashlib.blake2b(b"\0".join(parts), digest_size=8).hexdigest()


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the earlier one whole."""
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, data: bytes, make_folder: bool = False) -> None:
    """The same, for a file that the user must be told about if it cannot be written."""
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, data)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
