"""What a viewpoint looked at, in the piece and in the corpus."""

from dataclasses import dataclass

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.corpus.excerpts import excerpt
from mvs_engine.explanation.decisions import Decision
from mvs_engine.models.scoring import Reading
from mvs_engine.music import VOICES, Score
from mvs_engine.music.slices import unpack
from mvs_engine.viewpoints.chords import PREVIOUS, TONIC
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ATTRIBUTES, PRIMITIVES
from mvs_engine.viewpoints.symbols import ORIGIN

SHOWN = 6
# A threaded viewpoint may look back a whole phrase; a passage shows no more than this many slices of that.
LONGEST = 7


@dataclass(frozen=True)
class Passage:
    piece: int
    title: str
    bar: int
    origin: int
    """The corpus's slice at which the chord in question stands."""
    score: Score
    """A few chords around it, in the key of the piece being explained."""
    time: int
    """The chord's onset in `score`."""


@dataclass(frozen=True)
class Precedents:
    viewpoint: Viewpoint
    order: int
    """How many chords of context the passages share with the piece, as the viewpoint sees them."""
    count: int
    passages: tuple[Passage, ...]


def _context(ends: Ints, rows: Ints, row: int, number: int, order: int) -> list[int]:
    """The last `order` rows before `row` on which the viewpoint is defined, latest first."""
    found: list[int] = []
    while len(found) < order and (row := int(rows[row, PREVIOUS])) >= 0:
        found += [row] * int(ends[row, number, -1])
    return found


def _place(reading: Reading, decision: Decision, viewpoint: Viewpoint) -> tuple[int, int]:
    """The viewpoint's number, and the piece's own row at the decision."""
    number = reading.runs[decision.stage].stage.viewpoints(decision.task.attribute).index(viewpoint)
    return number, int(decision.draft[PREVIOUS]) + 1


def notes_seen(reading: Reading, decision: Decision, viewpoint: Viewpoint, order: int) -> set[tuple[int, int]]:
    """The voice and time of every note that went into the viewpoint's prediction from `order` chords of context."""
    run, (number, row) = reading.runs[decision.stage], _place(reading, decision, viewpoint)
    counts = run.predictors[ATTRIBUTES.index(decision.task.attribute)].counts
    ticks, seen = reading.slices["tick"][reading.origins[decision.stage]], set()
    terms = counts.codes.terms[counts.codes.first[number] :]
    for own in (row, *_context(counts.ends, run.rows, row, number, order)):
        for term, columns in zip(viewpoint.terms, terms, strict=False):
            origin = run.rows[own, columns[ORIGIN]] if columns[ORIGIN] > TONIC else own
            voices = map(VOICES.index, run.stage.voices) if PRIMITIVES[term.name].whole else [term.voice]
            seen |= {(voice, int(ticks[place])) for voice in voices for place in (own, origin) if place >= 0}
    return seen


def precedents(reading: Reading, decision: Decision, viewpoint: Viewpoint) -> Precedents:
    """The places where the corpus does the same, after the longest context in which it ever does."""
    run, (number, row) = reading.runs[decision.stage], _place(reading, decision, viewpoint)
    corpus, trained = reading.corpus, run.trained
    own = run.advance(decision.draft[None])[0]
    predictor = run.predictors[ATTRIBUTES.index(decision.task.attribute)]
    grams = predictor.counts.ends[own, number, : predictor.system.reach + 1]
    ends = trained.counts[decision.task.attribute].ends
    usable = (ends[:, number, -1] > 0) & ~np.isin(corpus.owners[trained.origins], reading.left_out)
    for order in reversed(range(len(grams))):
        rows = np.flatnonzero(usable & (ends[:, number, order] == grams[order]) & (grams[order] >= 0))
        if len(rows):
            break
    now, found = reading.slices[reading.origins[decision.stage][row]], corpus.slices[trained.origins[rows]]
    # The nearest in sound come first, and no piece twice.
    degrees = [(unpack(slices["pitch"]) - 7 * slices["tonic"].astype(int)[..., None]) % 12 for slices in (found, now)]
    unlike = (
        (degrees[0] != degrees[1]).sum(axis=1)
        + (found["phrase"] != now["phrase"])
        + (found["accent"] != now["accent"]) / 2
    )
    rows = rows[np.argsort(unlike, kind="stable")]
    firsts = np.sort(np.unique(corpus.owners[trained.origins[rows]], return_index=True)[1])[:SHOWN]
    passages = []
    for found_row in rows[firsts].tolist():
        start = min([found_row, *_context(ends, trained.rows, found_row, number, order)])
        passages.append(
            _passage(reading, int(trained.origins[start]), int(trained.origins[found_row]), int(now["tonic"]))
        )
    return Precedents(viewpoint, order, len(rows), tuple(passages))


def _passage(reading: Reading, start: int, origin: int, tonic: int) -> Passage:
    corpus, first = reading.corpus, max(min(start - 1, origin - 3), origin - LONGEST)
    score, time = excerpt(corpus, first, origin + 3, origin, tonic)
    return Passage(int(corpus.owners[origin]), score.title, int(corpus.slices["bar"][origin]), origin, score, time)
