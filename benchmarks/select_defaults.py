"""Select the built-in models on the whole default corpus, and write them into resources/. If stopped, it resumes."""

import sys
import time
from dataclasses import replace
from pathlib import Path

from mvs_engine.api import Plan, load_corpus, load_model, save_model, select
from mvs_engine.viewpoints.primitives import ALL_PRIMITIVES

MODELS = Path(__file__).parents[1] / "resources/mvs_resources/models"
# Halting at twice the thesis's value keeps systems small enough to explain, and quick to harmonise with.
PLAN = Plan(primitives=ALL_PRIMITIVES, tuning="during", halt=0.003)


def fresh(name):
    model = load_model(f"{name}-thesis")
    for task in model.tasks:
        model = model.with_system(task, replace(model.system(task), order=2, bias=2, ls_bias=14))
    return replace(model, title=model.title.partition(",")[0])


if __name__ == "__main__":
    for name in sys.argv[1:] or ("v0", "v1", "v2", "v3", "v3.1"):
        started, model = time.perf_counter(), fresh(name)
        result = select(model, load_corpus(), PLAN, watch=lambda rounds: print(*rounds[-1:], file=sys.stderr))
        save_model(result.model, MODELS / f"{name}.json")
        tried, seconds = sum(entry.tried for entry in result.rounds), time.perf_counter() - started
        print(f"{name}: {result.bits_per_chord:.3f} bits; {tried:,} systems tried in {seconds:.0f} s", flush=True)
