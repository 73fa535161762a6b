"""The shared benchmark tunes, harmonised by each version with three seeds, and judged."""

import argparse
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from mvs_engine.api import Settings, analyse, check, harmonise, load_corpus, load_model, read_score, write_score
from mvs_engine.models.scoring import Reading
from mvs_engine.music.score import sounding
from mvs_engine.music.slices import slice_score
from shared import benchmark_tunes, judge

SEEDS = (1, 2, 3)


def beats_of(score):
    return [
        time for bar in score.bars for time in range(bar.downbeat, bar.end, bar.beat) if sounding(score.melody, time)
    ]


def differing(one, other):
    """The share of beats on which two settings have different notes."""
    beats = beats_of(one)
    notes = [[[sounding(voice, time).pitch.midi for voice in score.voices] for time in beats] for score in (one, other)]
    return sum(a != b for a, b in zip(*notes, strict=True)) / len(beats)


def faults_by_rule(scores):
    beats = sum(len(beats_of(score)) for score in scores)
    found = Counter(finding.rule.name for score in scores for finding in check(score))
    return Counter({rule: 100 * count / beats for rule, count in found.items()})


def signs_of_life(scores):
    """Per 100 beats, or per cent of pauses and of major and minor tunes."""
    beats, tally = sum(len(beats_of(score)) for score in scores), Counter()
    pauses = [(score, score.melody[index]) for score in scores for index in score.phrase_ends]
    endings = [(score.key, analyse(score)[-1]) for score in scores if score.key == score.key.tonal]
    for score in scores:
        tally["suspensions"] += sum(
            stray.name == "suspension" and stray.voice > 0 for label in analyse(score) for stray in label.strays
        )
        slices = slice_score(score)
        for voice, name in enumerate(("alto", "tenor", "bass"), 1):
            tally[f"off-beat {name}"] += int(((slices["accent"] == 0) & (slices["cont"] >> voice & 1 == 0)).sum())
    return {name: 100 * count / beats for name, count in tally.items()} | {
        "bass still at pauses": 100
        * np.mean([sounding(s.voices[3], note.onset).end >= note.end for s, note in pauses]),
        "ends on the tonic": 100 * np.mean([(last.root, last.inversion) == (key.tonic, 0) for key, last in endings]),
    }


def is_whole(tune, score, folder):
    """The melody is unchanged, every voice fills each bar as it does, and both exports read back the same."""

    def notes(piece):
        return [[(note.onset, note.duration, note.pitch.midi) for note in voice] for voice in piece.voices]

    def filled(voice):
        return [sum(max(min(n.end, bar.end) - max(n.onset, bar.start), 0) for n in voice) for bar in tune.bars]

    for name in ("copy.musicxml", "copy.mid"):
        write_score(score, folder / name)
        if notes(read_score(folder / name)) != notes(score):
            return False
    return score.melody == tune.melody and all(filled(voice) == filled(tune.melody) for voice in score.voices)


def measure(source, name, method, texture):
    corpus, model, tunes = load_corpus(source), load_model(name), list(map(read_score, benchmark_tunes()))
    takes = [
        [harmonise(tune, model, corpus, Settings(method, seed, texture)).score for seed in SEEDS] for tune in tunes
    ]
    scores = [score for settings in takes for score in settings]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.musicxml") for number in range(len(scores))]
        for score, path in zip(scores, paths, strict=True):
            write_score(score, path, "open")
        figures = judge(paths)
        whole = [is_whole(tune, score, Path(folder)) for tune, own in zip(tunes, takes, strict=True) for score in own]
    seeds = [differing(first, second) for first, second, _ in takes]
    figures |= {
        "whole": sum(whole),
        "seeds differ, mean": 100 * np.mean(seeds),
        "seeds differ, least": 100 * min(seeds),
    }
    rules = faults_by_rule(scores)
    return figures | signs_of_life(scores) | {"our faults": rules.total()}, rules


def adventure(source, name):
    corpus, model, changed, bits, faults = load_corpus(source), load_model(name), [], [], 0
    for tune in map(read_score, benchmark_tunes()):
        safe, bold = results = [harmonise(tune, model, corpus, Settings(adventure=level)) for level in (0, 1)]
        changed.append(differing(safe.score, bold.score))
        bits.append([Reading(result.score, model, corpus).profile().bits for result in results])
        faults += len(safe.findings) + len(bold.findings)
    low, high = np.mean(bits, axis=0)
    moved = f"{np.mean(changed):.0%} of beats change (least {min(changed):.0%})"
    return f"{name}: {moved}; {low:.2f} to {high:.2f} bits; {faults} faults"


def times_playing_speed(source, names):
    """For each tune, its length at 80 beats a minute over the time to harmonise it with all the models."""
    corpus, models, ratios = load_corpus(source), list(map(load_model, names)), []
    tunes = list(map(read_score, benchmark_tunes()))
    with ThreadPoolExecutor(2) as pool:
        for tune in [min(tunes, key=lambda t: t.key.minor), max(tunes, key=lambda t: t.key.minor), *tunes]:
            started = time.perf_counter()
            list(pool.map(partial(harmonise, tune, corpus=corpus), models))
            ratios.append(len(beats_of(tune)) * 60 / 80 / (time.perf_counter() - started))
    return ratios[2:]  # The first two only count the corpus, in each mode.


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["v1", "v2", "v3"])
    parser.add_argument("--corpus", default="bach")
    parser.add_argument("--ways", nargs="*", default=["search/style", "search/plain", "sample/style"])
    options = parser.parse_args()
    ratios = times_playing_speed(options.corpus, options.models)
    print(
        f"All versions, as a multiple of playing speed: median {np.median(ratios):.0f}, least {min(ratios):.0f}",
        flush=True,
    )
    if not options.ways:
        raise SystemExit
    runs = [(name, *way.split("/")) for way in options.ways for name in options.models]
    with ProcessPoolExecutor(2) as processes:
        results = list(processes.map(partial(measure, options.corpus), *zip(*runs, strict=True)))
        print(
            "From safe to adventurous", *processes.map(partial(adventure, options.corpus), options.models), sep="\n  "
        )
    for part in zip(*runs, strict=True):
        print(" " * 22, *(f"{word:>7}" for word in part))
    for name in results[0][0]:
        print(f"{name:22}", *(f"{figures[name]:7.2f}".removesuffix(".00").rjust(7) for figures, _ in results))
    bach = faults_by_rule([piece.read() for piece in load_corpus().pieces])
    print(
        f"Our checker finds {bach.total():.2f} faults per 100 beats in Bach. Our worst rule, as a multiple of his rate:"
    )
    for run, (_, rules) in zip(runs, results, strict=True):
        print(
            " ",
            *run,
            max(
                ((round(rate / bach[rule], 2) if bach[rule] else np.inf, rule) for rule, rate in rules.items()),
                default="none",
            ),
        )
