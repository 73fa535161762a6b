"""The first time, the engine's two largest kernels are compiled side by side, in processes of their own.

That takes half as long, and leaves the window's interpreter free.
"""

import gc
import multiprocessing
import os
import sys
from collections.abc import Callable

import numpy as np

from mvs_engine.corpus.importing import corpus_of
from mvs_engine.generation.appraisal import standards_for
from mvs_engine.generation.settings import Settings
from mvs_engine.generation.shortlist import shortlist
from mvs_engine.jit import compilers, kernel_folder
from mvs_engine.models.files import load_model
from mvs_engine.models.scoring import Reading
from mvs_engine.models.warm_up import grown_run
from mvs_engine.music.shorthand import typed_score
from mvs_engine.progress import Progress
from mvs_engine.theory.checker import check

CADENCE = "B4 C5", "G4 G4", "D4 E4", "G3 C3"
SCALE = "C5 D5 E5 F5 G5", "G4 G4 G4 A4 G4", "E4 D4 C4 C4 D4", "C3 B2 C3 F3 B2"


def _compile_rules() -> None:
    standards_for(corpus_of("", [typed_score(*SCALE)]), Settings())
    check(typed_score(*SCALE))
    shortlist(np.zeros(1), np.zeros(1, int), 1, 0)


def _compile_models() -> None:
    Reading(typed_score(*CADENCE), load_model("v1"), corpus_of("", [typed_score(*SCALE)])).profile()
    grown_run()


def _compile(work: Callable[[], None]) -> None:
    gc.disable()  # It would take an eighth of the time.
    if sys.platform != "win32":
        os.nice(5)  # The window comes first.
    work()


def start_compiling() -> None:
    if (folder := kernel_folder()) and not any(folder.rglob("*_appraise*")) and not compilers:
        for work in (_compile_rules, _compile_models):
            process = multiprocessing.get_context("spawn").Process(target=_compile, args=(work,), daemon=True)
            process.start()
            compilers.append(process)


def finish_compiling(progress: Progress) -> None:
    """Kernels wait for it by themselves, but without a word."""
    while busy := [process for process in compilers if process.is_alive()]:
        progress("Compiling the engine, this once", 1 - len(busy) / len(compilers))
        busy[0].join(0.1)
