"""Random sampling with probability thresholds (Whorley 2013, §3.6 and chapter 9)."""

from collections.abc import Iterator

import numpy as np

from mvs_engine.arrays import Ints
from mvs_engine.generation.walk import Lines, Offer, Walk


def sample(walk: Walk, seed: int) -> Iterator[Lines]:
    """Yield the line so far at each phrase end.

    Each decision has a random number of its own, so moving a threshold changes no more than it must.
    """
    draws = np.random.default_rng(seed).random((2, len(walk.frame.onsets), len(walk.runs), 3))
    chance = np.concatenate(draws, axis=-1)

    def pick(offer: Offer) -> tuple[Ints, Lines]:
        order = np.argsort(-offer.logs, kind="stable")
        reach = np.cumsum(np.exp(offer.logs[order] - offer.logs[order[0]]) * ~offer.cut[order])
        place = np.searchsorted(reach, reach[-1] * chance[offer.moment, offer.stage, offer.attribute])
        return order[place : place + 1], offer.lines

    line = walk.first_line()
    for start, stop, settled in walk.frame.passages():
        if settled:
            walk.follow(line, start, stop)
        while (moment := int(walk.next_moments(line)[0])) < stop:
            line = walk.extend(line, moment, pick)
        yield line
