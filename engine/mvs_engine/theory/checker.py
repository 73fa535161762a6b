"""Finding the faults in a piece."""

from dataclasses import dataclass

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.jit import kernel
from mvs_engine.music import VOICE_NAMES, VOICES, Pitch, Score
from mvs_engine.music.slices import slice_score
from mvs_engine.theory.rules import RULES, Rule, apply_rules
from mvs_engine.theory.rules.book import RuleBook
from mvs_engine.theory.rules.declaring import Terms
from mvs_engine.theory.sonority import Sonorities, read_sonorities
from mvs_engine.words import listed


@dataclass(frozen=True)
class Finding:
    rule: Rule
    voices: str
    start: int
    end: int
    """The onsets of the first and last chords concerned."""
    bar: int
    beat: float
    sentence: str

    @property
    def time(self) -> int:
        return self.start if self.rule.blames_start else self.end


@kernel
def _apply(past: Sonorities, terms: Terms, results: Ints) -> None:
    for index in range(1, len(past)):
        apply_rules(past[index], past[past[index].previous], past, terms, results[index])


def apply_book(past: Sonorities, book: RuleBook) -> Ints:
    """What each rule finds at each record."""
    results = np.zeros((len(past), len(RULES)), np.int64)
    _apply(past, book.terms, results)
    results *= [book.applies(rule) for rule in RULES]
    return results


def breaches(past: Sonorities, results: Ints) -> dict[tuple[int, int, int], int]:
    """The voices of each fault, by its rule's number and its first and last records."""
    found, (indices, numbers) = {}, np.nonzero(results)
    columns = indices, numbers, results[indices, numbers], results[indices - 1, numbers], past["opens"][indices]
    for index, number, result, earlier, opens in zip(*(column.tolist() for column in columns), strict=True):
        since, bits = divmod(result, 16)
        # A state, such as crossed voices, is one fault however long it lasts.
        if since < index or earlier != (index - 1) << 4 | bits or opens:
            found[number, since, index] = bits
    return found


def check(score: Score, book: RuleBook | None = None) -> list[Finding]:
    """The faults in a score as it stands. Rules that need a whole chord pass over unfinished ones."""
    if not score.melody:
        return []
    past = read_sonorities(slice_score(score))
    findings = [
        _describe(score, RULES[number], bits, past[sorted({since, index})])
        for (number, since, index), bits in breaches(past, apply_book(past, book or RuleBook())).items()
    ]
    return sorted(findings, key=lambda finding: finding.time)


def _describe(score: Score, rule: Rule, bits: int, chords: Sonorities) -> Finding:
    voices = [voice for voice in range(4) if bits >> voice & 1]
    lines = [
        "–".join(str(Pitch(int(chord["pitch"][v]), int(chord["fifths"][v]))) for chord in chords if chord["pitch"][v])
        for v in voices
    ]
    sentence = rule.sentence.format(voices=listed([VOICE_NAMES[v] for v in voices]), notes=", ".join(lines))
    start, end = int(chords[0]["tick"]), int(chords[-1]["tick"])
    bar, beat = score.place(start if rule.blames_start else end)
    return Finding(rule, "".join(VOICES[v] for v in voices), start, end, bar, beat, sentence)
