"""See that the locked dependencies have wheels for every system and Python that the manual claims."""

import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_34", "aarch64-manylinux_2_39")

if __name__ == "__main__":
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "pins.txt")
        export = "uv export --quiet --locked --no-dev --no-emit-project --no-hashes --extra train -o"
        subprocess.run([*export.split(), pins], check=True, cwd=Path(__file__).parents[1])
        for python, system in product(PYTHONS, SYSTEMS):
            resolve = f"uv pip compile --quiet --only-binary :all: --python-version {python} --python-platform {system}"
            settings = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
            done = subprocess.run([*resolve.split(), pins], capture_output=True, text=True, env=settings, cwd=folder)
            print(python, system, " ".join(done.stderr.split())[:300] if done.returncode else "has wheels", flush=True)
            failures += done.returncode != 0
    sys.exit(failures)
