"""Putting questions to the explainers, which all live in one background thread."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TypeVar

from mvs_engine.corpus import load_corpus
from mvs_engine.explanation.explainer import Explainer
from mvs_studio.state.document import Take
from mvs_studio.state.jobs import Jobs

T = TypeVar("T")
REMEMBERED = 4
"""Explainers, each of which holds a copy of its model's counts."""


class Explaining:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._explainer = lru_cache(REMEMBERED)(_explainer)

    def ask(
        self,
        key: Hashable,
        take: Take,
        question: Callable[[Explainer], T],
        answered: Callable[[T], object],
        refused: Callable[[str], object] | None = None,
    ) -> bool:
        """Returns False if the take is unfinished, or has nothing that its model can read."""
        self._jobs.cancel(key)
        if readable := bool(take.outcome and take.outcome.profile):
            self._jobs.start(key, "explain", lambda _: question(self._explainer(take)), answered, refused)
        return readable


def _explainer(take: Take) -> Explainer:
    return Explainer(take.score, take.model, load_corpus(take.corpus), take.settings, take.locked)
