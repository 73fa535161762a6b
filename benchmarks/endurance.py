"""The random user and the fuzzers, at length. It needs a display, or QT_QPA_PLATFORM=offscreen."""

import argparse
import gc
import os
import shutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

import miniaudio
from PySide6.QtWidgets import QApplication

from mvs_engine.api import load_corpus
from mvs_studio.app import share_the_interpreter
from mvs_studio.sound.outputs import Speakers
from mvs_studio.window import Window
from window_speed import megabytes

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from fuzzing import PARSERS, Fuzzer
from monkey import Monkey

SPELL = 250
"""Actions, after which all are undone and memory is read."""


def wander(corpus, seed, actions):
    share_the_interpreter()
    application, errors, started = QApplication([]), [], time.perf_counter()
    sys.excepthook = lambda *error: errors.append("".join(traceback.format_exception(*error)))
    (window := Window(Speakers([miniaudio.Backend.NULL]), corpus)).show()
    try:
        monkey = Monkey(window, seed, errors)
        for done in range(SPELL, actions + 1, SPELL):
            monkey.wander(SPELL)
            gc.collect()
            print(f"{done} actions in {time.perf_counter() - started:.0f} s: {megabytes():.0f} MB", flush=True)
        print(dict(monkey.done))
    finally:
        sys.excepthook = sys.__excepthook__
        window.leave()
        application.quit()


def fuzz(folder, corpus, seed, tries):
    fuzzer = Fuzzer(folder, load_corpus(corpus))
    for parser in PARSERS:
        accepted, found = 0, {}
        for own in range(seed, seed + tries):
            try:
                accepted += fuzzer.accepts(parser, own)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                found.setdefault(f"{Path(place.filename).name}:{place.lineno}", f"seed {own}: {error!r:.200}")
        print(
            f"{parser}: {accepted} of {tries} accepted, {len(found)} findings", *found.items(), sep="\n  ", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("--seed", 1), ("--actions", 5000), ("--tries", 5000)):
        parser.add_argument(name, type=int, default=usual)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["MVS_DATA"] = name
        (chorales := Path(name, "chorales")).mkdir()
        for piece in load_corpus().pieces[::30]:
            shutil.copy(piece.path, chorales)
        if options.tries:
            fuzz(Path(name), chorales, options.seed, options.tries)
        if options.actions:
            wander(str(chorales), options.seed, options.actions)
