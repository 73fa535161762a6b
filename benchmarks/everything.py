"""Each feature through the Python functions, the command line and the window, on three lengths and two corpora.

The tunes are hymns that nothing was tuned on. Then come the times of starting up, each beside what it is measured by.
"""

import json
import os
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from commands import MVS, seconds, timed
from mvs_engine import api
from mvs_engine.corpus import cache
from mvs_engine.corpus.bach import chorale_files
from mvs_engine.music import CROTCHET, Metre, Score
from mvs_engine.music.metre import count_bars, rule_bars
from mvs_studio.app import share_the_interpreter
from mvs_studio.state import edits
from scaling import tenfold
from shared import benchmark_tunes, hymn_index
from window_speed import Driver

BARS = (4, 16, 500)
IMPORT_QT = "import PySide6.QtWidgets, pyqtgraph, numpy; print(0)"
# Each runs the real entry point. The first stops at the first painting, and the second at the first harmony.
USABLE = """
import os
from mvs_studio import app
from mvs_studio.panels.tunes import TunePicker
TunePicker.paintEvent = lambda *_: (print(0, flush=True), os._exit(0))
app.main()
"""
FIRST_HARMONY = """
import json, os, time
from PySide6.QtCore import QTimer
from mvs_studio import app
from mvs_studio.window import Window

def step(window, beats=[]):
    beats.append(time.perf_counter())
    document = window.studio.document
    if not document.rows and "open" not in window.studio.jobs.running:
        window.picker.search.returnPressed.emit()
    elif document.rows and not document.versions:
        window.main_bar.harmonise.click()
    elif document.versions and WAIT(take.outcome for take in document.versions):
        stall = max(after - before for before, after in zip(beats, beats[1:]))
        peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1000
        print(json.dumps([stall, peak]), flush=True)
        os._exit(0)
    QTimer.singleShot(5, lambda: step(window))

Window.show = lambda window, show=Window.show: (show(window), step(window))
app.main()
"""


