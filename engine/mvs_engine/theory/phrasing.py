"""Where a tune's phrases end."""

from dataclasses import replace

from mvs_engine.music import Score


def find_phrase_ends(score: Score) -> Score:
    """Take phrase ends from fermatas or, failing those, from long notes and rests."""
    melody, last = score.melody, len(score.melody) - 1
    ends = [index for index, note in enumerate(melody[:-1]) if note.fermata]
    if not ends:
        gaps = [after.onset - note.onset for note, after in zip(melody, melody[1:], strict=False)]
        for index, gap in enumerate(gaps):
            if index - (ends[-1] if ends else -1) >= 5 and last - index >= 4 and gap >= 2 * sorted(gaps)[last // 2]:
                ends.append(index)
    return replace(score, phrase_ends=(*ends, last))
