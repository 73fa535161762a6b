"""Small things that are remembered from one day to the next."""

from collections.abc import Iterable
from typing import cast

from PySide6.QtCore import QLocale, QSettings

from mvs_engine.storage import data_folder

PAPERS = ("A4", "Letter")


def _settings() -> QSettings:
    return QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)


def recalled(key: str) -> list[str]:
    return [str(text) for text in cast(list[object], _settings().value(key, [], list)) if text]


def remember(key: str, texts: Iterable[str]) -> None:
    _settings().setValue(key, list(dict.fromkeys(texts)))


def paper() -> str:
    """As last chosen, or else as is usual where the user lives."""
    usual = "Letter" if QLocale.system().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada) else "A4"
    return next((name for name in recalled("paper") if name in PAPERS), usual)
