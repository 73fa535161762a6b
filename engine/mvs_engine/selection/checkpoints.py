"""The state of a selection, kept as JSON in the user's data folder until it is finished."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from mvs_engine.corpus import Corpus
from mvs_engine.models.files import model_data, parse_model
from mvs_engine.models.spec import Model
from mvs_engine.selection.plan import Plan
from mvs_engine.selection.rounds import Branch, Search
from mvs_engine.storage import data_folder, fingerprint, write_whole
from mvs_engine.viewpoints.notation import Viewpoint

_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError)


class Round(NamedTuple):
    task: str
    number: int
    bits: float
    """For this task, a chord."""
    added: tuple[str, ...]
    deleted: tuple[str, ...]
    tuning: str
    tried: int

    @property
    def changes(self) -> str:
        changes = [*(f"+ {text}" for text in self.added), *(f"− {text}" for text in self.deleted)]
        return "; ".join(changes) or self.tuning or "no change"


@dataclass
class Selection:
    model: Model
    rounds: list[Round] = field(default_factory=list)
    finished: int = 0
    """How many systems are done."""
    search: Search | None = None
    bits_per_chord: float = 0.0
    """Of the finished model, on the folds that it was selected on."""


def _folder() -> Path:
    return data_folder() / "selections"


class Checkpoint:
    def __init__(self, start: Model, corpus: Corpus, plan: Plan) -> None:
        self.start, self.plan = start, plan
        self._request = {"name": start.name, "start": model_data(start), "plan": asdict(plan)}
        self._path = _folder() / f"{corpus.signature}-{fingerprint([json.dumps(self._request).encode()])}.json"

    @classmethod
    def latest(cls, corpus: Corpus) -> "Checkpoint | None":
        """The unfinished selection on this corpus that was last worked on."""
        with suppress(*_DAMAGE):
            newest = max(_folder().glob(f"{corpus.signature}-*.json"), key=lambda path: path.stat().st_mtime)
            data = json.loads(newest.read_bytes())
            return cls(parse_model(data["start"], data["name"]), corpus, Plan(**_with_tuples(data["plan"])))
        return None

    def recall(self) -> Selection:
        """A fresh start, if there is no file or it is damaged."""
        with suppress(*_DAMAGE):
            data = json.loads(self._path.read_bytes())
            model = replace(self.start, stages=parse_model(data["model"], "").stages)
            rounds = [Round(**_with_tuples(entry)) for entry in data["rounds"]]
            return Selection(model, rounds, int(data["finished"]), data["search"] and _search(data["search"]))
        return Selection(self.start)

    def remember(self, state: Selection) -> None:
        data = self._request | {
            "model": model_data(state.model),
            "rounds": [entry._asdict() for entry in state.rounds],
            "finished": state.finished,
            "search": state.search and _search_data(state.search),
        }
        # Without a checkpoint the selection still runs; it only cannot be resumed.
        with suppress(OSError):
            _folder().mkdir(parents=True, exist_ok=True)
            write_whole(self._path, json.dumps(data, default=str).encode())

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()


def _with_tuples(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}


def _search_data(search: Search) -> dict[str, Any]:
    return vars(search) | {"gains": list(search.gains.items()), "rejected": list(search.rejected)}


def _search(data: dict[str, Any]) -> Search:
    parse = Viewpoint.parse
    branches = [Branch(tuple(map(parse, own)), bits, tuple(map(parse, stems))) for own, bits, stems in data["branches"]]
    gains = {parse(text): gain for text, gain in data["gains"]}
    return Search(branches, data["number"], data["delta"], gains, set(map(parse, data["rejected"])))
