"""What a network has learnt."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from mvs_engine.storage import fingerprint

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Weights:
    corpus: str
    tunes: tuple[str, ...]
    """The outline of each piece that it has heard, so that it is never asked about one of them."""
    symbols: Arrays
    """What its inputs and outputs stand for."""
    arrays: Arrays

    @cached_property
    def _identity(self) -> str:
        every = sorted({**self.symbols, **self.arrays}.items())
        return fingerprint([ascii((self.corpus, self.tunes)).encode(), *(array.tobytes() for _, array in every)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)
