"""Changes to a score. Each returns a new one."""

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from mvs_engine.music.metre import Bar, Metre, count_bars, rule_bars
from mvs_engine.music.pitch import Key
from mvs_engine.music.repeats import AT_START, playing_order
from mvs_engine.music.score import Note, Score, Voice

_ONSET, _END = attrgetter("onset"), attrgetter("end")


def cleared(voice: Voice, start: int, end: int) -> Voice:
    """The voice silent from `start` to `end`. A note that reaches beyond them keeps what lies outside."""
    before = [note._replace(duration=min(note.end, start) - note.onset) for note in voice if note.onset < start]
    after = [n._replace(onset=max(n.onset, end), duration=n.end - max(n.onset, end)) for n in voice if n.end > end]
    return (*before, *after)


def overwritten(voice: Voice, notes: Iterable[Note]) -> Voice:
    written = list(voice)
    for note in notes:
        first, stop = bisect_right(written, note.onset, key=_END), bisect_left(written, note.end, key=_ONSET)
        written[first:stop] = sorted([*cleared(tuple(written[first:stop]), note.onset, note.end), note])
    return tuple(written)


def starting_within(voice: Voice, start: int, end: int) -> Voice:
    return voice[bisect_left(voice, start, key=_ONSET) : bisect_left(voice, end, key=_ONSET)]


def moved_voices(voices: Sequence[Voice], ticks: int = 0, semitones: int = 0, fifths: int = 0) -> tuple[Voice, ...]:
    return tuple(
        tuple(note._replace(onset=note.onset + ticks, pitch=note.pitch.moved(semitones, fifths)) for note in voice)
        for voice in voices
    )


def transposed_by(score: Score, semitones: int) -> Score:
    """To whichever spelling of the new key has the simpler signature."""
    signature = score.key.signature
    return transposed(score, min(range((7 * semitones) % 12 - 24, 25, 12), key=lambda n: abs(signature + n)), semitones)


def transposed(score: Score, fifths: int, semitones: int | None = None) -> Score:
    """To the key so many fifths away; unless told, by the smaller of the two intervals that lead there."""
    return replace(
        score,
        voices=moved_voices(score.voices, 0, (7 * fifths + 6) % 12 - 6 if semitones is None else semitones, fifths),
        bars=tuple(replace(bar, signature=bar.signature + fifths) for bar in score.bars),
        keys=tuple((time, key._replace(tonic=key.tonic + fifths)) for time, key in score.keys),
    )


def in_key(score: Score, key: Key, time: int = 0) -> Score:
    """The same notes, with the key in force at `time` corrected. Its signature follows."""
    start = max(change for change, _ in score.keys if change <= max(time, score.keys[0][0]))
    end = min((change for change, _ in score.keys if change > start), default=score.bars[-1].end)
    return replace(
        score,
        keys=tuple((change, key if change == start else old) for change, old in score.keys),
        bars=tuple(replace(bar, signature=key.signature) if start < bar.end <= end else bar for bar in score.bars),
    )


def opening(score: Score) -> int:
    """When the melody starts, or would."""
    return score.melody[0].onset if score.melody else score.bars[0].start


def pickup_of(score: Score) -> int:
    """The time from the melody's first note to the first barline after it, or 0 if it is on one."""
    bar = score.bar_at(opening(score))
    return (bar.downbeat - opening(score)) % bar.metre.length if bar.metre else 0


