"""The ready lessons, each a small project with a few steps."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files

import msgspec

from mvs_engine.generation.settings import Settings
from mvs_engine.models.spec import Model
from mvs_engine.music.shorthand import typed_score
from mvs_studio.state import edits
from mvs_studio.state.document import Document
from mvs_studio.state.studio import OPENING_MODELS


class Step(msgspec.Struct, frozen=True):
    text: str
    notes: tuple[int, int] = (0, 0)
    """The melody notes to select, as a slice."""


class Lesson(msgspec.Struct, frozen=True):
    title: str
    key: str
    voices: tuple[str, ...]
    steps: tuple[Step, ...]
    pickup: int = 0
    reader: str = "v3"
    over_the_bass: bool = False
    """Whether it opens with its bass locked, and harmonised over that."""


def lessons() -> list[Lesson]:
    text = (files("mvs_resources") / "lessons.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, list[Lesson]])["lesson"]


def lesson_document(lesson: Lesson, models: Mapping[str, Model]) -> Document:
    """Its words are about Bach, so that is its style."""
    tune = typed_score(*lesson.voices, key=lesson.key, pickup=lesson.pickup, title=lesson.title)
    plain = Document(tuple(models[name] for name in OPENING_MODELS), settings=Settings(texture="plain"))
    document = edits.opened(plain, tune, models[lesson.reader], None, fresh=False)
    if lesson.over_the_bass:
        document = edits.harmonised(replace(document, locks=((), (), (), tune.voices[3])))
    document.origin.saved = document
    return document
