"""The hymn tunes that come with the product."""

import tomllib
from functools import cache
from importlib.resources import files

from mvs_engine.music.score import Score
from mvs_engine.music.shorthand import typed_score


def hymn_tunes() -> dict[str, Score]:
    """By name."""
    return dict(_read())


@cache
def _read() -> dict[str, Score]:
    entries = tomllib.loads((files("mvs_resources") / "tunes.toml").read_text("utf-8"))
    return {
        name: typed_score(
            entry["notes"],
            key=entry["key"],
            metre=entry.get("metre", "4/4"),
            pickup=entry.get("pickup", 0),
            title=f"{name} ({entry['source']})",
        )
        for name, entry in entries.items()
    }
