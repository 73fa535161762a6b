"""Chord labels and local keys against the Roman-numeral analyses that come with music21."""

from bisect import bisect_right
from collections import Counter
from pathlib import Path

import music21

from mvs_engine.formats import read_score
from mvs_engine.music import CROTCHET
from mvs_engine.theory.analysis import analyse
from mvs_engine.theory.chords import KINDS

BACH = Path(music21.__file__).parent / "corpus" / "bach"
UNLIKE_THEIR_SCORES = (11, 14, 15, 17)


def analysed(number, path):
    """A chorale, and the analyst's time, root, intervals above the root and key for each chord."""
    bwv = music21.corpus.chorales.ChoraleListRKBWV().byRiemenschneider[number]["bwv"]
    score = read_score(BACH / f"bwv{bwv}.mxl")
    downbeats = {bar.number: bar.downbeat for bar in reversed(score.bars)}
    chords = []
    for numeral in music21.converter.parse(path, format="romantext").recurse().getElementsByClass("RomanNumeral"):
        if numeral.measureNumber in downbeats and not (numeral.tie and numeral.tie.type != "start"):
            beat = (numeral.beat - 1) * numeral.beatDuration.quarterLength
            root = numeral.root().pitchClass
            intervals = sorted({(pitch.pitchClass - root) % 12 for pitch in numeral.pitches})
            key = numeral.key.tonic.pitchClass, numeral.key.mode
            chords.append((downbeats[numeral.measureNumber] + round(beat * CROTCHET), root, intervals, key))
    return score, chords


def agreement(score, chords):
    labels = analyse(score)
    tally = Counter(chords=len(chords))
    for time, root, intervals, key in chords:
        label = labels[max(bisect_right(labels, time, key=lambda label: label.start) - 1, 0)]
        ours = [7 * fifths % 12 for fifths in KINDS[label.kind].fifths]
        same_root = 7 * label.root % 12 == root
        tally["root and triad"] += same_root and ours[:3] == intervals[:3]
        tally["root, triad and seventh"] += same_root and ours == intervals
        tally["local key"] += (label.key.pitch_class, label.key.mode) == key
    # Naming every passing chord would flatter the figures above, so our own chords are looked up too.
    for label in labels:
        _, root, _, _ = chords[max(bisect_right(chords, label.start, key=lambda chord: chord[0]) - 1, 0)]
        tally["labels"] += 1
        tally["labels with the analyst's root"] += 7 * label.root % 12 == root
    return tally


if __name__ == "__main__":
    total = Counter()
    for number in set(range(1, 21)) - set(UNLIKE_THEIR_SCORES):
        total += agreement(*analysed(number, BACH / f"choraleAnalyses/riemenschneider{number:03}.rntxt"))
    chords, labels, agreed = (total.pop(name) for name in ("chords", "labels", "labels with the analyst's root"))
    print(f"{labels} labels: {100 * agreed / labels:.1f}% have the analyst's root")
    print(f"{chords} chords:", ", ".join(f"{name} {100 * count / chords:.1f}%" for name, count in total.items()))
