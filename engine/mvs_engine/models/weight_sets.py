"""Finding weights that have never heard a tune: the network's own, ready-made ones, the cache's, or new ones."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from itertools import accumulate
from pathlib import Path

from mvs_engine.corpus import Corpus
from mvs_engine.corpus.tunes import same_tune
from mvs_engine.errors import InputError
from mvs_engine.models.files import load_model
from mvs_engine.models.learning import can_train, learn, learn_features
from mvs_engine.models.spec import Model, Stage
from mvs_engine.networks.archives import packed, unpacked
from mvs_engine.networks.design import Network
from mvs_engine.networks.weights import Weights
from mvs_engine.progress import Progress
from mvs_engine.storage import ENGINE, cache_folder, fingerprint, write_whole

# A change to any of this code may change what is learnt.
LEARNING_CODE = ("networks/*.py", "viewpoints/*.py", "models/*.py")
READY_MADE = files("mvs_resources") / "neural.npz"
REMEMBERED, CACHE_BYTES = 20, 400 << 20
"""How many sets stay in memory, and how much of the disk they may take before the oldest go."""
Learner = Network | str
_locks: dict[str, threading.Lock] = {}
_recent: dict[str, Weights] = {}


@cache
def _code() -> bytes:
    return fingerprint(path.read_bytes() for pattern in LEARNING_CODE for path in sorted(ENGINE.glob(pattern))).encode()


@cache
def _shipped() -> Model:
    return load_model(str(READY_MADE))


def _ready_made(stage: Stage, design: Network) -> Sequence[Weights]:
    """`neural` comes trained on the default corpus, so that it needs neither the extra nor a wait."""
    networks = [n for own in _shipped().stages if own.given == stage.given for n in own.networks] if stage.given else []
    return next((network.weights for network in networks if replace(network, weights=()) == design), ())


def weights_for_tune(
    stage: Stage, learner: Learner, domain: str, corpus: Corpus, tune: str, left_out: Sequence[int], progress: Progress
) -> Weights:
    """`tune` is an outline, and `left_out` the corpus's settings of it. One set serves all the tunes of a fold."""
    settings = {corpus.pieces[piece].outline for piece in left_out}
    if isinstance(learner, Network) and learner.weights:
        for weights in learner.weights:
            if settings.isdisjoint(weights.tunes) and not (tune and same_tune([tune], weights.tunes).any()):
                return weights
        if not can_train():
            raise InputError(
                "the network was trained on this tune, and training it again without needs the “train” extra"
            )
    folds = corpus.usual_folds if left_out and len(set(corpus.tunes)) > 1 else []
    without = sorted(piece for fold in folds if set(fold) & set(left_out) for piece in fold)
    return weights_without(stage, learner, domain, corpus, without, "tune", progress)


def weights_without(
    stage: Stage, learner: Learner, domain: str, corpus: Corpus, left_out: Sequence[int], split: str, progress: Progress
) -> Weights:
    """Those learnt from exactly the rest of the corpus."""
    task = domain, corpus, left_out, split, progress
    if isinstance(learner, str):
        design, make = (learner, stage.system(learner)), partial(learn_features, stage, learner, *task)
    else:
        # Learning online starts from the same weights as the long-term model's.
        network = replace(learner, weights=(), memory=learner.memory.rstrip("+"))
        tunes = corpus.outlines_without(left_out)
        for weights in (*learner.weights, *_ready_made(stage, network)):
            if weights.tunes == tunes:
                return weights
        design, make = (network, stage.systems * network.advised), partial(learn, stage, network, *task)  # type: ignore[assignment]
    recipe = design, stage.given, stage.predicted, stage.attributes, domain, list(left_out), split, corpus.name
    return _cached(fingerprint([_code(), ascii(recipe).encode(), corpus.signature.encode()]), make, progress)


def _cached(key: str, make: Callable[[], Weights], progress: Progress) -> Weights:
    path, lock = cache_folder() / "weights" / f"{key}.npz", _locks.setdefault(key, threading.Lock())
    while not lock.acquire(timeout=0.1):
        progress("Waiting for the model to learn", 0)
    try:
        if (weights := _recent.pop(key, None)) is None:
            try:
                weights = unpacked(path.read_bytes())[1][0]
            except (OSError, InputError, LookupError):
                _keep(path, weights := make())
        _recent[key] = weights
        for old in list(_recent)[:-REMEMBERED]:
            _recent.pop(old, None)
        return weights
    finally:
        lock.release()


def _keep(path: Path, weights: Weights) -> None:
    """Without a cache everything still works, only more slowly next time."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, packed({}, [weights]))
        newest = sorted(path.parent.glob("*.npz"), key=lambda file: -file.stat().st_mtime)
        for file, total in zip(newest, accumulate(file.stat().st_size for file in newest), strict=True):
            if total > CACHE_BYTES:
                file.unlink()
