"""Scores for tests."""

import random
from dataclasses import replace

from mvs_engine.api import corpus_of
from mvs_engine.music import CROTCHET, Key, Metre, Note, Score
from mvs_engine.music.metre import count_bars, rule_bars
from mvs_engine.music.shorthand import typed_score

METRES = ("2/2", "3/2", "4/2", "2/4", "3/4", "4/4", "6/4", "8/4", "6/8", "9/8", "12/8")


def chords(text, **options):
    """`C3 G3 E4 C5 / G2 G3 D4 B4 :2`: chords from the bass up, each with any length or ^ last. A dash holds a note."""
    voices = [[] for _ in range(4)]
    for chord in text.split("/"):
        names = chord.split()
        length = next((float(name[1:]) for name in names if name[0] == ":"), 1)
        for voice, name in zip(reversed(voices), names, strict=False):
            if name == "-":
                voice[-1][1] += length
            else:
                voice.append([name, length, "^" * ("^" in names)])
    return typed_score(*(" ".join(f"{name}:{length}{end}" for name, length, end in v) for v in voices), **options)


def random_tune(seed, metre=None, bars=6):
    """A wandering melody with a pickup, ties, dots, triplets, rests and long notes, in any key and mode."""
    chance = random.Random(seed)
    metre = Metre.named(metre or chance.choice(METRES))
    key = Key(0, chance.choice(["major", "major", "minor", "minor", "dorian", "phrygian", "mixolydian"]))
    key = key._replace(tonic=chance.randint(-6, 6) - key.signature)
    scale = [midi for midi in range(60, 78) if (7 * midi - key.signature + 1) % 12 < 7]
    simple = [[6], [6], [6], [3, 3], [9, 3], [12], [2, 2, 2], [-6], [18], [30]]
    cells = [[6], [4, 2], [4, 2], [2, 2, 2], [3, 1, 2], [12], [-4, 2]] if metre.compound else simple
    start = time = chance.choice([0, metre.length - metre.beat])
    notes, place = [], len(scale) // 2
    while time < bars * metre.length or len(notes) < 4:
        for sixths in chance.choice(cells if notes else [[6]]):
            length = abs(sixths) * metre.beat // 6
            place = min(max(place + chance.choice([-2, -1, -1, -1, 0, 1, 1, 1, 3]), 0), len(scale) - 1)
            notes += [Note(time, length, key.pitch(scale[place]))] * (sixths > 0)
            time += length
    final = min((midi for midi in scale if midi % 12 == key.pitch_class), key=lambda midi: abs(midi - scale[place]))
    notes.append(Note(time, metre.beat, key.pitch(final)))
    ruled = count_bars(rule_bars(start, notes[-1].end, {0: metre}, {0: key.signature}))
    ends = [index for index in range(6, len(notes) - 3, 8) if notes[index].duration >= CROTCHET]
    return Score(f"Tune {seed}", (tuple(notes), (), (), ()), ruled, ((0, key),), (*ends, len(notes) - 1))


def pitch_corpus(lines):
    """Melodies in crotchets, from MIDI pitches."""
    return corpus_of(
        "Lines", [typed_score(" ".join(str(Key(0, "major").pitch(int(m))) for m in line)) for line in lines]
    )


def first_pieces(corpus, count):
    return replace(corpus, pieces=corpus.pieces[:count], slices=corpus.slices[corpus.owners < count])


def without_metre(score):
    return replace(score, bars=tuple(replace(bar, metre=None) for bar in score.bars))


def notes_of(score, spelled=True):
    return [[(n.onset, n.duration, n.pitch if spelled else n.pitch.midi) for n in voice] for voice in score.voices]


def spans(voice):
    """The stretches for which a voice sounds without a break."""
    found = []
    for note in voice:
        assert not found or found[-1][1] <= note.onset
        if found and found[-1][1] == note.onset:
            found[-1][1] = note.end
        else:
            found.append([note.onset, note.end])
    return found
