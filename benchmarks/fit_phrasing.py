"""Fit the phrase finder's weights, as a conditional random field, and write them into the resources.

It learns from Bach's fermatas and from the line breaks of German songs in music21's Essen
collection. The hymns that benchmarks/phrases_and_keys.py scores play no part.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import music21
import numpy as np

from mvs_engine.corpus import load_corpus
from mvs_engine.music import CROTCHET, Key, Metre, Note, Pitch, Score
from mvs_engine.music.metre import count_bars, rule_bars
from mvs_engine.music.pitch import alteration
from mvs_engine.theory.key_finding import find_key
from mvs_engine.theory.phrasing import LONGEST, WEIGHTS, phrase_features

ESSEN = Path(music21.__file__).parent / "corpus" / "essenFolksong"
TOKEN = re.compile(r"(\|)|([\^_=]?)([A-Ga-gz])([,']*)(\d*)(-?)")


def essen_song(text):
    """These files use a few signs of ABC only, and music21's reader drops the line breaks."""
    header = dict(re.findall(r"^([MLK]): *(\S+)", text, re.M))
    metre, unit = Metre.named(header["M"]), Metre.named(header["L"]).length
    signature = Key.named(f"{header['K']} major").signature
    notes, ends, time, barline, tied, altered = [], [], 0, None, False, {}
    for line in text[text.index("\nK:") :].strip().splitlines()[1:]:
        for bar, sign, letter, octaves, length, tie in TOKEN.findall(line):
            if bar:
                barline, altered = time if barline is None else barline, {}
                continue
            duration = unit * int(length or 1)
            if tied:
                notes[-1] = notes[-1]._replace(duration=notes[-1].duration + duration)
            elif letter != "z":
                natural = Pitch.written(
                    letter.upper(), 0, 4 + letter.islower() + octaves.count("'") - octaves.count(",")
                )
                if sign:
                    altered[natural] = "_=^".index(sign) - 1
                alter = altered.get(natural, -alteration(natural.fifths - signature))
                notes.append(Note(time, duration, natural.moved(alter, 7 * alter)))
            time, tied = time + duration, bool(tie and notes)
        ends.append(len(notes) - 1)
    lead = -(barline or 0) % metre.length
    melody = tuple(note._replace(onset=note.onset + lead) for note in notes)
    bars = count_bars(rule_bars(lead, time + lead, {0: metre}, {0: signature}))
    return Score("", (melody, (), (), ()), bars, ((0, find_key([melody], signature)),), tuple(sorted(set(ends))))


def is_hymn_like(song):
    """Regular, and with about a line of verse to a phrase."""
    sizes = np.diff([-1, *song.phrase_ends])
    return len(sizes) >= 4 and sizes.min() >= 4 and sizes.max() <= 16 and song.melody[-1].end < 200 * CROTCHET


def training_tunes():
    corpus = load_corpus()
    one_of_each = {tune: piece for piece, tune in zip(corpus.pieces, corpus.tunes, strict=True)}
    chorales = [piece.read().melody_alone() for piece in one_of_each.values()]
    texts = [
        text
        for name in ("erk20", "zuccal0", "boehme10")
        for text in (ESSEN / f"{name}.abc").read_text("latin-1").split("\nX:")
    ]
    songs = [essen_song(text) for text in texts if re.search(r"^M: *\d+/\d+\s*$", text, re.M)]
    tunes = [*filter(is_hymn_like, chorales), *list(filter(is_hymn_like, songs))[::2]]
    # Some hymnals print no time signature.
    unbarred = [replace(tune, bars=tuple(replace(bar, metre=None) for bar in tune.bars)) for tune in tunes[::8]]
    return tunes + unbarred


def gradient(table, ends, weights):
    """The features of the true phrases, less those expected under the weights."""
    merit, count = table @ weights, len(table)
    forward, backward = np.zeros(count + 1), np.full(count + 1, -np.inf)
    for last in range(count):
        forward[last + 1] = np.logaddexp.reduce(forward[last::-1][:LONGEST] + merit[last, : last + 1])
    backward[count], share = 0, np.zeros(merit.shape)
    for last in reversed(range(count)):
        firsts = np.arange(last, -1, -1)[:LONGEST]
        onward = merit[last, : len(firsts)] + backward[last + 1]
        share[last, : len(firsts)] = -np.exp(forward[firsts] + onward - forward[count])
        backward[firsts] = np.logaddexp(backward[firsts], onward)
    share[list(ends), np.diff([-1, *ends]) - 1] += 1
    return np.tensordot(share, table, 2)


def fit(tunes, rounds=12):
    names = list(phrase_features(tunes[0]))
    tables = [
        np.stack(np.broadcast_arrays(*phrase_features(tune).values()), axis=-1).astype(np.float32) for tune in tunes
    ]
    weights, squares, order = np.zeros(len(names)), np.full(len(names), 1e-6), np.random.default_rng(0)
    for _ in range(rounds):
        for index in order.permutation(len(tunes)):
            step = gradient(tables[index], tunes[index].phrase_ends, weights) - weights / len(tunes)
            squares += step**2
            weights += 0.4 * step / np.sqrt(squares)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps(fit(training_tunes()), indent=1) + "\n")
