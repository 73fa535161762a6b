"""Where a tune's phrases end.

Without fermatas, the tune is cut where the phrases score highest together: each for its length and
rhythm, and for how well its last note ends it. The weights are fitted by benchmarks/fit_phrasing.py.
"""

import json
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvs_engine.music import Score
from mvs_engine.music.pulse import find_pulses

Array = NDArray[Any]
WEIGHTS = files("mvs_resources") / "phrasing.json"
LONGEST = 24
"""Notes in a phrase."""
# What the page and the words add, which the tunes that the weights come from do not have.
SIGNS = {"double bar": 3.0, "capital": 2.5, "no capital": -2.5, "punctuation": 1.5, "mid-word": -8.0}


def find_phrase_ends(score: Score, all_marked: bool = False) -> Score:
    """Take phrase ends from fermatas or, where there are too few to mark them all, from the music and words."""
    last = len(score.melody) - 1
    marked = [index for index, note in enumerate(score.melody[:-1]) if note.fermata]
    if all_marked or not last or (marked and np.diff([-1, *marked, last]).max() <= LONGEST):
        return replace(score, phrase_ends=(*marked, last))
    weights = _weights()
    merit = sum(weights[name] * value for name, value in phrase_features(score).items()) + _signs(score)[:, None]
    merit[marked] += 100
    ends = best_ends(merit)
    notices = ["Fermatas do not mark every phrase end, so they were found from the tune."] * (len(ends) > 1)
    return replace(score, phrase_ends=ends).noting(*notices)


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def best_ends(merit: Array) -> tuple[int, ...]:
    """`merit[last, n]` is that of the phrase of n + 1 notes that ends on note `last`."""
    totals, lengths = np.zeros(len(merit) + 1), []
    for last, phrases in enumerate(merit):
        options = totals[last::-1][:LONGEST] + phrases[: last + 1]
        lengths.append(int(options.argmax()) + 1)
        totals[last + 1] = options.max()
    ends = [len(merit) - 1]
    while (end := ends[-1] - lengths[ends[-1]]) >= 0:
        ends.append(end)
    return tuple(reversed(ends))


