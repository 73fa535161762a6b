"""Writing notes and bars into a score. Each change returns a new one."""

from collections.abc import Sequence
from dataclasses import replace

from mvs_engine.music.editing import cleared
from mvs_engine.music.metre import COMMON_TIME, Bar, count_bars, rule_bars
from mvs_engine.music.pitch import Key, Pitch, in_signature
from mvs_engine.music.score import Note, Score, Voice, sounding

MIDDLES = (69, 64, 57, 50)
"""The MIDI pitch near which each voice starts."""
LOWEST, HIGHEST = 21, 108


def blank_score(title: str = "New tune", bars: int = 4) -> Score:
    ruled = count_bars(rule_bars(0, bars * COMMON_TIME.length, {0: COMMON_TIME}, {0: 0}))
    return Score(title, ((), (), (), ()), ruled, ((0, Key(0, "major")),), ())


def with_voices(score: Score, voices: Sequence[Voice]) -> Score:
    """Phrases end where they did. A note that was merely the last so far stops ending one."""
    old, melody = score.melody, voices[0]
    ends = [old[index].onset for index in score.phrase_ends if index < len(old) - 1 or old[index].fermata]
    marked = [index for index, note in enumerate(melody) if note.onset in ends or index == len(melody) - 1]
    while score.bars[-1].end < max((notes[-1].end for notes in voices if notes), default=0):
        score = lengthened(score)
    return replace(score, voices=tuple(voices), phrase_ends=tuple(marked))


def erased(notes: Voice, start: int, end: int) -> Voice:
    """A note that starts between the two times goes altogether."""
    return cleared(tuple(note for note in notes if not start <= note.onset < end), start, end)


def entered(notes: Voice, note: Note) -> Voice:
    """It takes over the words of the note that it replaces."""
    words = next((old.words for old in notes if old.onset == note.onset), note.words)
    return tuple(sorted([*erased(notes, note.onset, note.end), note._replace(words=words)]))


def _before(score: Score, voice: int, time: int) -> list[Note]:
    return [note for note in score.voices[voice] if note.onset < time]


def nearest_pitch(score: Score, voice: int, time: int, step: str) -> Pitch:
    """A letter in the octave nearest to the voice's last note. Of two a tritone away, the fourth is taken."""
    earlier = _before(score, voice, time)
    last = earlier[-1].pitch if earlier else score.key_at(time).pitch(MIDDLES[voice])
    lines = (Pitch.written(step, 0, octave).line for octave in range(1, 8))
    return pitch_on_line(score, voice, time, min(lines, key=lambda line: abs(line - last.line)))


def pitch_on_line(score: Score, voice: int, time: int, line: int) -> Pitch:
    """As it would be read there, under the signature and the voice's earlier accidentals in that bar."""
    bar, step = score.bar_at(time), "CDEFGAB"[line % 7]
    start = bar.start if time < bar.end else time
    same = [note.pitch for note in _before(score, voice, time) if note.onset >= start and note.pitch.line == line]
    return same[-1] if same else Pitch.written(step, in_signature(step, bar.signature), line // 7)


def by_semitone(pitch: Pitch, way: int, signature: int) -> Pitch:
    """To a note of the scale if there is one, and otherwise with a sharp going up or a flat going down."""
    other_letter = pitch.moved(way, -5 * way)
    same_letter = pitch.moved(way, 7 * way)
    return other_letter if -1 <= other_letter.fifths - signature <= 5 or abs(same_letter.alter) > 2 else same_letter


def respelled(pitch: Pitch) -> Pitch:
    """Each of its spellings in turn, up to a double sharp or flat."""
    return pitch.moved(0, -12) if pitch.moved(0, -12).alter >= -2 else pitch.moved(0, (19 - pitch.fifths) // 12 * 12)


def _full_length(bar: Bar) -> int:
    return (bar.metre or COMMON_TIME).length


def lengthened(score: Score) -> Score:
    """With a short last bar filled out, or else one more bar."""
    *bars, last = score.bars
    closed = last.barline == "repeat" or bool(last.signs)
    if last.metre and last.end - last.downbeat < last.metre.length and not closed:
        return replace(score, bars=(*bars, replace(last, end=last.downbeat + last.metre.length)))
    new = Bar(last.end, last.end + _full_length(last), last.metre, last.signature, barline="final")
    last = replace(last, barline="single") if last.barline == "final" else last
    return replace(score, bars=count_bars([*bars, last, new]))


def spliced(voices: Sequence[Voice], time: int, ticks: int) -> tuple[Voice, ...]:
    """With a silence put in at `time` or, if `ticks` is negative, with so much taken out from there on."""
    end = time + max(-ticks, 0)
    return tuple(
        tuple(note._replace(onset=note.onset + ticks * (note.onset >= end)) for note in cleared(notes, time, end))
        for notes in voices
    )


def bar_splice(score: Score, time: int, adding: bool) -> tuple[int, int]:
    """What `spliced` needs to put a bar before the one at `time`, or to take that one out."""
    bar = score.bar_at(time)
    # A pickup stays with the bar that it leads into, and a new bar goes between them.
    return (bar.end if bar.lead else bar.start, _full_length(bar)) if adding else (bar.start, bar.start - bar.end)


def with_bar_spliced(score: Score, time: int, ticks: int) -> Score:
    """`time` and `ticks` are from `bar_splice`. The only bar cannot be taken out."""
    end, model = time + max(-ticks, 0), score.bar_at(time)
    new = [Bar(time, time + ticks, model.metre, model.signature)] * (ticks > 0)
    before, after = [b for b in score.bars if b.end <= time], [b.shifted(ticks) for b in score.bars if b.start >= end]
    if not (bars := [*before, *new, *after]):
        return score
    closing = "final" if bars[-1].barline == "single" else bars[-1].barline
    inner = [replace(bar, barline="single") if bar.barline == "final" else bar for bar in bars[:-1]]
    ends = {score.melody[index].onset for index in score.phrase_ends}
    ends = {onset + ticks * (onset >= end) for onset in ends if not time <= onset < end}
    voices = spliced(score.voices, time, ticks)
    keys = {
        (max(start + ticks, time) if index and start >= time else start): key
        for index, (start, key) in enumerate(score.keys)
    }
    return replace(
        score,
        voices=voices,
        bars=count_bars([*inner, replace(bars[-1], barline=closing)]),
        keys=tuple((start, key) for start, key in keys.items() if start < bars[-1].end),
        phrase_ends=tuple(n for n, note in enumerate(voices[0]) if note.onset in ends or n == len(voices[0]) - 1),
    )


def stops(score: Score, voice: int) -> list[int]:
    """Where a cursor can stand: at each of the voice's notes, and in its gaps at every beat and every other note."""
    notes = score.voices[voice]
    others = {note.onset for line in score.voices for note in line}
    others |= {
        time for bar in score.bars for time in (bar.start, *range(bar.downbeat, bar.end, bar.beat)) if time >= bar.start
    }
    own = {time for note in notes for time in (note.onset, note.end)}
    return sorted({*own, *(time for time in others if not sounding(notes, time)), score.bars[-1].end})
