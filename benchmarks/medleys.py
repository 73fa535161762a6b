"""Tunes of any length, from hymns that nothing was tuned on."""

from mvs_engine import api
from mvs_engine.music import CROTCHET, Metre, Score
from mvs_engine.music.metre import count_bars, rule_bars
from shared import benchmark_tunes, hymn_index


def medley(bars):
    """Major hymns in 4/4, moved to one key and set end to end, for so many bars."""
    seen, notes, ends, bar = {api.read_score(path).title for path in benchmark_tunes()}, [], [], 4 * CROTCHET
    for row in hymn_index()[::-1]:
        hymn = api.read_score(row["path"])
        if hymn.title in seen or row["mode"] != "major" or {str(own.metre) for own in hymn.bars} != {"4/4"}:
            continue
        start = -(-notes[-1].end // bar) * bar - hymn.bars[0].downbeat if notes else -hymn.bars[0].downbeat
        shift = (5 - hymn.key.pitch_class + 6) % 12 - 6, -1 - hymn.key.tonic
        ends += [len(notes) + end for end in hymn.phrase_ends]
        notes += [n._replace(onset=n.onset + start, pitch=n.pitch.moved(*shift), words=()) for n in hymn.melody]
        if notes[-1].end >= bars * bar:
            break
    notes = [note for note in notes if note.end <= bars * bar]
    ends = sorted({*(end for end in ends if end < len(notes)), len(notes) - 1})
    melody = tuple(note._replace(fermata=place in ends) for place, note in enumerate(notes))
    ruled = count_bars(rule_bars(melody[0].onset, melody[-1].end, {0: Metre.named("4/4")}, {0: -1}))
    return Score(f"{bars} bars", (melody, (), (), ()), ruled, ((0, api.Key(-1, "major")),), tuple(ends))
