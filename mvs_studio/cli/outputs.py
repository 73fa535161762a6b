"""Where a command's results go."""

import os
from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

from mvs_engine.errors import InputError
from mvs_engine.exporting import write_score
from mvs_engine.music import Score


def is_folder(output: str) -> bool:
    return Path(output).is_dir() or output.endswith(("/", os.sep)) or not Path(output).suffix


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error


def write(score: Score, path: Path, options: Namespace) -> None:
    """An open score is mostly for other programs to read, so it has labels only if they are asked for."""
    labels = options.labels or ("uk" if options.layout == "closed" else "none")
    write_score(score, path, options.layout, labels.replace("none", ""), options.paper)


def target(output: str, name: str, suffixes: Collection[str]) -> Path:
    """The file given, or `name` in the folder given. It is checked now, so that no work is done in vain."""
    path = Path(output) / name if is_folder(output) else Path(output)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: give a folder, or a file that ends in {', '.join(suffixes)}")
    make_folder(path.parent)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent}: this folder cannot be written to")
    return path
