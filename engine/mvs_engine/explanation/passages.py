"""What a viewpoint looked at, in the piece and in the corpus."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import product

import numpy as np

from mvs_engine.arrays import Flags, Ints
from mvs_engine.corpus.excerpts import excerpt
from mvs_engine.explanation.decisions import Decision
from mvs_engine.models.run import StageRun
from mvs_engine.models.scoring import Reading
from mvs_engine.music import VOICES, Score
from mvs_engine.music.slices import scale_degrees
from mvs_engine.viewpoints.chords import PREVIOUS, TONIC
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES, OTHER_VOICES, PRIMITIVES
from mvs_engine.viewpoints.symbols import ORIGIN, compile_viewpoints, earlier_row, symbols_of, term_table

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


def notes_seen(reading: Reading, decision: Decision, viewpoint: Viewpoint, order: int) -> set[tuple[int, int]]:
    """The voice and time of every note that went into the viewpoint's prediction from its context of this order."""
    run, row, seen = reading.runs[decision.stage], int(decision.draft[PREVIOUS]) + 1, set[tuple[int, int]]()
    ticks, rows, terms = reading.slices["tick"][reading.origins[decision.stage]], [row], viewpoint.terms
    if order > 0 and viewpoint.contexts:
        terms += viewpoint.contexts[order - 1].terms
    elif order > 0:
        number = run.stage.viewpoints(decision.task.attribute).index(viewpoint)
        rows += _context(
            run.predictors[ALL_ATTRIBUTES.index(decision.task.attribute)].counts.ends, run.rows, row, number, order
        )
    melody = [note.onset for note in reading.score.melody]
    for own, (term, columns) in product(rows, zip(terms, term_table(terms), strict=True)):
        if term.offset > 0:
            seen |= {(0, onset) for onset in melody[bisect_right(melody, ticks[own]) + term.offset - 1 :][:1]}
        elif (own := earlier_row(columns, run.rows, run.rows[own]) if term.offset else own) >= 0:
            origin = run.rows[own, columns[ORIGIN]] if columns[ORIGIN] > TONIC else own
            other = OTHER_VOICES.get(PRIMITIVES[term.name].origin, "")
            voices = run.stage.voices if PRIMITIVES[term.name].whole else VOICES[term.voice] + other
            seen |= {
                (VOICES.index(voice), int(ticks[place])) for voice in voices for place in (own, origin) if place >= 0
            }
    return seen


def _same_places(run: StageRun, decision: Decision, viewpoint: Viewpoint, usable: Flags) -> tuple[int, Ints, Ints]:
    """The highest order at which the corpus does the same, its rows that do, and the first row of each's context."""
    name, trained = decision.task.attribute, run.trained
    if viewpoint not in run.stage.viewpoints(name):
        weigher = run.weighers[ALL_ATTRIBUTES.index(name)]
        codes = compile_viewpoints([viewpoint], run.stage.predicted, weigher.tessitura, False)
        same = symbols_of(codes, trained.rows, trained.rows) == symbols_of(codes, run.rows, decision.draft[None])
        return 0, (rows := np.flatnonzero(usable & same[:, 0])), rows
    number, own = run.stage.viewpoints(name).index(viewpoint), run.advance(decision.draft[None])[0]
    predictor, ends = run.predictors[ALL_ATTRIBUTES.index(name)], trained.counts[name].ends
    grams = predictor.counts.ends[own, number, : predictor.system.reach + 1]
    for order in reversed(range(len(grams))):
        rows = np.flatnonzero(
            usable & (ends[:, number, -1] > 0) & (ends[:, number, order] == grams[order]) & (grams[order] >= 0)
        )
        if len(rows):
            break
    return (
        order,
        rows,
        np.array([min([row, *_context(ends, trained.rows, row, number, order)]) for row in rows.tolist()], int),
    )


def precedents(reading: Reading, decision: Decision, viewpoint: Viewpoint) -> Precedents:
    """The places where the corpus does the same, after the longest context in which it ever does."""
    run, row, corpus = reading.runs[decision.stage], int(decision.draft[PREVIOUS]) + 1, reading.corpus
    trained = run.trained
    order, rows, starts = _same_places(
        run, decision, viewpoint, ~np.isin(corpus.owners[trained.origins], reading.left_out)
    )
    now, found = reading.slices[reading.origins[decision.stage][row]], corpus.slices[trained.origins[rows]]
    # The nearest in sound come first, and no piece twice.
    unlike = (
        (scale_degrees(found) != scale_degrees(now)).sum(axis=1)
        + (found["phrase"] != now["phrase"])
        + (found["accent"] != now["accent"]) / 2
    )
    ranked = np.argsort(unlike, kind="stable")
    firsts = ranked[np.sort(np.unique(corpus.owners[trained.origins[rows[ranked]]], return_index=True)[1])[:SHOWN]]
    passages = [
        _passage(reading, int(trained.origins[starts[place]]), int(trained.origins[rows[place]]), int(now["tonic"]))
        for place in firsts
    ]
    return Precedents(viewpoint, order, len(rows), tuple(passages))


def _passage(reading: Reading, start: int, origin: int, tonic: int) -> Passage:
    corpus, first = reading.corpus, max(min(start - 1, origin - 3), origin - LONGEST)
    score, time = excerpt(corpus, first, origin + 3, origin, tonic)
    return Passage(int(corpus.owners[origin]), score.title, int(corpus.slices["bar"][origin]), origin, score, time)
