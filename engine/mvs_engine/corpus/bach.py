"""The Bach chorales that come with music21."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from mvs_engine.errors import InputError


def chorale_files() -> list[Path]:
    # Found without importing music21, which takes longer than loading the whole cached corpus.
    spec = find_spec("music21")
    files = (
        sorted((Path(spec.origin).parent / "corpus" / "bach").glob("bwv*.mxl"))
        if spec and spec.origin
        else []
    )
    if not files:
        raise InputError("the Bach chorales are missing: install music21 with its corpus")
    return files


def chorale_title(name: str) -> str:
    """`bwv269` becomes `Aus meines Herzens Grunde (BWV 269)`."""
    number = re.split("[-_]", name.removeprefix("bwv"))[0]
    title = _titles().get(number)
    return f"{title} (BWV {number})" if title else f"Chorale, BWV {number}"


@cache
def _titles() -> dict[str, str]:
    from music21.corpus.chorales import ChoraleList, ChoraleListRKBWV

    lists = ChoraleList(), ChoraleListRKBWV()  # type: ignore[no-untyped-call]
    return {number: entry["title"] for listing in lists for number, entry in listing.byBWV.items()}
