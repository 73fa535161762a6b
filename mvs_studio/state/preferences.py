"""Small things that are remembered from one day to the next."""

from collections.abc import Iterable
from typing import cast

from PySide6.QtCore import QSettings

from mvs_engine.storage import data_folder


def _settings() -> QSettings:
    return QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)


def recalled(key: str) -> list[str]:
    return [str(text) for text in cast(list[object], _settings().value(key, [], list)) if text]


def remember(key: str, texts: Iterable[str]) -> None:
    _settings().setValue(key, list(dict.fromkeys(texts)))