def rebarred(score: Score, metre: Metre, pickup: int) -> Score:
    """The same notes under new barlines. Repeat signs stay with the notes that they stand between."""
    start = min([opening(score), *(voice[0].onset for voice in score.voices if voice)])
    shift = -(pickup + opening(score) - start) % metre.length - start
    end = max((voice[-1].end for voice in score.voices if voice), default=start) + shift
    if end - shift <= score.bars[-1].start:  # Empty bars that wait to be written in are kept, and kept whole.
        end = max(round((score.bars[-1].end + shift) / metre.length), end // metre.length + 1) * metre.length
    old = [bar.shifted(shift) for bar in score.bars]
    marks = {bar.end for bar in old if bar.barline != "single" or set(bar.signs) - set(AT_START)}
    marks |= {bar.start for bar in old if bar.opens_repeat or set(bar.signs) & set(AT_START)}
    marks |= {b.start for a, b in itertools.pairwise(old) if (a.ending, a.signature) != (b.ending, b.signature)}
    shifted = replace(score, bars=tuple(old))
    bars = []
    for bar in rule_bars(start + shift, end, {0: metre}, {0: 0}):
        cuts = [bar.start, *sorted(mark for mark in marks if bar.start < mark < bar.end), bar.end]
        for left, right in itertools.pairwise(cuts):
            first, last = shifted.bar_at(left), shifted.bar_at(right - 1)
            opens = first.opens_repeat and first.start == left
            barline = last.barline if right in (last.end, end) else "single"
            signs = [sign for sign in first.signs if sign in AT_START and first.start == left]
            signs += [sign for sign in last.signs if sign not in AT_START and right in (last.end, end)]
            new = replace(first, start=left, end=right, metre=metre, opens_repeat=opens, barline=barline)
            bars.append(replace(new, plays=last.plays, signs=tuple(sorted(signs))))
    keys = tuple((time + shift if index else 0, key) for index, (time, key) in enumerate(score.keys))
    return replace(score, voices=moved_voices(score.voices, shift), bars=count_bars(bars), keys=keys)


def played_out(score: Score) -> Score:
    """With its repeats written out."""
    order = playing_order(score.bars)
    if order == list(range(len(score.bars))):
        return score
    time, bars, keys, ends = score.bars[0].start, list[Bar](), list[tuple[int, Key]](), list[int]()
    voices: list[list[Note]] = [[] for _ in score.voices]
    for start, end in passages(score):
        first = bisect_left(score.melody, start, key=_ONSET)
        closing = [
            len(voices[0]) + index - first for index in score.phrase_ends if start <= score.melody[index].onset < end
        ]
        for heard, voice in zip(voices, score.voices, strict=True):
            notes = starting_within(voice, start, end)
            heard += [n._replace(onset=n.onset + time - start, duration=min(n.end, end) - n.onset) for n in notes]
        for change, key in [
            (start, score.key_at(start)),
            *(change for change in score.keys if start < change[0] < end),
        ]:
            keys += [(change + time - start if keys else 0, key)] * (not keys or keys[-1][1] != key)
        time, ends = time + end - start, ends + closing
    for bar in (score.bars[index] for index in order):
        start = bars[-1].end if bars else score.bars[0].start
        bars.append(Bar(start, start + bar.end - bar.start, bar.metre, bar.signature))
    if not voices[0]:
        return score
    closes = tuple(sorted({*ends, len(voices[0]) - 1}))
    return replace(score, voices=tuple(map(tuple, voices)), bars=count_bars(bars), keys=tuple(keys), phrase_ends=closes)


def passages(score: Score) -> list[tuple[int, int]]:
    """The stretches of the page that are played without a jump, in turn."""
    found: list[tuple[int, int]] = []
    for bar in (score.bars[index] for index in playing_order(score.bars)):
        found.append((found.pop()[0] if found and found[-1][1] == bar.start else bar.start, bar.end))
    return found


def with_phrase_end(score: Score, index: int, ends: bool) -> Score:
    """The last note always ends a phrase."""
    chosen = (set(score.phrase_ends) - {index}) | ({index} if ends else set()) | {len(score.melody) - 1}
    return replace(score, phrase_ends=tuple(sorted(chosen)))


def phrase_at(score: Score, time: int) -> tuple[int, int]:
    """When the phrase around `time` starts and ends."""
    ends = [score.melody[index].end for index in score.phrase_ends] or [score.bars[-1].end]
    start = max((end for end in ends[:-1] if end <= time), default=score.bars[0].start)
    return start, min((end for end in ends if end > time), default=ends[-1])


def under_same_phrases(setting: Score, tune: Score) -> tuple[Voice, ...]:
    """The setting's lower voices, in just those phrases that the tune has too: the same notes, times, bars and key."""

    def phrases(score: Score) -> dict[object, tuple[int, int]]:
        found: dict[object, tuple[int, int]] = {}
        for before, last in itertools.pairwise([-1, *score.phrase_ends]):
            notes = score.melody[before + 1 : last + 1]
            places = ((*note[:3], score.place(note.onset), score.key_at(note.onset)) for note in notes)
            found[last == score.phrase_ends[-1], *places] = notes[0].onset, notes[-1].end
        return found

    known = phrases(setting)
    spans = [span for phrase, span in phrases(tune).items() if phrase in known]
    lower = ((note for span in spans for note in starting_within(voice, *span)) for voice in setting.voices[1:])
    return (), *(cleared(tuple(notes), tune.melody[-1].end, setting.bars[-1].end) for notes in lower)
