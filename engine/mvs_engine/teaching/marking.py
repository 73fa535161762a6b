"""Marking exercises, as they stand."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mvs_engine.corpus import Corpus
from mvs_engine.corpus.loading import scores_in
from mvs_engine.errors import InputError
from mvs_engine.formats import read_source
from mvs_engine.formats.draft import tidy
from mvs_engine.music import VOICE_NAMES, Key, Score
from mvs_engine.music.editing import in_key
from mvs_engine.music.slices import slice_score, unpack
from mvs_engine.progress import Progress, quietly
from mvs_engine.storage import fingerprint
from mvs_engine.teaching.rarities import Rarity, rarities
from mvs_engine.teaching.repairing import Repair, repair_for
from mvs_engine.teaching.trials import Trials
from mvs_engine.theory.analysis import Label, analyse
from mvs_engine.theory.checker import Finding, check
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.words import listed

MOST_REPAIRS = 100
"""In one exercise. Each is confirmed on the whole piece."""


@dataclass(frozen=True)
class Verdict:
    """The teacher's, on one finding or on the whole exercise."""

    dismissed: bool = False
    comment: str = ""


@dataclass(frozen=True)
class Script:
    """One student's work."""

    student: str
    score: Score | None = None
    problem: str = ""
    """Why there is no score."""
    identity: str = ""
    """It is the same whenever this file, with these contents, is marked."""
    labels: tuple[Label, ...] = ()
    findings: tuple[Finding, ...] = ()
    repairs: tuple[Repair, ...] = ()
    rarities: tuple[Rarity, ...] = ()
    complete: float = 0
    """The share of its length that has four voices."""
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    """By `name_of` each finding. The empty name is the whole exercise's."""

    def verdict(self, finding: Finding | None) -> Verdict:
        return self.verdicts.get(name_of(finding), Verdict())

    def judged(self, finding: Finding | None, verdict: Verdict) -> "Script":
        return replace(self, verdicts={**self.verdicts, name_of(finding): verdict})

    @property
    def upheld(self) -> list[Finding]:
        return [finding for finding in self.findings if not self.verdict(finding).dismissed]

    @property
    def state(self) -> str:
        """How much of it has been written, as a sentence, unless all has."""
        if not self.score or self.complete > 0.995:
            return self.problem
        missing = [name for name, notes in zip(VOICE_NAMES, self.score.voices, strict=True) if not notes]
        lack = f"There is no {listed(missing, 'or')}" if missing else f"{self.complete:.0%} of it has four voices"
        return f"{lack}. It is marked as it stands."


def name_of(finding: Finding | None) -> str:
    return f"{finding.rule.name} {finding.time} {finding.voices}" if finding else ""


def mark_score(student: str, score: Score, corpus: Corpus, book: RuleBook | None = None, dialect: str = "uk") -> Script:
    slices, findings, labels = slice_score(score), check(score, book), analyse(score)
    complete = slices["ticks"][(unpack(slices["pitch"]) > 0).all(axis=1)].sum() / slices["ticks"].sum()
    trials = Trials(score, book or RuleBook(), labels)
    mends = [repair_for(trials, fault) for fault in findings[:MOST_REPAIRS]]
    unusual = rarities(score, findings, corpus, dialect)
    return Script(student, score, "", "", labels, tuple(findings), tuple(mends), tuple(unusual), float(complete))


def mark(
    paths: Iterable[Path | str],
    corpus: Corpus,
    book: RuleBook | None = None,
    dialect: str = "uk",
    progress: Progress = quietly,
    key: Key | None = None,
) -> list[Script]:
    """Files, or folders of them. A student is named after the file, and one that cannot be read is listed with why.

    A `key` overrules the one that each exercise seems to start in.
    """
    files = _students([Path(path) for path in paths])
    scripts = []
    for done, (student, path) in enumerate(files.items()):
        progress("Marking", done / len(files))
        try:
            source = read_source(path)
            script = mark_score(student, in_key(source.score, key) if key else source.score, corpus, book, dialect)
            scripts.append(replace(script, identity=fingerprint([path.name.encode(errors="replace"), source.data])))
        except InputError as error:
            scripts.append(Script(student, problem=f"It cannot be read: {str(error).removeprefix(f'{path}: ')}."))
        except Exception as error:  # Even a fault of ours must not cost the rest of the class.
            scripts.append(
                Script(student, problem=f"Something unexpected went wrong ({type(error).__name__}: {error}).")
            )
    return scripts


def _students(paths: Sequence[Path]) -> dict[str, Path]:
    """A class's work is often a folder for each student, with files of one name."""
    found: dict[Path, str] = {}
    for path in paths:
        inside = scores_in(path) if path.is_dir() else []
        if path.is_dir() and not inside:
            raise InputError(f"{path}: there are no scores in this folder")
        found |= {file: " - ".join(file.relative_to(path).with_suffix("").parts) for file in inside} or {
            path: path.stem
        }
    uses, students = Counter[str](), {}
    for path, name in sorted(found.items(), key=lambda one: one[1].casefold()):
        unique = name = tidy(name) or "Unnamed"
        while uses[unique.casefold()]:
            uses[name.casefold()] += 1
            unique = f"{name} ({uses[name.casefold()]})"
        uses[unique.casefold()], students[unique] = 1, path
    return students
