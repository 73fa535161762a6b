"""Reading score files into a corpus, on all cores."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mvs_engine.corpus.corpus import Corpus, Piece
from mvs_engine.corpus.tunes import outline
from mvs_engine.errors import InputError
from mvs_engine.formats import read_source
from mvs_engine.formats.draft import Choices, UnreadTune
from mvs_engine.music import Score
from mvs_engine.music.slices import Slices, slice_score, unpack
from mvs_engine.progress import Progress

# Starting a process costs about as much as reading this many files.
FILES_PER_WORKER = 40
SHARED_BY_DUPLICATES = 0.9
Read = tuple[Piece, Slices] | str
"""A piece, or the reason for leaving one out."""


def import_files(name: str, files: Sequence[Path], progress: Progress) -> Corpus:
    """A file that cannot be used is listed with its reason, and never stops the rest."""
    import joblib

    workers = max(1, min(joblib.cpu_count(), len(files) // FILES_PER_WORKER))
    # A file is tens of thousands of elements, none of them garbage.
    with joblib.parallel_config("loky", idle_worker_timeout=2, initializer=gc.set_threshold, initargs=(100_000,)):
        results = joblib.Parallel(workers, return_as="generator", batch_size=8)(map(joblib.delayed(_read), files))
    pieces: list[Piece] = []
    kept: list[Slices] = []
    left_out = []
    holders: dict[bytes, list[int]] = {}
    for result in _reporting(results, len(files), progress):
        if isinstance(result, str):
            left_out.append(result)
            continue
        piece, slices = result
        progressions = _progressions(slices)
        shared = np.bincount([index for step in progressions for index in holders.get(step, ())], minlength=1)
        if shared.max() > SHARED_BY_DUPLICATES * len(progressions):
            left_out.append(f"{piece.path}: it is the same setting as {pieces[shared.argmax()].name}")
            continue
        for step in progressions:
            holders.setdefault(step, []).append(len(pieces))
        pieces.append(piece)
        kept.append(slices)
    if not pieces:
        raise InputError(f"{name}: no score here can be used" + "".join(f" ({why})" for why in left_out[:1]))
    return Corpus(name, tuple(pieces), np.concatenate(kept), tuple(left_out))


def corpus_of(name: str, scores: Sequence[Score]) -> Corpus:
    """From scores in memory, all of which are used."""
    if not scores:
        raise InputError(f"{name}: a corpus needs at least one score")
    pieces, sliced = zip(*(_piece(score, score.title, "") for score in scores), strict=True)
    return Corpus(name, pieces, np.concatenate(sliced))


def _reporting(results: Iterable[list[Read]], count: int, progress: Progress) -> Iterator[Read]:
    for done, found in enumerate(results, 1):
        progress("Reading the corpus", done / count)
        yield from found


def _piece(score: Score, name: str, path: str, tune: int = 0) -> tuple[Piece, Slices]:
    slices = slice_score(score)
    return Piece(name, score.title, path, outline(slices), len(slices), tune), slices


def _read(path: Path) -> list[Read]:
    """Every tune in a file."""
    found: list[Read] = []
    count = 1
    while (tune := len(found)) < count:
        try:
            source = read_source(path, Choices(tune))
            count, score = len(source.tunes), source.score
            if not all(score.voices) and any(score.voices[1:]):
                raise InputError(f"{path}: it is neither a melody alone nor in four parts")
            found.append(_piece(score, path.stem + f" {tune + 1}" * (count > 1), str(path), tune))
        except InputError as error:
            count = max(count, error.tunes if isinstance(error, UnreadTune) else 0)
            found.append(f"{error}{f' (tune {tune + 1})' * (count > 1)}")
        except Exception as error:  # Even a fault of ours must not cost the other files.
            found.append(f"{path}: something unexpected went wrong ({type(error).__name__}: {error})")
    return found


def _progressions(slices: Slices) -> set[bytes]:
    """Every run of a few chords, in a form that is the same in any key."""
    pitches = unpack(slices["pitch"])
    pitches = pitches[np.diff(slices["pitch"], prepend=0) != 0]
    run = 3 if pitches[:, 1:].any() else 8
    runs = (pitches[start : start + run] for start in range(max(len(pitches) - run + 1, 1)))
    return {np.where(chords, chords - chords[0, 0], 99).tobytes() for chords in runs}
