"""A beam search over the model's own probabilities, steered by the rules.

All the stages advance in one beam, and lines are compared only with others that have reached the
same time. A choice below its threshold costs more than any likely gain but less than a fault, so
it is taken only where nothing above the threshold is clean.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.generation.appraisal import Standards, appraise, as_candidates
from mvs_engine.generation.habits import HABITS
from mvs_engine.generation.shortlist import shortlist
from mvs_engine.generation.walk import Lines, Offer, Walk
from mvs_engine.models.run import ancestors
from mvs_engine.models.spec import Task
from mvs_engine.music import VOICES
from mvs_engine.music.slices import voice_pitch
from mvs_engine.theory.sonority import BASS, LINKS, SONORITY, place_sonorities
from mvs_engine.viewpoints.chords import CONT, DURATION, PITCH

BEAMS = ((12, 9.0), (40, 16.0), (120, 45.0))
"""How many lines are kept, and how many nats behind they may fall. A phrase with a fault is tried with the next."""
CUT = 10.0
WHIMS = 1 / 5
# For each line that is kept, so many candidates are put to the rules.
APPRAISED = 30
# The tree of chords is cut back to its best line when it has grown by this much.
MOST_CHORDS = 20_000

_CLASSES = np.r_[12, np.arange(1, 128) % 12]
"""Each pitch's class. Silence has one of its own, with no luck."""
FIELDS = (
    ("score", np.float64),
    ("hunch", np.float64),  # what the rules make of a chord that later stages have still to complete
    ("node", np.int32),
    ("faults", np.int32),
    ("debts", np.float64, len(HABITS)),
)


