"""CSV, for profiles and other tables."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from mvs_engine.models.scoring import Profile
from mvs_engine.music import VOICE_NAMES, Score
from mvs_engine.music.score import sounding


def profile_table(profiles: Iterable[tuple[Mapping[str, object], Score, Profile]]) -> bytes:
    """A line for each chord of each profile, after the columns that say where that profile came from."""
    lines: list[dict[str, object]] = []
    for about, score, profile in profiles:
        for chord, tick in enumerate(profile.ticks.tolist()):
            line = dict(about) | dict(zip(("bar", "beat"), score.place(tick), strict=True))
            line |= {
                name: note.pitch if (note := sounding(voice, tick)) else ""
                for name, voice in zip(VOICE_NAMES, score.voices, strict=True)
            }
            line |= {"surprise": profile.surprise[:, chord].sum(), "entropy": profile.entropy[:, chord].sum()}
            for name, values in (
                ("surprise", profile.surprise),
                ("entropy", profile.entropy),
                ("candidates", profile.survivors),
            ):
                line |= {
                    f"{task} {name}": abs(value) for task, value in zip(profile.tasks, values[:, chord], strict=True)
                }
            lines.append(line)
    return write_csv(lines)


def write_csv(lines: Sequence[Mapping[str, object]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for line in lines for name in line}))
    writer.writeheader()
    writer.writerows({name: _as_text(value) for name, value in line.items()} for line in lines)
    # The byte-order mark tells a spreadsheet that the sharps and flats are UTF-8.
    return text.getvalue().encode("utf-8-sig")


def _as_text(value: object) -> object:
    """A spreadsheet would run a title that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
