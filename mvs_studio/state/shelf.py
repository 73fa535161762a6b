"""The models on offer: the built-in ones, and the user's own, which are kept from one day to the next."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from mvs_engine.errors import InputError
from mvs_engine.models.files import load_model, model_names, save_model
from mvs_engine.models.spec import Model
from mvs_engine.storage import data_folder, fingerprint


class Shelf(QObject):
    changed = Signal()

    @cached_property
    def built_in(self) -> dict[str, Model]:
        return {name: load_model(name) for name in model_names()}

    @cached_property
    def own(self) -> dict[str, Model]:
        own: dict[str, Model] = {}
        for path in sorted((data_folder() / "models").glob("*.json")):
            with suppress(InputError):
                model = _named(load_model(path), self.built_in | own)
                own[model.name] = model
        return own

    @property
    def models(self) -> dict[str, Model]:
        return self.built_in | self.own

    def add(self, model: Model) -> Model:
        """Returns it as it is now known. Nothing on the shelf is ever replaced."""
        for other in self.models.values():
            if replace(model, name=other.name) == other:
                return other
        model = _named(model, self.models)
        self.own[model.name] = model
        self.changed.emit()
        save_model(model, _path(model))
        return model

    def remove(self, model: Model) -> None:
        del self.own[model.name]
        self.changed.emit()
        with suppress(OSError):
            _path(model).unlink()


def _named(model: Model, others: dict[str, Model]) -> Model:
    """A user's model goes by its title, which is never that of another."""
    taken = {text for other in others.values() for text in (other.name, other.title)}
    titles = (f"{model.title} ({number})" if number > 1 else model.title for number in range(1, len(taken) + 2))
    title = next(title for title in titles if title not in taken)
    return replace(model, name=title, title=title)


def _path(model: Model) -> Path:
    return data_folder() / "models" / f"{fingerprint([ascii(model.title).encode()])}.json"
