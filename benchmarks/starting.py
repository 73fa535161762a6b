"""The times of starting up, each beside what it is measured by. It needs a display."""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from commands import MVS, timed
from medleys import medley
from mvs_engine import api
from mvs_engine.corpus.bach import chorale_files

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


def python(code):
    return timed(sys.executable, "-c", code)


def beside(title, ours, theirs, times=11):
    walls = np.median([(ours().wall, theirs().wall) for _ in range(times)], axis=0)
    print(f"{title}: {walls[0]:.2f} s against {walls[1]:.2f}, {walls[0] / walls[1]:.2f} times", flush=True)


def starting(folder):
    api.write_score(medley(16), hymn := Path(folder, "hymn.musicxml"))
    beside("The window, against its imports", lambda: python(USABLE), lambda: python(IMPORT_QT))
    beside(
        "mvs harmonise, against music21 reading the file",
        lambda: timed(MVS, "harmonise", hymn, "-o", "out.musicxml", "--json"),
        lambda: python(f"import music21; music21.converter.parse({str(hymn)!r}, forceSource=True); print(0)"),
    )
    megabytes, stalls = python(FIRST_HARMONY.replace("WAIT", "all")).printed[1], []
    print(f"Three versions take {megabytes:.0f} MB in the window's process")

    def from_cold():
        os.environ["MVS_CACHE"] = tempfile.mkdtemp(dir=folder)
        stalls.append((run := python(FIRST_HARMONY.replace("WAIT", "any"))).printed[0])
        return run

    files = json.dumps(list(map(str, chorale_files())))
    reading = f"import music21\nfor file in {files}: music21.converter.parse(file, forceSource=True)\nprint(0)"
    beside("First harmony from cold, against music21 reading the chorales", from_cold, lambda: python(reading), 3)
    print(f"Meanwhile the window was held for at most {max(stalls):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["MVS_DATA"]:
        starting(os.environ["MVS_DATA"])
