"""Reading score files into a corpus, on all cores."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mvs_engine.corpus.corpus import Corpus, Piece
from mvs_engine.corpus.tunes import outline
from mvs_engine.errors import InputError
from mvs_engine.formats import read_score
from mvs_engine.music import Score
from mvs_engine.music.slices import Slices, slice_score, unpack
from mvs_engine.progress import Progress

# Starting a process costs about as much as reading this many files.
FILES_PER_WORKER = 40
SHARED_BY_DUPLICATES = 0.9


def import_files(name: str, files: Sequence[Path], progress: Progress) -> Corpus:
    """A file that cannot be used is listed with its reason, and never stops the rest."""
    import joblib

    workers = max(1, min(joblib.cpu_count(), len(files) // FILES_PER_WORKER))
    with joblib.parallel_config("loky", idle_worker_timeout=2):
        results = joblib.Parallel(workers, return_as="generator", batch_size=8)(map(joblib.delayed(_read), files))
    pieces: list[Piece] = []
    kept: list[Slices] = []
    left_out = []
    holders: dict[bytes, list[int]] = {}
    for done, result in enumerate(results, 1):
        progress("Reading the corpus", done / len(files))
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


def _piece(score: Score, name: str, path: str) -> tuple[Piece, Slices]:
    slices = slice_score(score)
    return Piece(name, score.title, path, outline(slices), len(slices)), slices


def _read(path: Path) -> tuple[Piece, Slices] | str:
    try:
        score = read_score(path)
    except InputError as error:
        return str(error)
    if not all(score.voices) and any(score.voices[1:]):
        return f"{path}: it is neither a melody alone nor in four parts"
    return _piece(score, path.stem, str(path))


def _progressions(slices: Slices) -> set[bytes]:
    """Every run of a few chords, in a form that is the same in any key."""
    pitches = unpack(slices["pitch"])
    pitches = pitches[np.diff(slices["pitch"], prepend=0) != 0]
    run = 3 if pitches[:, 1:].any() else 8
    runs = (pitches[start : start + run] for start in range(max(len(pitches) - run + 1, 1)))
    return {np.where(chords, chords - chords[0, 0], 99).tobytes() for chords in runs}