class Search:
    def __init__(self, walk: Walk, standards: Standards, thresholds: Mapping[Task, float], seed: int) -> None:
        self.walk, self.frame, self.standards = walk, walk.frame, standards
        self._past, self._nodes = np.zeros(1024, SONORITY), 1
        self._width, self._margin = BEAMS[0]
        # Chance favours some notes at each beat, equally in every line, and more as thresholds fall.
        chance = np.random.default_rng(seed)
        self._luck = chance.gumbel(-np.euler_gamma, 1, (len(self.frame.onsets), 4, 12))
        # Now and then it leans much harder, or in a plain style the model would overrule every seed alike.
        self._luck[chance.random(len(self._luck)) < WHIMS] *= 3
        self._luck[self.frame.places["accent"] == 0] = 0
        for task, threshold in thresholds.items():
            for voice in map(VOICES.index, task.predicted if task.attribute == "Pitch" else ""):
                self._luck[:, voice] *= (0.12 if voice == BASS else 0.05) * -np.log(max(threshold, 1e-8))
        self._luck = np.pad(self._luck, ((0, 0), (0, 0), (0, 1)))

    def __iter__(self) -> Iterator[Lines]:
        """Yield the best line at each phrase end."""
        lines, kept = self.walk.first_line(FIELDS), 0
        # Start in debt, or the first phrase would be the barest.
        lines["debts"] = np.minimum(10 * self.standards.rates, 2.5 / np.maximum(self.standards.stiffness, 1))
        lines["debts"] *= self.standards.stiffness > 0.6
        for start, stop, settled in self.frame.passages():
            lines = (self._follow if settled else self._search)(lines, start, stop)
            if self._nodes > max(MOST_CHORDS, 3 * kept):
                lines = lines[:1]
                kept = self._keep_only(lines)
            yield lines[:1]

    def _search(self, lines: Lines, start: int, stop: int) -> Lines:
        tries = []
        for self._width, self._margin in BEAMS:
            tries.append(self._phrase(lines, start, stop))
            if tries[-1]["faults"][0] <= lines["faults"].min():
                break
        return max(tries, key=lambda found: float(found["score"][0]))

    def _follow(self, lines: Lines, start: int, stop: int) -> Lines:
        line = lines[:1].copy()
        slices = self.frame.sliced(self.walk.follow(line, start, stop))
        places = place_sonorities(slices)[1:]
        places["previous"] = np.r_[line["node"], self._nodes + np.arange(len(places) - 1)]
        self._make_room(len(places))
        debts = line["debts"].repeat(len(places), axis=0)
        appraise(self._past, places, as_candidates(places, slices), debts, self.standards, self._nodes, True)
        self._nodes += len(places)
        line["node"] = self._nodes - 1
        return line

    def _make_room(self, nodes: int) -> None:
        if self._nodes + nodes > len(self._past):
            self._past = np.resize(self._past, 2 * (self._nodes + nodes))

    def _phrase(self, lines: Lines, start: int, stop: int) -> Lines:
        waiting: dict[int, list[Lines]] = defaultdict(list, {start: [lines]})
        for moment in range(start, stop):
            if moment in waiting:
                lines = self.walk.extend(self._thinned(waiting.pop(moment)), moment, self._pick)
                coming = self.walk.next_moments(lines)
                for later in set(coming.tolist()):
                    waiting[later].append(lines.compress(coming == later))
        return self._thinned(waiting[stop])

    def _thinned(self, batches: list[Lines]) -> Lines:
        """The lines that arrive at one moment, best first."""
        lines = np.concatenate(batches, dtype=batches[0].dtype)
        chords = self.walk.runs[-1].rows[lines["row"][:, len(self.walk.runs) - 1], PITCH]
        return lines.take(self._varied(lines["score"], _timing(lines["until"]), chords))

    def _varied(self, scores: Floats, groups: Ints, chords: Ints, whole: bool = True) -> Ints:
        """The best of each group, with each whole chord once, and not too many on one bass note."""
        repeats, basses = (chords, 1 if whole else self._width // 3), ((chords >> 24) % 12, self._width // 2)
        return shortlist(scores, groups, self._width, self._margin, repeats, basses)

    def _pick(self, offer: Offer) -> tuple[Ints, Lines]:
        lines, owners, values = offer.lines, offer.owners, offer.values
        gains = offer.logs - CUT * offer.cut
        scores = (lines["score"] + lines["hunch"])[owners] + gains
        until = lines["until"][:, : offer.stage + (DURATION not in offer.later)]
        if offer.attribute != DURATION:
            groups = _timing(until)[owners]
        elif offer.later:
            groups = _timing(until[:, :-1])[owners]
        else:
            groups = _timing(np.c_[until[owners, :-1], values])
        if not offer.later:
            return self._pick_chords(offer, gains, scores, groups)
        if offer.attribute == DURATION:
            picked = shortlist(scores, groups, 3 * self._width, self._margin + CUT / 2, (values, self._width))
        elif offer.attribute == PITCH:
            # The rules cannot yet thin these out, so many more must go on.
            picked = shortlist(scores, groups, 10 * self._width, self._margin + CUT / 2)
        else:
            # Holding a note only pays later, so each way of holding gets a hearing.
            picked = shortlist(scores, groups, 2 * self._width, self._margin, (values, self._width * 3 // 4))
        lines = lines.take(owners[picked])
        lines["score"] += gains[picked]
        return picked, lines

    def _pick_chords(self, offer: Offer, gains: Floats, scores: Floats, groups: Ints) -> tuple[Ints, Lines]:
        near = np.flatnonzero(scores > scores.max() - self._margin - 2 * CUT)
        picked = near[shortlist(scores[near], groups[near], APPRAISED * self._width, self._margin + CUT)]
        # Indexing would copy records a field at a time.
        lines, drafts = offer.lines.take(offer.owners[picked]), offer.drafts.take(offer.owners[picked], axis=0)
        drafts[:, offer.attribute] = offer.values[picked]
        moment, last = offer.moment, offer.stage == len(self.walk.runs) - 1
        now, pitches = self.frame.slices[moment], drafts[:, PITCH] | self.frame.pitches[moment]
        beats = (now["position"] % now["beat"] + drafts[:, DURATION]) // now["beat"]
        ends_note = now["onset"] + drafts[:, DURATION] == self.frame.melody_until[moment]
        candidates = np.column_stack([lines["node"], pitches, drafts[:, CONT] | now["cont"], beats, ends_note])
        self._make_room(len(picked))
        place = self.frame.places[moment : moment + 1]
        verdicts = appraise(self._past, place, candidates, lines["debts"], self.standards, self._nodes, False)
        luck = self._luck[moment][:, _CLASSES]
        merit = sum(luck[voice].take(voice_pitch(pitches, voice)) for voice in range(1, 4)) - verdicts.costs
        scores = lines["score"] + gains[picked]
        kept = self._varied(scores + merit, groups[picked], pitches, last)
        lines = lines.take(kept)
        lines["score"], lines["hunch"] = scores[kept] + merit[kept] * last, merit[kept] * (not last)
        if last:
            appraise(self._past, place, candidates[kept], lines["debts"], self.standards, self._nodes, True)
            lines["node"], lines["debts"] = self._nodes + np.arange(len(kept)), verdicts.debts[kept]
            lines["faults"] += verdicts.faults[kept]
            self._nodes += len(kept)
        return picked[kept], lines

    def _keep_only(self, line: Lines) -> int:
        self.walk.keep_only(line)
        self._past["previous"][0] = -1
        path = ancestors(self._past["previous"], int(line["node"][0]))
        self._past["previous"][0] = 0
        self._past, self._nodes, line["node"] = self._past[path], len(path), len(path) - 1
        for link in LINKS:
            self._past[link] = np.searchsorted(path, self._past[link])
        return len(path)


def _timing(until: Ints) -> Ints:
    """A number that is the same for lines whose stages' chords all end at the same times."""
    return np.asarray(until @ np.array([1, 1009, 1009**2])[: until.shape[1]] & 0x3FFFFFFF)
