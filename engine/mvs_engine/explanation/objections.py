"""What the search's own standards say of a chord that was not chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mvs_engine.arrays import Floats, Ints
from mvs_engine.explanation.alternatives import Ranked
from mvs_engine.generation.appraisal import FAULT, HABITS_END, RULE_COUNT, TASTE_END, appraise, standards_for
from mvs_engine.generation.habits import HABITS
from mvs_engine.generation.idioms import IDIOMS
from mvs_engine.generation.settings import Settings
from mvs_engine.generation.taste import DISLIKES
from mvs_engine.models.scoring import Reading
from mvs_engine.music import Pitch
from mvs_engine.music.slices import unpack
from mvs_engine.theory.analysis import Label
from mvs_engine.theory.chords import SPELLINGS
from mvs_engine.theory.rules import RULES
from mvs_engine.theory.sonority import BASS, place_sonorities, read_sonorities

# In nats: a smaller difference in taste is not worth giving as the reason.
NOTABLE = 1.4
REASONS = [
    *(f"of a liberty: {rule.words}" for rule in RULES),
    *(d.reason for d in DISLIKES),
    *(i.reason for i in IDIOMS),
]


@dataclass(frozen=True)
class Objections:
    pitches: tuple[Pitch, ...]
    label: Label | None
    faults: list[str]
    later_faults: list[str]
    """Those that the piece's next chord would then have, and now has not."""
    dislike: str
    """What most counts against it and not against the chord that stands there."""


class Objector:
    def __init__(self, reading: Reading, settings: Settings, labels: Sequence[Label]) -> None:
        self._reading, self._labels = reading, labels
        self._places, self._past = place_sonorities(reading.slices), read_sonorities(reading.slices)
        self._standards = standards_for(reading.corpus, settings, reading.left_out)
        self._melodic = not any(reading.score.voices[1:])

    def examine(self, chord: int, ranked: Ranked) -> list[Objections]:
        slices, origin = self._reading.slices, int(self._reading.chords[chord])
        # The piece's own chord goes last, as the yardstick.
        pitches, holds = np.r_[ranked.pitches, slices["pitch"][origin]], np.r_[ranked.holds, slices["cont"][origin]]
        count, free = len(pitches), len(self._places)
        self._past = np.resize(self._past, max(len(self._past), free + count + 1))
        costs = self._costs(origin, np.full(count, origin), pitches, holds, free, True)
        records, later = self._past[free : free + count].copy(), np.zeros_like(costs)
        if origin + 1 < len(slices):
            after = slices[origin + 1]
            ties = ((unpack(pitches) == unpack(after["pitch"])) @ (1 << np.arange(4))) & after["cont"]
            later = self._costs(origin + 1, records["index"], np.full(count, after["pitch"]), ties, free + count, False)
        current = next((label for label in reversed(self._labels) if label.start <= slices["tick"][origin]), None)
        key = current.key if current else self._reading.score.key
        found = []
        for record, own, then in zip(records[:-1], costs, later - later[-1], strict=False):
            spelled = tuple(Pitch(int(m), int(f)) for m, f in zip(record["pitch"], record["fifths"], strict=True) if m)
            kind, member, tick = int(record["kind"]), int(record["member"][BASS]), int(record["tick"])
            label = (
                Label(tick, tick, key, spelled[-1].fifths - int(SPELLINGS[kind, member]), kind, member)
                if kind
                # Notes that make no chord by themselves decorate the piece's own, if they stand on its bass.
                else current
                if record["pitch"][BASS] == records[-1]["pitch"][BASS] and not self._melodic
                else None
            )
            faults = [[RULES[n].words for n in np.flatnonzero(c[:RULE_COUNT] >= FAULT)] for c in (own, then)]
            worse = own - costs[-1]
            found.append(
                Objections(spelled, label, faults[0], faults[1], REASONS[worse.argmax()] * bool(worse.max() >= NOTABLE))
            )
        return found

    def _costs(self, origin: int, previous: Ints, pitches: Ints, holds: Ints, slot: int, keep: bool) -> Floats:
        """By candidate: the cost of each rule, dislike and idiom."""
        place, standards, count = self._places[origin + 1 : origin + 2].copy(), self._standards, len(pitches)
        place["spelled"] &= not self._melodic
        timing = np.tile([place["ends_beat"][0], place["ends_note"][0]], (count, 1))
        candidates = np.column_stack([previous, pitches, holds, timing])
        results = appraise(self._past, place, candidates, np.zeros((count, len(HABITS))), standards, slot, keep).results
        flaws = np.c_[results[:, :RULE_COUNT] > 0, np.bitwise_count(results[:, RULE_COUNT:TASTE_END])]
        rarity = standards.rarity[np.arange(len(IDIOMS)), results[:, HABITS_END:]]
        return np.asarray(np.c_[flaws * standards.costs, rarity] * (not self._melodic))
