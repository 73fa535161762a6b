"""How long blend takes to learn and to harmonise, and its faults and version 3's with every rule switched off."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from music21 import converter

from commands import seconds
from mvs_engine.api import RuleBook, Settings, harmonise, load_corpus, load_model, read_score, write_score
from mvs_engine.corpus.bach import chorale_files
from mvs_engine.models.learning import learn_features
from mvs_engine.progress import quietly
from mvs_engine.theory.rules import RULES
from shared import benchmark_tunes, judge

if __name__ == "__main__":
    bach, tunes = load_corpus(), list(map(read_score, benchmark_tunes()))
    models, times = {name: load_model(name) for name in ("v3", "blend")}, {"v3": [], "blend": []}
    for tune in tunes:
        for name, model in models.items():
            harmonise(tune, model, bach, Settings(seed=2))
            times[name].append(seconds(lambda model=model, tune=tune: harmonise(tune, model, bach)))
    print("Harmonising, in all and at worst:", {name: f"{sum(t):.1f} s, {max(t):.2f} s" for name, t in times.items()})
    print(f"Median ratio {np.median(np.divide(times['blend'], times['v3'])):.2f}", flush=True)

    tasks = [(stage, name) for stage in models["blend"].stages for name in stage.learners]
    learning = seconds(lambda: [learn_features(*task, "open", bach, (), "tune", quietly) for task in tasks])
    with warnings.catch_warnings(action="ignore"):
        reading = seconds(lambda: [converter.parse(path, forceSource=True) for path in chorale_files()])
    print(
        f"On one core, blend learns in {learning:.1f} s, and music21 reads the chorales in {reading:.1f} s", flush=True
    )

    lawless = Settings(book=RuleBook(off=frozenset(rule.name for rule in RULES)))
    for name, model in models.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{number}.musicxml") for number in range(len(tunes))]
            for tune, path in zip(tunes, paths, strict=True):
                write_score(harmonise(tune, model, bach, lawless).score, path, "open", "")
            print(name, "with the rules off:", judge(paths), flush=True)