def phrase_features(score: Score) -> dict[str, Array]:
    """Each can be broadcast to the shape of `best_ends`'s table."""
    melody, count = score.melody, len(score.melody)
    bars = [score.bar_at(note.onset) for note in melody]
    pulse = find_pulses(score)[0]
    metred = score.bars[0].metre is not None
    bar = score.bars[0].metre.length if score.bars[0].metre else pulse.ticks * pulse.group
    bar = 4 * pulse.ticks if bar == 8 * pulse.ticks else bar
    onsets, ends, pitches = np.array([(note.onset, note.end, note.pitch.midi) for note in melody]).T
    # The last note is taken to last until the tune could start again.
    times = np.r_[onsets, ends[-1] + (onsets[0] - ends[-1]) % bar * metred]
    gaps, places = np.diff(times), (onsets - [own.downbeat for own in bars]) % bar
    steps, degrees = np.diff(pitches, prepend=pitches[0]), (pitches - score.key.pitch_class) % 12
    following, length = np.roll(places, -1), np.log2(gaps / np.median(gaps))

    def alike(values: Array, start: Array | int, other: Array | int, size: int) -> Array:
        padded = np.pad(values, (0, size + 1), constant_values=-99)
        return np.asarray(np.all([padded[start + k] == padded[other + k] for k in range(size)], axis=0))

    after = np.arange(1, count + 1)
    motifs = [tuple(pitches[start : start + 4]) for start in range(count + 1)]
    heard = {motif: start for start, motif in reversed(list(enumerate(motifs)))}
    notes = {
        "long": length.clip(0, 2),
        "short": length < 0,
        "longer than the last": gaps > np.roll(gaps, 1),
        "longer than the next": gaps > np.roll(gaps, -1),
        "shorter than the next": gaps < np.roll(gaps, -1),
        "dotted": (gaps == 3 * np.roll(gaps, -1)) & (gaps < 2 * pulse.ticks),
        "rest": times[1:] > ends,
        "downbeat": (places == 0) * metred,
        "off the beat": places % pulse.ticks > 0,
        "next starts as the tune did": (following == places[0]) * metred,
        "next starts half a bar from that": ((following - places[0]) % bar * 2 == bar) * metred,
        "two-bar grid": ((times[1:] - times[0]) % (2 * bar) == 0) * metred,
        "four-bar grid": ((times[1:] - times[0]) % (4 * bar) == 0) * metred,
        "opening returns": alike(pitches, after, 0, 4),
        "opening rhythm returns": alike(gaps, after, 0, 5) & (np.ptp(gaps[:5]) > 0),
        "an earlier passage returns": np.array([heard[motifs[n]] < n and heard[motifs[n - 1]] == n - 1 for n in after]),
        "ends as the tune does": alike(pitches, (after - 3).clip(0), max(count - 3, 0), 3),
        "falls by step": (steps < 0) & (steps >= -2),
        "rises a semitone": steps == 1,
        "leapt to": abs(steps) > 2,
        "leap follows": abs(np.roll(steps, -1)) > 2,
        "same note follows": np.roll(steps, -1) == 0,
        "semitone rise follows": np.roll(steps, -1) == 1,
        "tonic": degrees == 0,
        "supertonic or dominant": np.isin(degrees, (2, 7)),
        "third": np.isin(degrees, (3, 4)),
    }
    features = {name: (value * (after < count))[:, None] for name, value in notes.items()}
    sizes = np.arange(1, LONGEST + 1)[None, :]
    firsts = (after[:, None] - sizes).clip(0)
    spans = times[after, None] - times[firsts]
    inner = np.maximum.accumulate(np.where(sizes > 1, gaps[firsts], 0), axis=1)
    echoes = np.pad(
        np.cumsum([[0] * LONGEST, *(gaps[:, None] == gaps[firsts - 1] * (firsts > 0))], axis=0),
        ((0, LONGEST), (0, 0)),
        "edge",
    )
    stops, columns = after[:, None] + 0 * sizes, sizes - 1
    same_as_last = echoes[stops, columns] - echoes[firsts, columns] >= sizes - 1
    same_as_next = echoes[stops + sizes, columns] - echoes[stops, columns] >= sizes - 1
    return (
        features
        | {f"{size} notes": sizes.clip(3, 15) == size for size in range(3, 16)}
        | {f"{size} bars": (spans == size * bar) * metred for size in (1, 2, 3, 4)}
        | {
            "under six pulses": spans < 6 * pulse.ticks,
            "over sixteen pulses": spans > 16 * pulse.ticks,
            "far over fifteen notes": (sizes - 15).clip(0),
            "passes a longer note": inner > gaps[:, None],
            "passes a very long note": inner >= 3 * np.median(gaps),
            "ends on its longest note": inner < gaps[:, None],
            "divides the tune": ((times[-1] - times[0]) % spans == 0) * metred,
            "has a neighbour's rhythm": (same_as_last | same_as_next) & (sizes > 3) & (inner != gaps[:, None]),
        }
    )


def _signs(score: Score) -> Array:
    melody, signs = score.melody, np.zeros(len(score.melody))
    closes = {bar.end for bar in score.bars if bar.barline != "single"}
    verses = max(len(note.words) for note in melody)
    latest = [""] * verses
    for index, after in enumerate(melody[1:]):
        latest = [new or old for new, old in zip([*melody[index].words, *[""] * verses], latest, strict=False)]
        pairs = [(old, new) for old, new in zip(latest, after.words, strict=False) if old and new]
        signs[index] = SIGNS["double bar"] * (after.onset in closes or melody[index].end in closes)
        for old, new in pairs:
            found = {"capital": new.lstrip("“‘\"'")[:1].isupper(), "punctuation": old.rstrip("”’\"'")[-1:] in ".,;:!?"}
            signs[index] += sum(
                SIGNS[name] * seen
                for name, seen in (found | {"mid-word": old[-1] == "-", "no capital": not found["capital"]}).items()
            ) / len(pairs)
        if not pairs and any(latest) and any(note.words for note in melody[index + 1 : index + 6]):
            signs[index] += SIGNS["mid-word"]  # The syllable is still being sung.
    return signs
