"""A document as a project file: plain JSON, which docs/files.md describes.

It holds the engine's own `Score` and `Settings` field by field. A change to either needs a new
VERSION, and a migration from the files in tests/projects/.
"""

from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np

from mvs_engine.errors import InputError
from mvs_engine.formats import bytes_of
from mvs_engine.formats.limits import MAX_BYTES
from mvs_engine.formats.soundness import check_score, check_voices
from mvs_engine.formats.unpacking import text_of
from mvs_engine.generation.settings import Settings
from mvs_engine.models.files import model_data, parse_model
from mvs_engine.models.scoring import Profile
from mvs_engine.models.spec import Model
from mvs_engine.music import Score, Voice
from mvs_studio.state.document import Document, Kept, Origin, Outcome, Take

T = TypeVar("T")
SUFFIX, VERSION = ".mvs", 1


class _Heading(msgspec.Struct):
    format: Literal["MVS Studio project"]
    version: int


class _Result(msgspec.Struct):
    score: Score
    notices: tuple[str, ...]
    ticks: list[int]
    surprise: list[list[float]]
    entropy: list[list[float]]
    survivors: list[list[int]]


class _Take(msgspec.Struct, omit_defaults=True):
    tune: int
    model: int
    corpus: tuple[str, ...]
    settings: Settings | None
    fixed: tuple[Voice, ...]
    result: _Result | None
    locked: tuple[Voice, ...] | None = None
    """None if all that is fixed was locked."""


class _Project(_Heading):
    """Numbers stand for entries of the first three lists. The first tune is the open one."""

    tunes: list[Score]
    models: list[tuple[str, dict[str, Any]]]
    takes: list[_Take]
    chosen_models: list[int]
    corpus: tuple[str, ...]
    settings: Settings
    thresholds: tuple[tuple[str, str, float], ...]
    locks: tuple[Voice, ...]
    own: int
    shows_own: bool
    versions: list[int]
    beside: list[int]
    listed: list[tuple[int, str, bool]]


def _number(table: list[T], entry: T) -> int:
    if entry not in table:
        table.append(entry)
    return table.index(entry)


def encode(document: Document) -> bytes:
    if not document.tune or not document.own:
        raise InputError("there is no tune to save")
    tunes, models = [document.tune], list(document.models)
    takes = list(dict.fromkeys([document.own, *document.versions, *document.beside, *(k.take for k in document.takes)]))
    stored = [_stored(take, _number(tunes, take.tune), _number(models, take.model)) for take in takes]
    project = _Project(
        "MVS Studio project",
        VERSION,
        tunes,
        [(model.name, model_data(model)) for model in models],
        stored,
        list(range(len(document.models))),
        document.corpus,
        document.settings,
        document.thresholds,
        document.locks,
        0,
        document.shows_own,
        list(map(takes.index, document.versions)),
        list(map(takes.index, document.beside)),
        [(takes.index(take), name, starred) for take, name, starred in document.takes],
    )
    data = msgspec.json.encode(project, order="deterministic")
    if len(data) > MAX_BYTES:
        raise InputError(
            f"the project would be larger than the limit of {MAX_BYTES >> 20} MB; export its takes instead"
        )
    return data


def _stored(take: Take, tune: int, model: int) -> _Take:
    locked = None if take.locked == take.fixed else take.locked
    return _Take(tune, model, take.corpus, take.settings, take.fixed, _result(take.outcome), locked)


def _result(outcome: Outcome | None) -> _Result | None:
    if not outcome:
        return None
    profile = outcome.profile
    arrays = (profile.ticks, profile.surprise, profile.entropy, profile.survivors) if profile else np.empty((4, 0))
    return _Result(outcome.score, outcome.notices, *(array.tolist() for array in arrays))


def read_project(path: Path) -> Document:
    """It needs no corpus."""
    text = text_of(bytes_of(path))
    try:
        if msgspec.json.decode(text, type=_Heading).version > VERSION:
            raise InputError("it was saved by a newer MVS Studio")
        return _document(msgspec.json.decode(text, type=_Project), path)
    except (msgspec.MsgspecError, ValueError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: the project cannot be opened ({error})") from error


def _document(project: _Project, path: Path) -> Document:
    models, tune = [parse_model(data, name) for name, data in project.models], project.tunes[0]
    for score in project.tunes:
        check_score(score)
    check_voices(project.locks, tune.bars[0].start, tune.bars[-1].end)
    takes = [_take(take, project.tunes[take.tune], models[take.model]) for take in project.takes]
    document = Document(
        models=tuple(models[number] for number in project.chosen_models),
        tune=tune,
        corpus=project.corpus,
        settings=project.settings,
        thresholds=project.thresholds,
        locks=project.locks,
        own=takes[project.own],
        shows_own=project.shows_own,
        versions=tuple(takes[number] for number in project.versions),
        beside=tuple(takes[number] for number in project.beside),
        takes=tuple(Kept(takes[number], name, starred) for number, name, starred in project.listed),
        origin=Origin(path),
    )
    if not document.models or not document.corpus:
        raise InputError("it has no model or no style")
    for model in document.models:
        document.settings_for(model).thresholds_for(model)
    document.origin.saved = document
    return document


def _take(stored: _Take, tune: Score, model: Model) -> Take:
    take, profile = Take(tune, model, stored.corpus, stored.settings, stored.fixed, stored.locked or stored.fixed), None
    for voices in (take.fixed, take.locked):
        check_voices(voices, tune.bars[0].start, tune.bars[-1].end)
    if result := stored.result:
        check_score(result.score)
        if result.ticks:
            shape = len(model.tasks), len(result.ticks)
            surprise, entropy = (np.array(bits, float).reshape(shape) for bits in (result.surprise, result.entropy))
            survivors = np.array(result.survivors, int).reshape(shape)
            profile = Profile(tuple(model.tasks), np.array(result.ticks, np.int32), surprise, entropy, survivors)
        take.outcome = Outcome.of(result.score, profile, result.notices)
    return take
