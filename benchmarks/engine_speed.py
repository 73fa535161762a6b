"""`mvs evaluate` and `mvs select` against the oracle on the speed case. The oracle takes some minutes."""

import sys

from commands import MVS, timed
from shared import SHARED

CASES = SHARED / "reference/cases"

if __name__ == "__main__":
    case = ["--model", CASES / "speed.json", "--corpus", CASES / "corpus.json", "--split", "index", "--json"]
    timed(MVS, "evaluate", *case)  # The first run may have to compile.
    ours = sorted((timed(MVS, "evaluate", *case) for _ in range(3)), key=lambda run: run.cpu)[1]
    selection = timed(MVS, "select", *case, "--exhaustive", "-o", "selected.json")
    oracle = timed(sys.executable, SHARED / "reference/oracle.py", CASES / "speed.json")
    print(f"Bits a chord: {ours.printed['bits_per_chord']:.9f} against the oracle's {oracle.printed['total']:.9f}")
    for name, time, its in (
        ("Training and prediction", ours.printed["cpu_seconds"], oracle.printed["cpu_seconds"]),
        ("Whole process", ours.cpu, oracle.cpu),
    ):
        print(f"{name}: {time:.2f} CPU s against {its:.0f}, {its / time:.0f} times as fast")
    tried = sum(played["tried"] for played in selection.printed["rounds"])
    print(f"Selection: {selection.printed['bits_per_chord']:.3f} bits after trying {tried} systems")
    print(f"  {selection.wall:.1f} s, {selection.wall / oracle.wall:.3f} of one oracle run")
    print(f"  {selection.cpu / selection.wall:.2f} cores, {selection.megabytes:.0f} MB")
