"""The data that benchmarks read from the folder `shared` beside the checkout."""

import csv
import importlib.util
import sys
import warnings
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
if not SHARED.is_dir():
    sys.exit(f"skipped: this benchmark needs {SHARED}")


def benchmark_tunes():
    return sorted((SHARED / "data/tunes/melody").glob("*.musicxml"))


def hymn_index():
    """The rows of the hymns that have a four-part score, each with its `path`."""
    with (SHARED / "data/hymns/index.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["musicxml"] == "yes"]
    return [row | {"path": SHARED / f"data/hymns/musicxml/{row['name']}.mxl"} for row in rows]


def judge(paths):
    """The independent judge's figures, pooled over open scores."""
    spec = importlib.util.spec_from_file_location("judge", SHARED / "tools/judge.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    with warnings.catch_warnings(action="ignore"):
        return module.judge([str(path) for path in paths])
