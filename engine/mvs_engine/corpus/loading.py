"""Finding a corpus by name or path."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from mvs_engine.corpus import cache, hymnal
from mvs_engine.corpus.bach import chorale_files, titled
from mvs_engine.corpus.corpus import Corpus
from mvs_engine.corpus.importing import import_files
from mvs_engine.corpus.note_lists import read_note_lists
from mvs_engine.errors import InputError
from mvs_engine.formats import OTHER_PROGRAMS, READERS
from mvs_engine.progress import Progress, quietly

NAMES = {"bach": "Bach", "hymnal": "Hymnal"}
MAX_FILES = 20_000
_TITLES: dict[str | Path, Callable[[Corpus], Corpus]] = {"bach": titled, "hymnal": hymnal.titled}
_locks: dict[str, threading.Lock] = {}
_loaded: dict[str, tuple[str, Corpus]] = {}


def style_name(source: str | Path) -> str:
    return NAMES.get(str(source)) or Path(source).resolve().name


def load_corpus(source: str | Path | Sequence[str | Path] = "bach", progress: Progress = quietly) -> Corpus:
    """`bach`, `hymnal`, a folder of scores or a JSON file of note lists; or several of those, to be combined.

    While its files are unchanged the same object comes back, and with it the models trained on it.
    """
    sources = [source] if isinstance(source, str | Path) else list(dict.fromkeys(source))
    corpora = tuple(_load(one, progress) for one in sources)
    return corpora[0] if len(corpora) == 1 else _combined(corpora)


@lru_cache(maxsize=2)
def _combined(corpora: tuple[Corpus, ...]) -> Corpus:
    if not corpora:
        raise InputError("at least one corpus is needed")
    return Corpus(
        " + ".join(corpus.name for corpus in corpora),
        tuple(piece for corpus in corpora for piece in corpus.pieces),
        np.concatenate([corpus.slices for corpus in corpora]),
        tuple(reason for corpus in corpora for reason in corpus.left_out),
    )


def _load(source: str | Path, progress: Progress) -> Corpus:
    if source == "bach" and (known := _loaded.get(NAMES["bach"])):
        return known[1]  # The chorales do not change, and to look at them all would hold up every edit.
    path = chorale_files()[0].parent if source == "bach" else hymnal.folder() if source == "hymnal" else Path(source)
    if source == "hymnal" and not path.is_dir():
        raise InputError("the Hymnal has not been downloaded: get it in the Styles panel, or with “mvs download”")
    if not (path := path.resolve()).exists():
        raise InputError(f"{source}: there is no such corpus; give “bach”, “hymnal”, a folder of scores or a JSON file")
    files = chorale_files() if source == "bach" else scores_in(path) if path.is_dir() else [path]
    name = style_name(source)
    with _locks.setdefault(key := name if source == "bach" else f"{name} {path}", threading.Lock()):
        current = cache.stamp(files)
        if key not in _loaded or _loaded[key][0] != current:
            corpus = (
                read_note_lists(path)
                if path.suffix.lower() == ".json" and path.is_file()
                else cache.recall(key, current)
            )
            if corpus is None:
                corpus = import_files(name, files, progress)
                corpus = _TITLES[source](corpus) if source in _TITLES else corpus
                cache.remember(key, current, corpus)
            _loaded[key] = current, corpus
        return _loaded[key][1]


def scores_in(folder: Path) -> list[Path]:
    """Other programs' files are among them, so that the user hears why they were left out. Hidden ones are not."""
    files: list[Path] = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        paths = (Path(place, name) for name in names if not name.startswith("."))
        files += [path for path in paths if path.suffix.lower() in READERS | OTHER_PROGRAMS and path.is_file()]
        if len(files) > MAX_FILES:
            raise InputError(f"{folder}: the folder has more than the limit of {MAX_FILES:,} scores")
    return sorted(files)
