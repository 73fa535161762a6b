"""`mvs evaluate` against the oracle on the speed case, in CPU time. The oracle takes some minutes."""

import json
import resource
import subprocess
import sys
from pathlib import Path

from shared import SHARED

CASES = SHARED / "reference/cases"


def timed(*command):
    """What a command prints, and the CPU time of its whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return json.loads(printed), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


if __name__ == "__main__":
    ours = [Path(sys.executable).with_name("mvs"), "evaluate", "--model", CASES / "speed.json", "--json"]
    ours += ["--corpus", CASES / "corpus.json", "--split", "index"]
    timed(*ours)  # The first run may have to compile.
    mine, my_process = sorted((timed(*ours) for _ in range(3)), key=lambda run: run[1])[1]
    oracle, its_process = timed(sys.executable, SHARED / "reference/oracle.py", CASES / "speed.json")
    print(f"Bits a chord: {mine['bits_per_chord']:.9f} against the oracle's {oracle['total']:.9f}")
    for name, time, its in (
        ("Training and prediction", mine["cpu_seconds"], oracle["cpu_seconds"]),
        ("Whole process", my_process, its_process),
    ):
        print(f"{name}: {time:.2f} CPU s against {its:.0f}, {its / time:.0f} times as fast")
