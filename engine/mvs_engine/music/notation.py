"""From sounding notes to written ones: note values, ties, rests, tuplets, beams and accidentals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import gcd

from mvs_engine.music.metre import CROTCHET, Bar
from mvs_engine.music.pitch import in_signature
from mvs_engine.music.score import Note, Score

SHORTEST = CROTCHET // 32
# Length in ticks -> (plain length, dots), from a breve down.
VALUES = {
    2 * plain - (plain >> dots): (plain, dots)
    for plain in (SHORTEST << power for power in range(9))
    for dots in range(3)
    if plain >> dots >= SHORTEST
}
CLOSED_SCORE = ((0, 1), (2, 3))
OPEN_SCORE = ((0,), (1,), (2,), (3,))


@dataclass(slots=True)
class Written:
    """A notehead, or a rest where `note` is None."""

    onset: int
    duration: int
    note: Note | None
    plain: int
    dots: int
    tuplet: tuple[int, int] | None
    """So many notes in the time of so many."""
    opens_tuplet: bool = False
    closes_tuplet: bool = False
    beam: str = ""
    """begin, continue or end."""
    shows_accidental: bool = False

    @property
    def tied_back(self) -> bool:
        return self.note is not None and self.onset > self.note.onset

    @property
    def tied_on(self) -> bool:
        return self.note is not None and self.onset + self.duration < self.note.end


def write_staff(score: Score, voices: Sequence[int]) -> list[list[list[Written]]]:
    """For each bar, what each of the voices that share a staff has written in it."""
    bars = [list(bar) for bar in zip(*(_write_voice(score, voice) for voice in voices), strict=True)]
    for bar, layers in zip(score.bars, bars, strict=True):
        _mark_accidentals(bar, layers)
    return bars


def _write_voice(score: Score, voice: int) -> Iterator[list[Written]]:
    notes, index = score.voices[voice], 0
    for bar in score.bars:
        written: list[Written] = []
        time = bar.start
        while time < bar.end:
            while index < len(notes) and notes[index].end <= time:
                index += 1
            coming = notes[index] if index < len(notes) else None
            note = coming if coming and coming.onset <= time else None
            stop = min(bar.end, note.end if note else coming.onset if coming else bar.end)
            written.append(_first_value(bar, time, stop, note))
            time += written[-1].duration
        _mark_tuplets(bar, written)
        _mark_beams(bar, written)
        yield written


def _tuplet(start: int, stop: int) -> tuple[int, int] | None:
    count = SHORTEST // gcd(SHORTEST, start, stop)
    return (count, 1 << count.bit_length() - 1) if count > 1 else None


def _first_value(bar: Bar, time: int, stop: int, note: Note | None) -> Written:
    """The longest value that can stand at `time` without hiding the beat."""
    start, end = time - bar.downbeat, stop - bar.downbeat
    first_beat = start + bar.beat - start % bar.beat
    beats = range(first_beat, min(end, start + 14 * CROTCHET), bar.beat)
    for cut in (end, *reversed(beats)):
        tuplet = _tuplet(start, cut)
        value = VALUES.get((cut - start) * tuplet[0] // tuplet[1] if tuplet else cut - start)
        if value and (cut <= first_beat or _shows_beat(bar, start, cut, value[1], note is None)):
            return Written(time, cut - start, note, *value, tuplet)
    # No one value reaches the next beat. What none can express keeps its time and takes the nearest look.
    length = min(end, first_beat) - start
    tuplet = _tuplet(start, start + length)
    count, span = tuplet or (1, 1)
    look = max((v for v, (_, dots) in VALUES.items() if not dots and v * span <= length * count), default=SHORTEST)
    return Written(time, min(length, look * span // count) if count < 10 else length, note, *VALUES[look], tuplet)


def _shows_beat(bar: Bar, start: int, end: int, dots: int, rest: bool) -> bool:
    beat, length = bar.beat, end - start
    if _tuplet(start, end):
        return length < 2 * beat and start // (2 * beat) == (end - 1) // (2 * beat)
    if bar.metre is None:
        return True
    if bar.metre.compound:
        return start % beat == 0 and end % beat == 0
    if rest:
        return start % length == 0 and (not dots or length == bar.metre.length)
    hides_middle = bar.metre.upper == 4 and 0 < start < 2 * beat < end
    if start % beat == 0:
        return end % beat == 0 or not hides_middle
    return start % (beat // 2) == 0 and length in (beat, 3 * beat // 2) and not hides_middle


def _mark_tuplets(bar: Bar, written: list[Written]) -> None:
    for before, now, after in zip([None, *written], written, [*written[1:], None], strict=False):
        if now.tuplet:
            now.opens_tuplet = not (before and before.tuplet) or before.closes_tuplet
            whole = (now.onset + now.duration - bar.downbeat) % SHORTEST == 0
            now.closes_tuplet = whole or not (after and after.tuplet == now.tuplet)


def _mark_beams(bar: Bar, written: list[Written]) -> None:
    span = bar.metre.length if bar.metre and bar.beat < CROTCHET else bar.beat
    groups, tuplets = [], 0
    for value in written:
        tuplets += value.opens_tuplet
        short = value.note is not None and value.plain < CROTCHET
        groups.append(((value.onset - bar.downbeat) // span, value.tuplet and tuplets) if short else None)
    for group, members in groupby(zip(groups, written, strict=True), key=lambda pair: pair[0]):
        beamed = [value for _, value in members]
        if group and len(beamed) > 1:
            for value in beamed:
                value.beam = "continue"
            beamed[0].beam, beamed[-1].beam = "begin", "end"


def _mark_accidentals(bar: Bar, layers: list[list[Written]]) -> None:
    """An accidental holds through the bar for its staff, and is repeated for the staff's other voice."""
    in_force: dict[tuple[str, int], tuple[int, int]] = {}
    heads = [(value, value.note, layer) for layer, values in enumerate(layers) for value in values if value.note]
    for value, note, layer in sorted(heads, key=lambda head: head[0].onset):
        pitch, line = note.pitch, (note.pitch.step, note.pitch.octave)
        if value.tied_back:
            continue
        usual = in_signature(pitch.step, bar.signature)
        alter, set_by = in_force.get(line, (usual, layer))
        value.shows_accidental = pitch.alter != alter or (set_by != layer and alter != usual)
        if value.shows_accidental:
            in_force[line] = pitch.alter, layer
