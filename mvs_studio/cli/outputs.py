"""Where a command's results go."""

import os
from collections.abc import Collection
from pathlib import Path

from mvs_engine.errors import InputError


def is_folder(output: str) -> bool:
    return Path(output).is_dir() or output.endswith(("/", os.sep)) or not Path(output).suffix


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error


def target(output: str, name: str, suffixes: Collection[str]) -> Path:
    """The file given, or `name` in the folder given. It is checked now, so that no work is done in vain."""
    path = Path(output) / name if is_folder(output) else Path(output)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: give a folder, or a file that ends in {', '.join(suffixes)}")
    make_folder(path.parent)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent}: this folder cannot be written to")
    return path
