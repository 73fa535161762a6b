"""From a key press to the redrawn score, and marking against music21's reading. It needs a display, or offscreen Qt."""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from music21 import converter
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mvs_engine.api import (
    RuleBook,
    Settings,
    harmonise,
    load_corpus,
    load_model,
    mark,
    read_score,
    report_files,
    write_score,
)
from mvs_engine.music.score import sounding
from mvs_engine.teaching.planting import USUAL_FAULTS, plant
from mvs_studio.app import share_the_interpreter
from shared import benchmark_tunes
from window_speed import Driver, report


def typing(user, name):
    view, writer, seconds = user.window.view, user.window.writer, []
    for _ in range(20):
        there = sounding(writer.score.voices[writer.voice], writer.time)
        key = Qt.Key.Key_F if there and there.pitch.step == "G" else Qt.Key.Key_G
        seconds.append(user.timed(lambda key=key: QTest.keyClick(view, key), view.engraved))
    report(f"Key press to redrawn score, {name}", seconds)


def window():
    user = Driver()
    actions, writer = user.window.menus.actions, user.window.writer
    user.studio.before_leaving = lambda leave: leave()
    actions["New tune"].trigger()
    user.settle()
    typing(user, "a new tune")
    tune = next(tune for tune in map(read_score, benchmark_tunes()) if tune.bars[-1].number == 16)
    user.studio.open_tune(harmonise(tune, load_model("v3"), load_corpus(), Settings(texture="plain")).score)
    user.settle()
    writer.start()
    writer.go(tune.melody[0].onset, 1)
    typing(user, "the alto of 16 bars in four parts")
    actions["Harmonise"].trigger()
    user.settle()
    writer.start()
    writer.go(tune.melody[0].onset, 1, 0)
    typing(user, "the same in one of three versions")
    user.window.leave()


def with_slips(tune, bach):
    clean = harmonise(tune, load_model("v2"), bach, Settings(texture="plain")).score
    return plant(clean, 5, USUAL_FAULTS, RuleBook(), 1)


def sampled(tune, bach):
    return harmonise(tune, load_model("v2"), bach, Settings("sample", texture="plain")).score


def marking(student):
    bach = load_corpus()
    with tempfile.TemporaryDirectory() as folder:
        for path in benchmark_tunes()[:30]:
            write_score(student(read_score(path), bach), Path(folder, path.name))
        files = sorted(Path(folder).iterdir())
        mark(files[:1], bach)
        converter.parse(files[0], forceSource=True)
        started = time.perf_counter()
        for path in files:
            converter.parse(path, forceSource=True)
        read = time.perf_counter()
        scripts = mark([folder], bach)
        marked = time.perf_counter()
        list(report_files(scripts[:5]))
    ours, theirs = marked - read, read - started
    print(
        f"Marking {len(scripts)}, {student.__name__}: {ours:.2f} s; music21 {theirs:.2f} s; ratio {ours / theirs:.2f}"
    )
    print(f"A PDF: {(time.perf_counter() - marked) / 5:.2f} s")
    print("Repairs by notes changed (0 is none):", sorted(Counter(len(r) for s in scripts for r in s.repairs).items()))


if __name__ == "__main__":
    share_the_interpreter()
    QApplication(sys.argv[:1]).setStyle("Fusion")
    window()
    marking(with_slips)
    marking(sampled)
