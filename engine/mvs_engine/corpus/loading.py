"""Finding a corpus by name or path."""

import threading
from pathlib import Path

from mvs_engine.corpus import cache
from mvs_engine.corpus.bach import chorale_files, titled
from mvs_engine.corpus.corpus import Corpus
from mvs_engine.corpus.importing import import_files
from mvs_engine.corpus.note_lists import read_note_lists
from mvs_engine.errors import InputError
from mvs_engine.formats import READERS
from mvs_engine.progress import Progress, quietly

_loading = threading.Lock()
_loaded: dict[str, tuple[str, Corpus]] = {}


def load_corpus(source: str | Path = "bach", progress: Progress = quietly) -> Corpus:
    """`bach`, a folder of scores, or a JSON file of note lists.

    While its files are unchanged the same object comes back, and with it the models trained on it.
    """
    path = Path(source).resolve()
    if source == "bach":
        files = chorale_files()
        path = files[0].parent
    elif path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.suffix.lower() in READERS and file.is_file())
    elif path.is_file():
        files = [path]
    else:
        raise InputError(f"{source}: there is no such corpus; give “bach”, a folder of scores or a JSON file")
    name = "Bach" if source == "bach" else path.name
    with _loading:
        key, current = f"{name} {path}", cache.stamp(files)
        if key not in _loaded or _loaded[key][0] != current:
            corpus = read_note_lists(path) if path.is_file() else cache.recall(key, current)
            if corpus is None:
                corpus = import_files(name, files, progress)
                corpus = titled(corpus) if source == "bach" else corpus
                cache.remember(key, current, corpus)
            _loaded[key] = current, corpus
        return _loaded[key][1]
