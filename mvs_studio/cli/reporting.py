"""Results go to standard output; progress and complaints go to standard error."""

import sys
import time
from typing import TYPE_CHECKING, NamedTuple

from mvs_engine.progress import time_left

if TYPE_CHECKING:
    from mvs_engine.theory.checker import Finding

PATIENCE = 2.0
"""Seconds for which work runs before its progress is shown."""


class Report(NamedTuple):
    data: object
    lines: list[str]
    failed: bool = False


def complain(error: Exception | str) -> None:
    print(f"mvs: {' '.join(str(error).split())}", file=sys.stderr)


def finding_data(finding: "Finding") -> dict[str, object]:
    place = {"rule": finding.rule.name, "bar": finding.bar, "beat": finding.beat}
    return place | {"voices": list(finding.voices), "sentence": finding.sentence}


class ProgressLine:
    """Rewrites one line on a terminal, and elsewhere names each long activity once."""

    def __init__(self) -> None:
        self._started, self._named = time.monotonic(), set[str]()

    def __call__(self, activity: str, share: float) -> None:
        if sys.stderr.isatty():
            left = time_left(time.monotonic() - self._started, share)
            line = f"{activity} [{'#' * round(20 * share):<20}] {left}" if share < 1 else ""
            print(f"\r{line:<79.79}\r", end="", file=sys.stderr, flush=True)
        elif activity not in self._named and time.monotonic() - self._started > PATIENCE:
            self._named.add(activity)
            print(f"{activity}...", file=sys.stderr)

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        if sys.stderr.isatty():
            self("", 1)
