"""Everything that undo restores. A document never changes; an edit makes a new one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mvs_engine.formats.draft import Source
from mvs_engine.generation.settings import Settings
from mvs_engine.models.files import load_model
from mvs_engine.models.scoring import Profile
from mvs_engine.models.spec import Model
from mvs_engine.music import Score, Voice
from mvs_engine.theory.analysis import Label, analyse
from mvs_engine.theory.checker import Finding, check
from mvs_engine.theory.rules.book import RuleBook

NO_NOTES: tuple[Voice, ...] = ((), (), (), ())


@dataclass(frozen=True)
class Outcome:
    score: Score
    labels: tuple[Label, ...]
    profile: Profile | None
    notices: tuple[str, ...] = ()
    _findings: dict[RuleBook, list[Finding]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, score: Score, profile: Profile | None, notices: tuple[str, ...]) -> "Outcome":
        return cls(score, analyse(score) if any(score.voices[1:]) else (), profile, notices)

    def findings(self, book: RuleBook) -> list[Finding]:
        if book not in self._findings:
            self._findings[book] = check(self.score, book)
        return self._findings[book]


@dataclass(eq=False)
class Take:
    """A request for one setting of a tune, and in time its outcome.

    The request decides the outcome, so a result can never be stale: it lands on the take that
    asked for it, and is seen only while a document shows that take.
    """

    tune: Score
    model: Model
    corpus: tuple[str, ...]
    settings: Settings | None = None
    """None for a setting that is only read: the tune's own or, if notes are `fixed`, one that the user has edited."""
    fixed: tuple[Voice, ...] = NO_NOTES
    locked: tuple[Voice, ...] = NO_NOTES
    """Those of `fixed` that the user had locked. The rest are kept from an earlier take."""
    before: Score | None = None
    """What this one replaced when a threshold or a few chords were changed."""
    outcome: Outcome | None = None
    growing: Profile | None = None
    failure: str = ""

    @property
    def edited(self) -> bool:
        return not self.settings and any(self.fixed)

    @cached_property
    def baseline(self) -> "Take | None":
        """A tune that a melody network reads is also read by version 0, for comparison."""
        return Take(self.tune, load_model("v0"), self.corpus) if self.model.melodic and self.model.networks else None

    @property
    def title(self) -> str:
        return self.model.title if self.settings else f"{self.model.title}, edited" if self.edited else "As written"

    @property
    def score(self) -> Score:
        """The best that can be shown for now."""
        waiting = self.before or replace(self.tune, voices=(self.tune.melody, *self.fixed[1:]))
        return self.outcome.score if self.outcome else waiting if self.settings or self.edited else self.tune

    @property
    def profile(self) -> Profile | None:
        return self.outcome.profile if self.outcome else self.growing


class Kept(NamedTuple):
    """An entry in the list of takes."""

    take: Take
    name: str
    starred: bool = False


@dataclass(eq=False)
class Origin:
    """Where a piece of work is saved. All its documents share one, so undo cannot save it over another's file."""

    path: Path | None = None
    saved: "Document | None" = None
    """As it was last saved or, with no `path`, as it was opened. None if it cannot be had again."""


@dataclass(frozen=True)
class Document:
    models: tuple[Model, ...]
    """Those that Harmonise uses."""
    tune: Score | None = None
    """With any lower voices that its file has."""
    corpus: tuple[str, ...] = ("bach",)
    settings: Settings = field(default_factory=Settings)
    thresholds: tuple[tuple[str, str, float], ...] = ()
    """The model, task and value of each that was set by hand."""
    locks: tuple[Voice, ...] = NO_NOTES
    own: Take | None = None
    shows_own: bool = True
    versions: tuple[Take, ...] = ()
    beside: tuple[Take, ...] = ()
    """Earlier takes brought back to stand with the versions."""
    takes: tuple[Kept, ...] = ()
    source: Source | None = None
    origin: Origin = field(default_factory=Origin)

    @property
    def unsaved(self) -> bool:
        """A tune that has only been opened and harmonised can be had again with a click, so that is not work."""
        saved = self.origin.saved
        if not saved or self.origin.path:
            return self.tune is not None and self != saved
        tried = len(self.takes) > len(self.versions) or any(take.fixed != saved.locks for take in self.versions)
        named = any(starred or not name.startswith(take.model.title) for take, name, starred in self.takes)
        return self.tune != saved.tune or self.locks != saved.locks or tried or named

    @property
    def rows(self) -> tuple[Take, ...]:
        return (*self.versions, *self.beside, *(self.as_written if self.shows_own or not self.versions else ()))

    @property
    def as_written(self) -> tuple[Take, ...]:
        return tuple(filter(None, [self.own, self.own and self.own.baseline]))

    def settings_for(self, model: Model) -> Settings:
        named = tuple((task, share) for name, task, share in self.thresholds if name == model.name)
        return replace(self.settings, thresholds=named)

    def name_of(self, take: Take) -> str:
        names = (kept.name for kept in self.takes if kept.take is take and take in self.beside)
        return next(names, take.model.title if take in self.as_written and len(self.as_written) > 1 else take.title)


class Selection(NamedTuple):
    """The score, the plot and the panels all share it. The chord at `start` is the one explained."""

    row: int
    start: int
    end: int
    voice: int | None = None
