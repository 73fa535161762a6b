"""Timing a call, or on Linux a whole command."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MVS = Path(sys.executable).with_name("mvs")


class Run(NamedTuple):
    printed: object
    wall: float
    cpu: float
    megabytes: float


def timed(*command):
    """It runs in a folder of its own, and must print JSON."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            printed, (_, _, used) = process.stdout.read(), os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    return Run(json.loads(printed), wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
