"""An explanation in a teacher's words. Every number in them comes from the calculation."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.corpus import Corpus
from mvs_engine.explanation.decisions import Decision
from mvs_engine.explanation.influences import influences
from mvs_engine.models.scoring import Reading
from mvs_engine.music import VOICE_NAMES, VOICES
from mvs_engine.music.slices import Slices, scale_degrees, unpack
from mvs_engine.viewpoints.chords import PITCH, PREVIOUS
from mvs_engine.viewpoints.notation import Term, Viewpoint
from mvs_engine.viewpoints.primitives import PRIMITIVES
from mvs_engine.words import times

INTERVALS = (
    "unison",
    "semitone",
    "tone",
    "third",
    "third",
    "fourth",
    "tritone",
    "fifth",
    "sixth",
    "sixth",
    "seventh",
    "seventh",
    "octave",
)
_DEGREES = {
    0: "tonic",
    1: "flattened second",
    2: "supertonic",
    5: "subdominant",
    6: "sharpened fourth",
    7: "dominant",
    11: "leading note",
}
DEGREES = (
    _DEGREES
    | {
        1: "sharpened tonic",
        3: "flattened third",
        4: "mediant",
        8: "sharpened fifth",
        9: "submediant",
        10: "flattened seventh",
    },
    _DEGREES | {3: "mediant", 4: "major third", 8: "submediant", 9: "raised sixth", 10: "flat seventh"},
)


def percent(probability: float) -> str:
    if probability < 0.001:
        return "under 0.1%"
    return f"{100 * probability:.{int(probability < 0.095 or 0.995 < probability < 1)}f}%"


def _kinds(slices: Slices) -> Ints:
    """Of each: its kind of place, whether it has four parts, its melody's degree, and its bass with all its notes."""
    degrees = scale_degrees(slices)
    place = 6 * slices["minor"] + 2 * (slices["phrase"] + 1) + (slices["accent"] > 0)
    chord = degrees[:, 3] << 12 | np.bitwise_or.reduce(1 << degrees, axis=1)
    return np.array([place, unpack(slices["pitch"]).all(axis=1), degrees[:, 0], chord])


@lru_cache(maxsize=2)
def _census(corpus: Corpus, left_out: tuple[int, ...]) -> tuple[Ints, Ints]:
    """The different kinds that a corpus has, and how many of each."""
    kinds = _kinds(corpus.slices[~np.isin(corpus.owners, left_out)])
    _, firsts, counts = np.unique(
        np.array([1 << 22, 1 << 21, 1 << 16, 1]) @ kinds, return_index=True, return_counts=True
    )
    return kinds[:, firsts], counts


def precedent_sentence(reading: Reading, chord: int) -> str:
    """How often the corpus has these notes over this bass, in the same kind of place under the same scale degree."""
    now, (kinds, counts) = reading.slices[reading.chords[chord] :][:1], _census(reading.corpus, reading.left_out)
    same_place, _, same_degree, same_chord = kinds == _kinds(now)
    alike = counts * same_place * (kinds[1] | (not all(reading.score.voices)))
    place = {1: "At the start of a phrase", -1: "At a phrase end"}.get(
        int(now["phrase"][0]), "On a beat within a phrase" if now["accent"][0] else "Off the beat"
    )
    degree, under = DEGREES[now["minor"][0]][scale_degrees(now)[0, 0]], int(alike @ same_degree)
    if not any(reading.score.voices[1:]):
        return f"{place}, the corpus's tunes have the {degree} {_times(under, int(alike.sum()))}."
    if not under:
        return f"{place}, the corpus never has the {degree} in the tune."
    same = int(alike @ (same_degree & same_chord))
    return f"{place} with the {degree} in the tune, the corpus has this chord {_times(same, under)}."


def _times(count: int, total: int) -> str:
    return f"{times(count)} in {total:,}"


def strongest(decisions: Sequence[Decision]) -> tuple[Decision, Viewpoint, float] | None:
    """The viewpoint that said most for the notes, with its bits."""
    said = [
        (decision, viewpoint, bits)
        for decision in decisions
        if decision.task.attribute == "Pitch"
        for viewpoint, bits in decision.evidence().items()
        if isinstance(viewpoint, Viewpoint)
    ]
    return max(said, key=lambda entry: entry[2], default=None)


def _network_sentence(reading: Reading, decisions: Sequence[Decision], bits: float) -> str:
    said = f"The network put these notes {abs(bits):.1f} bits {'above' if bits > 0 else 'below'} a blind guess"
    time, most = max(influences(reading, decisions).items(), key=lambda pair: pair[1], default=(0, 0))
    what = "note" if reading.model.melodic else "chord"
    return (
        f"{said}; the {what} at {reading.score.where(time)} spoke most for them ({most:.1f} bits)."
        if most >= 0.05
        else f"{said}."
    )


def evidence_sentence(reading: Reading, chord: int, decisions: Sequence[Decision]) -> str:
    found, pitches = strongest(decisions), [d for d in decisions if d.task.attribute == "Pitch" and len(d.values) > 1]
    networks = sum(d.evidence()[judgement.name] for d in pitches for judgement in d.judgements)
    if any(d.judgements for d in pitches) and (not found or networks > found[2]):
        return _network_sentence(reading, pitches, networks)
    if found is None:
        return "Once the held notes were settled, there was no other chord to choose."
    decision, viewpoint, bits = found
    if bits <= 0:
        return "No viewpoint spoke for these notes."
    run, now = reading.runs[decision.stage], reading.slices[reading.chords[chord] :][:1]
    terms = [
        t
        for t in viewpoint.terms
        if VOICES[t.voice] in decision.task.predicted and not t.offset and PRIMITIVES[t.name].source == "Pitch"
    ]
    term = max(
        terms,
        key=lambda t: (PRIMITIVES[t.name].origin == "previous" and not t.thread, t.voice),
        default=Term(0, "Harmony"),
    )
    origin, voice, alone = (PRIMITIVES[term.name].origin, VOICE_NAMES[term.voice], len({t.voice for t in terms}) == 1)
    if origin == "previous" and not term.thread:
        before, after = unpack(np.array([run.rows[decision.draft[PREVIOUS], PITCH], decision.draft[PITCH]]))[
            :, term.voice
        ]
        leap = abs(int(after - before))
        motion = (
            f"{'rising' if after > before else 'falling'} {INTERVALS[leap] if leap <= 12 else 'leap'}"
            if leap
            else "staying put"
        )
        what = f"The {voice}'s {motion}" if alone else f"The way the voices move, with the {voice}'s {motion},"
    elif term.name == "ScaleDegree":
        degree = DEGREES[now["minor"][0]][scale_degrees(now)[0, term.voice]]
        what = (
            f"The {degree} in the {voice}"
            if alone
            else f"The choice of scale degrees, with the {degree} in the {voice},"
        )
    else:
        what = f"The viewpoint “{viewpoint.words}”"
    return f"{what} counted most ({bits:.1f} bits)."
