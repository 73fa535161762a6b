"""What comes of marking: a page for each student, and a table and a summary for the class."""

from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from mvs_engine.engraving.mei import Row, captions_for
from mvs_engine.explanation.tables import write_csv
from mvs_engine.music import Score
from mvs_engine.music.notation import CLOSED_SCORE
from mvs_engine.teaching.handouts import HANDOUT_WRITERS, Handout, fault_line, numbered, ringed
from mvs_engine.teaching.marking import Script
from mvs_engine.teaching.repairing import repair_sentence
from mvs_engine.theory.rules import Rule
from mvs_engine.words import counted

Files = list[tuple[str, bytes]]
"""The name and contents of each."""


class Tally(NamedTuple):
    rule: Rule
    students: int
    faults: int


def commonest_faults(scripts: Sequence[Script]) -> list[Tally]:
    """By how many students make them. Dismissed findings do not count."""
    faults = Counter(finding.rule for script in scripts for finding in script.upheld)
    students = Counter(rule for script in scripts for rule in {finding.rule for finding in script.upheld})
    tallies = (Tally(rule, students[rule], count) for rule, count in faults.items())
    return sorted(tallies, key=lambda tally: (-tally.students, -tally.faults, tally.rule.title))


def summary(scripts: Sequence[Script]) -> list[str]:
    marked = sum(script.score is not None for script in scripts)
    lines = [f"{counted(marked, 'exercise').capitalize()} marked."]
    lines += [
        f"{t.rule.title}: {counted(t.faults, 'fault')}, by {t.students} of {marked}" for t in commonest_faults(scripts)
    ]
    return lines + [f"{script.student}: {script.problem}" for script in scripts if script.problem]


def class_table(scripts: Sequence[Script]) -> bytes:
    """A line for each student, and a column for each rule that anyone broke."""
    rules, lines = [tally.rule for tally in commonest_faults(scripts)], []
    for script in scripts:
        counts = {
            "complete": round(script.complete, 2),
            "faults": len(script.upheld),
            "dismissed": len(script.findings) - len(script.upheld),
            "unusual chords": len(script.rarities),
        } | {rule.name: sum(finding.rule is rule for finding in script.upheld) for rule in rules}
        cells: dict[str, object] = {name: count if script.score else "" for name, count in counts.items()}
        lines.append(
            {"student": script.student} | cells | {"note": script.state, "comment": script.verdict(None).comment}
        )
    return write_csv(lines)


def letter(number: int) -> str:
    """Unusual chords are lettered, where faults are numbered."""
    return ascii_lowercase[number % 26] * (1 + number // 26)


def annotated_row(script: Script, score: Score, dialect: str) -> Row:
    """A finding keeps its number when another is dismissed."""
    upheld = [(number, f) for number, f in enumerate(script.findings, 1) if not script.verdict(f).dismissed]
    times = [*(finding.time for _, finding in upheld), *(rarity.end for rarity in script.rarities)]
    names = [*(number for number, _ in upheld), *map(letter, range(len(script.rarities)))]
    below = captions_for(score, script.labels if dialect else (), dialect)[0]
    rings = ringed(score, script.upheld)
    return Row(score, CLOSED_SCORE, below, numbered(times, names), unfinished=script.complete < 1, ringed=rings)


def annotated(script: Script, score: Score, dialect: str) -> Handout:
    remarks = ["Faults"] * bool(script.upheld)
    for number, finding in enumerate(script.findings, 1):
        if not (verdict := script.verdict(finding)).dismissed:
            repair = [repair_sentence(score, repair) for repair in script.repairs[number - 1 : number]]
            remarks.append(" ".join([fault_line(number, finding), *repair]))
        if verdict.comment:
            where = f"On {score.where(finding.time)}" if verdict.dismissed else f"On [{number}]"
            remarks.append(f"{where}, your teacher says: {verdict.comment}")
    remarks += ["", "Unusual, but not wrong"] * bool(script.rarities)
    remarks += [f"[{letter(n)}] At {score.where(one.end)}, {one.sentence}" for n, one in enumerate(script.rarities)]
    remarks += ["", f"Your teacher says: {comment}"] if (comment := script.verdict(None).comment) else []
    preface = f"{score.title}, in {score.key}: {counted(len(script.upheld), 'fault')}. {script.state}"
    return Handout(script.student, annotated_row(script, score, dialect), (preface,), tuple(remarks))


def class_files(scripts: Sequence[Script]) -> Files:
    text = "\n".join([*summary(scripts), ""])
    return [("class.csv", class_table(scripts)), ("class summary.txt", text.encode("utf-8-sig"))]


def student_file(script: Script, dialect: str, paper: str) -> Files:
    """None for one whose work could not be read."""
    if not script.score:
        return []
    return [
        (f"{script.student} - marked.pdf", HANDOUT_WRITERS[".pdf"](annotated(script, script.score, dialect), paper))
    ]


def report_files(scripts: Sequence[Script], dialect: str = "uk", paper: str = "A4") -> Iterator[tuple[str, bytes]]:
    yield from class_files(scripts)
    for script in scripts:
        yield from student_file(script, dialect, paper)