def medley(bars):
    """Major hymns in 4/4, moved to one key and set end to end, for so many bars."""
    seen, notes, ends, bar = {api.read_score(path).title for path in benchmark_tunes()}, [], [], 4 * CROTCHET
    for row in hymn_index()[::-1]:
        hymn = api.read_score(row["path"])
        if hymn.title in seen or row["mode"] != "major" or {str(own.metre) for own in hymn.bars} != {"4/4"}:
            continue
        start = -(-notes[-1].end // bar) * bar - hymn.bars[0].downbeat if notes else -hymn.bars[0].downbeat
        shift = (5 - hymn.key.pitch_class + 6) % 12 - 6, -1 - hymn.key.tonic
        ends += [len(notes) + end for end in hymn.phrase_ends]
        notes += [n._replace(onset=n.onset + start, pitch=n.pitch.moved(*shift), words=()) for n in hymn.melody]
        if notes[-1].end >= bars * bar:
            break
    notes = [note for note in notes if note.end <= bars * bar]
    ends = sorted({*(end for end in ends if end < len(notes)), len(notes) - 1})
    melody = tuple(note._replace(fermata=place in ends) for place, note in enumerate(notes))
    ruled = count_bars(rule_bars(melody[0].onset, melody[-1].end, {0: Metre.named("4/4")}, {0: -1}))
    return Score(f"{bars} bars", (melody, (), (), ()), ruled, ((0, api.Key(-1, "major")),), tuple(ends))


def tenfold_source(folder):
    """A folder that the cache already knows as the chorales in ten keys, which saves writing 3,560 files."""
    (folder := Path(folder, "tenfold").resolve()).mkdir()
    api.write_score(api.hymn_tunes()["St Anne"], file := folder / "mark.musicxml")
    cache.remember(f"tenfold {folder}", cache.stamp([file]), replace(tenfold(api.load_corpus()), name="tenfold"))
    return str(folder)


def features(folder, source, bars, user):
    """For each: its call, its command's arguments, and what is done in the window."""
    corpus, blend, window = api.load_corpus(source), api.load_model("blend"), user.window
    tune, bare, full, out = medley(bars), *(Path(folder, f"{name}.musicxml") for name in ("bare", "full", "out"))
    score, style, actions = api.harmonise(tune, blend, corpus).score, ("--corpus", source), window.menus.actions
    for own, path in ((tune, bare), (score, full)):
        api.write_score(own, path)
    yield "open", lambda: api.read_score(bare), ("info", bare), lambda: window.files.open_path(bare)
    yield (
        "harmonise",
        lambda: api.harmonise(tune, blend, corpus),
        ("harmonise", bare, "-o", out, *style),
        actions["Harmonise"].trigger,
    )
    yield (
        "explain",
        lambda: api.Explainer(score, blend, corpus).explain(5),
        ("explain", full, *style),
        lambda: user.click(0, 5),
    )
    if source == "bach":
        yield "check", lambda: api.check(score), ("check", full), actions["Faults panel"].trigger
        pdf = out.with_suffix(".pdf")
        yield "PDF", lambda: api.write_score(score, pdf), ("harmonise", full, "--keep", "ATB", "-o", pdf), None
        yield (
            "worksheet",
            lambda: api.make_worksheet(score, api.Exercise()).write(out),
            ("worksheet", full, "-o", out),
            None,
        )
        yield "mark", lambda: api.mark([full], corpus), ("mark", full), None
        yield (
            "write a note",
            None,
            None,
            lambda: (window.writer.start(), QTest.keyClick(window.view, "g"), window.writer.stop()),
        )


def table(folder, user):
    user.studio.before_leaving, larger = lambda leave: leave(), tenfold_source(folder)
    user.studio.edit("", lambda document: edits.with_models(document, [api.load_model("blend")]))
    print("corpus | bars | feature | Python | command | window")
    for source, bars in product(("bach", larger), BARS):
        user.studio.edit("", lambda document, own=source: edits.with_corpus(replace(document, versions=()), (own,)))
        user.settle()
        for name, call, command, act in features(folder, source, bars, user):
            times = call and seconds(call), command and timed(MVS, *command, "--json").wall
            times += (act and seconds(lambda act=act: (act(), user.settle())),)
            print(Path(source).name, bars, name, *(f"{t:.3f}" if t else "–" for t in times), sep=" | ", flush=True)


def starting(folder):
    def python(code):
        return timed(sys.executable, "-c", code)

    def beside(title, ours, theirs, times=5):
        walls = np.median([(ours().wall, theirs().wall) for _ in range(times)], axis=0)
        print(f"{title}: {walls[0]:.2f} s against {walls[1]:.2f}, {walls[0] / walls[1]:.2f} times", flush=True)

    api.write_score(medley(16), hymn := Path(folder, "hymn.musicxml"))
    beside("The window, against its imports", lambda: python(USABLE), lambda: python(IMPORT_QT))
    beside(
        "mvs harmonise, against music21 reading the file",
        lambda: timed(MVS, "harmonise", hymn, "-o", "out.musicxml", "--json"),
        lambda: python(f"import music21; music21.converter.parse({str(hymn)!r}, forceSource=True); print(0)"),
    )
    print(
        f"Three versions take {python(FIRST_HARMONY.replace('WAIT', 'all')).printed[1]:.0f} MB in the window's process"
    )
    os.environ["MVS_CACHE"] = str(Path(folder, "cold"))
    first = python(FIRST_HARMONY.replace("WAIT", "any"))
    files = json.dumps(list(map(str, chorale_files())))
    reading = python(f"import music21\nfor file in {files}: music21.converter.parse(file, forceSource=True)\nprint(0)")
    print(f"First harmony from cold: {first.wall:.1f} s, against music21's {reading.wall:.1f}")
    print(f"Meanwhile the window was held for at most {first.printed[0]:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["MVS_DATA"] = name
        if sys.argv[1:] != ["starting"]:
            share_the_interpreter()
            application = QApplication([])
            table(name, driver := Driver())
            driver.window.leave()
        if sys.argv[1:] != ["table"]:
            starting(name)
