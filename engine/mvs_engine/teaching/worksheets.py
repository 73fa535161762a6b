"""Exercises made from a harmonisation, each with its answer key."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mvs_engine.engraving.mei import Row, captions_for
from mvs_engine.errors import InputError
from mvs_engine.music import Score
from mvs_engine.music.editing import cleared
from mvs_engine.music.notation import CLOSED_SCORE
from mvs_engine.music.score import sounding
from mvs_engine.music.writing import with_voices
from mvs_engine.storage import write_file
from mvs_engine.teaching.handouts import HANDOUT_WRITERS, Handout, fault_line, numbered, ringed
from mvs_engine.teaching.planting import USUAL_FAULTS, plant
from mvs_engine.teaching.repairing import mended
from mvs_engine.theory.analysis import analyse
from mvs_engine.theory.checker import Finding, check
from mvs_engine.theory.numerals import DIALECTS
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.words import counted

NAME_LINE = f"Name {'_' * 36}     Date {'_' * 16}"
ONE_ANSWER = "This is one good answer among many."


class Kind(NamedTuple):
    title: str
    given: tuple[int, ...]
    """The voices that are printed in full."""
    instruction: str


KINDS = {
    "inner": Kind("Add the inner parts", (0, 3), "Add alto and tenor to make the chords shown."),
    "bass": Kind(
        "Add the bass and cadences",
        (0,),
        "Choose and name the cadences first. Then write the rest of the bass, and label your chords.",
    ),
    "figured": Kind("Realise a figured bass", (3,), "Add soprano, alto and tenor above this figured bass."),
    "labels": Kind(
        "Label the chords", (0, 1, 2, 3), "Label each chord, show any change of key, and name the cadences."
    ),
    "errors": Kind(
        "Find the errors", (0, 1, 2, 3), "This has {faults}. Ring the notes, and name the rule that is broken."
    ),
}


@dataclass(frozen=True)
class Exercise:
    kind: str = "inner"
    dialect: str = "uk"
    faults: int = 5
    fault_kinds: tuple[str, ...] = USUAL_FAULTS
    seed: int = 1
    book: RuleBook = field(default_factory=RuleBook)

    def __post_init__(self) -> None:
        for value, choices in ((self.kind, KINDS), (self.dialect, DIALECTS)):
            if value not in choices:
                raise InputError(f"“{value}” is not one of {', '.join(choices)}")


@dataclass(frozen=True)
class Worksheet:
    sheet: Handout
    key: Handout
    faults: tuple[Finding, ...] = ()
    """Those that are to be found."""

    def files(self, path: Path, paper: str = "A4") -> tuple[bytes, bytes]:
        """The contents of the sheet and of its key, in the format that the extension names."""
        if not (writer := HANDOUT_WRITERS.get(path.suffix.lower())):
            raise InputError(f"{path}: the name must end in one of {', '.join(HANDOUT_WRITERS)}")
        return writer(self.sheet, paper), writer(self.key, paper)

    def write(self, path: Path | str, paper: str = "A4") -> tuple[Path, Path]:
        """The key goes beside the sheet, with `-key` added to its name."""
        paths = Path(path), key_path(Path(path))
        for target, contents in zip(paths, self.files(paths[0], paper), strict=True):
            write_file(target, contents)
        return paths


def key_path(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-key")


def make_worksheet(score: Score, exercise: Exercise | None = None) -> Worksheet:
    exercise = exercise or Exercise()
    if not all(score.voices) or not (labels := analyse(score)):
        raise InputError("a worksheet needs all four voices: harmonise the tune first")
    if exercise.kind == "errors":
        return _errors(score, exercise)
    kind, dialect = KINDS[exercise.kind], "figures" if exercise.kind == "figured" else exercise.dialect
    below, above = captions_for(score, labels, dialect)
    first = sounding(score.melody, labels[0].start)
    given = _given(score, kind.given, first.end if first else labels[0].end)
    blanks = [(time, "________") for time, _ in above]
    captions = {
        "bass": (below[:1], blanks),
        "labels": ([*below[:1], *((time, "___") for time, _ in below[1:])], blanks),
    }.get(exercise.kind, (below, []))
    row = Row(given, CLOSED_SCORE, *captions, unfinished=given is not score)
    shown = (score, dialect) if captions[0] is below else None
    sheet = Handout(score.title, row, (NAME_LINE, f"{kind.instruction} The key is {score.key}."), labels=shown)
    note = f"{kind.title}. {ONE_ANSWER * (given is not score)}".strip()
    key = Handout(f"Answers: {score.title}", Row(score, CLOSED_SCORE, below, above), (note,), labels=(score, dialect))
    return Worksheet(sheet, key)


def _given(score: Score, voices: tuple[int, ...], opening: int) -> Score:
    """The other voices keep their notes of the opening chord."""
    if len(voices) == 4:
        return score
    kept = [
        notes if voice in voices else cleared(notes, opening, score.bars[-1].end)
        for voice, notes in enumerate(score.voices)
    ]
    if 0 not in voices:
        kept[3] = tuple(note._replace(fermata=note.end in score.pauses) for note in kept[3])
    return with_voices(score, kept)


def _errors(score: Score, exercise: Exercise) -> Worksheet:
    """The piece's own faults are repaired first. Any that cannot be are counted, and listed, with the planted ones."""
    clean = mended(score, exercise.book)
    faulty = plant(clean, exercise.faults, exercise.fault_kinds, exercise.book, exercise.seed)
    faults = check(faulty, exercise.book)
    instruction = KINDS["errors"].instruction.format(faults=counted(len(faults), "fault"))
    sheet = Handout(score.title, Row(faulty), (NAME_LINE, f"{instruction} The key is {score.key}."))
    below = captions_for(faulty, analyse(faulty), exercise.dialect)[0]
    above = numbered([fault.time for fault in faults], range(1, len(faults) + 1))
    row = Row(faulty, CLOSED_SCORE, below, above, ringed=ringed(faulty, faults))
    lines = [fault_line(number, fault) for number, fault in enumerate(faults, 1)]
    key = Handout(
        f"Answers: {score.title}", row, ("Find the errors.",), tuple(lines), labels=(faulty, exercise.dialect)
    )
    return Worksheet(sheet, key, tuple(faults))
