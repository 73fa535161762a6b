"""What the readers of notation have in common: noteheads in bars, which become lines of sounding notes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, zip_longest
from typing import NamedTuple

from mvs_engine.errors import InputError
from mvs_engine.formats.draft import Draft
from mvs_engine.formats.limits import MAX_VERSES, check_size
from mvs_engine.formats.voices import Staff
from mvs_engine.music import Bar, Note, Pitch


class Head(NamedTuple):
    bar: int
    staff: int
    layer: int
    note: Note
    """Its onset counts from the start of its bar."""
    tied_on: bool


@dataclass
class Part:
    """Each of its bars starts at 0, and ends where its contents do. An empty one ends at 0 too."""

    name: str = ""
    heads: list[Head] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)

    @cached_property
    def starts(self) -> list[int]:
        """Of each bar by this part's own reckoning, and of what would follow. It is for a part that has been read."""
        return [0, *accumulate(map(_length, self.bars))]

    def add(self, staff: int, layer: int, note: Note, tied_on: bool) -> None:
        """To the bar that is being read."""
        if not 0 < note.pitch.midi < 128 or abs(note.pitch.alter) > 3 or (note.pitch.midi - 7 * note.pitch.fifths) % 12:
            raise ValueError("a pitch is out of range")
        if note.duration > 0 and note.onset >= 0:
            self.heads.append(Head(len(self.bars), staff, layer, note, tied_on))

    def staves(self, starts: list[int]) -> list[Staff]:
        """The part's notes in score time, with ties merged."""
        layers: dict[tuple[int, int], list[Note]] = defaultdict(list)
        waiting: dict[tuple[int, int, int], dict[int, tuple[list[Note], int]]] = defaultdict(dict)
        written = {(head.staff, head.layer, head.bar, head.note.onset, head.note.pitch.midi) for head in self.heads}
        for head in sorted(self.heads, key=lambda head: (head.bar, head.note.onset)):
            note = head.note._replace(onset=head.note.onset + starts[head.bar])
            ties = waiting.get((head.staff, note.pitch.midi, note.onset), {})
            # A tie may pass from one layer to another, but its own layer has first claim.
            loose = [n for n in ties if (head.staff, n, head.bar, head.note.onset, note.pitch.midi) not in written]
            if head.layer in ties or loose:
                notes, index = ties.pop(head.layer if head.layer in ties else loose[0])
                first = notes[index]
                notes[index] = first._replace(duration=note.end - first.onset, fermata=first.fermata or note.fermata)
            else:
                notes = layers[head.staff, head.layer]
                index = len(notes)
                notes.append(note)
            if head.tied_on:
                waiting[head.staff, note.pitch.midi, note.end][head.layer] = notes, index
        numbers = sorted({staff for staff, _ in layers})
        return [Staff(self.name, [layers[key] for key in sorted(layers) if key[0] == staff]) for staff in numbers]


def verses(syllables: Mapping[int, str]) -> tuple[str, ...]:
    """From those that a note has, by verse, counted from 0."""
    count = min(max((verse for verse, text in syllables.items() if text.strip("-")), default=-1) + 1, MAX_VERSES)
    return tuple(" ".join(syllables.get(verse, "").split()) for verse in range(count))


def transposition(semitones: int, steps: int) -> Pitch:
    """The interval from a transposing instrument's written notes to its sounding ones."""
    return Pitch(semitones, 7 * semitones - 12 * (steps or round(semitones * 7 / 12)))


@contextmanager
def reading_bar(number: object) -> Iterator[None]:
    try:
        yield
    except (ValueError, ArithmeticError, LookupError) as error:
        cause = error if isinstance(error, InputError) else "a pitch, duration or signature makes no sense"
        raise InputError(f"in bar {number}, {cause}") from error


def assemble(title: str, parts: Sequence[Part]) -> Draft:
    """A bar is as long as its longest part. Repeat signs count in whichever part has them."""
    sounding = [part for part in parts if part.heads]
    if not sounding:
        raise InputError("the score has no notes")
    # A part that lacks a barline, and no time, keeps its own clock. Counting its bars would put it out of step.
    model = max(sounding, key=lambda part: len(part.bars))
    astray = [part for part in sounding if len(part.bars) < len(model.bars) and part.starts[-1] == model.starts[-1]]
    every = [part for part in sorted(parts, key=lambda part: not part.heads) if all(part is not p for p in astray)]
    across = [[bar for bar in bars if bar] for bars in zip_longest(*(part.bars for part in every))]
    lengths = [max(bar.end for bar in bars) or _length(bars[0]) for bars in across]
    starts = [0, *accumulate(lengths)]
    check_size(sum(len(part.heads) for part in parts), starts[-1])
    bars: list[Bar] = []
    for index, same in enumerate(across):
        closing = max(same, key=lambda bar: bar.barline == "repeat")
        bar = replace(
            same[0],
            start=starts[index],
            end=starts[index + 1],
            signature=(same[0].signature + 7) % 12 - 7 if abs(same[0].signature) > 12 else same[0].signature,
            opens_repeat=any(bar.opens_repeat for bar in same),
            barline=closing.barline,
            plays=closing.plays,
            ending=max(bar.ending for bar in same),
            signs=tuple(sorted({sign for bar in same for sign in bar.signs})),
        )
        bars += [bar] * (lengths[index] > 0)
    clocks = (part.starts if any(part is other for other in astray) else starts for part in sounding)
    draft = Draft(
        title, [staff for part, own in zip(sounding, clocks, strict=True) for staff in part.staves(own)], bars
    )
    for number, same in enumerate(across, 1):
        if same[0].metre and max(bar.end for bar in same) > same[0].metre.length in (bar.end for bar in same):
            draft.notices.append(
                f"In the file's bar {number}, counted from its first, one part is longer than the rest."
            )
            break
    return draft


def _length(bar: Bar) -> int:
    return bar.end or (bar.metre.length if bar.metre else 0)
