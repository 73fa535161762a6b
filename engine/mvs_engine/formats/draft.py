"""What a reader finds in a file, and how that becomes a `Score`."""

from dataclasses import dataclass, field, replace
from itertools import groupby

from mvs_engine.errors import InputError
from mvs_engine.formats.voices import Staff, find_voices
from mvs_engine.music import Bar, Key, Score, Voice
from mvs_engine.music.metre import count_bars
from mvs_engine.theory.key_finding import find_key
from mvs_engine.theory.phrasing import find_phrase_ends
from mvs_engine.theory.spelling import respell


@dataclass
class Draft:
    title: str
    staves: list[Staff]
    """From the top down."""
    bars: list[Bar]
    signed: bool = True
    """Whether the file gives a key signature."""
    spelled: bool = True
    stated_keys: dict[int, Key] = field(default_factory=dict)
    """Keys to trust, by time. Most programs write “major” whatever the key, so most files have none."""
    notices: list[str] = field(default_factory=list)


def finish(draft: Draft, fallback_title: str) -> Score:
    voices, notices = find_voices(draft.staves)
    if not voices[0]:
        raise InputError("the score has no notes")
    bars = _without_silent_ends(count_bars(draft.bars), voices)
    shift = -bars[0].downbeat
    keys = _find_keys(draft, voices, bars)
    if not draft.signed:
        notices.append(f"The file has no key signature; the key seems to be {keys[0][1]}.")
        if not draft.spelled:
            bars = tuple(replace(bar, signature=keys[0][1].signature) for bar in bars)
    score = Score(
        title=" ".join((draft.title or fallback_title).split()),
        voices=tuple(tuple(note._replace(onset=note.onset + shift) for note in voice) for voice in voices),
        bars=tuple(bar.shifted(shift) for bar in bars),
        keys=tuple((time + shift if index else 0, key) for index, (time, key) in enumerate(keys)),
        phrase_ends=(len(voices[0]) - 1,),
        notices=(*draft.notices, *notices),
    )
    # Only our own files state keys, and they have a fermata at every phrase end.
    score = find_phrase_ends(score, all_marked=bool(draft.stated_keys))
    return score if draft.spelled else respell(score)


def _without_silent_ends(bars: tuple[Bar, ...], voices: tuple[Voice, ...]) -> tuple[Bar, ...]:
    start = min(voice[0].onset for voice in voices if voice)
    end = max(voice[-1].end for voice in voices if voice)
    kept = [bar for bar in bars if bar.end > start and bar.start < end]
    if kept[-1].barline != "repeat":
        kept[-1] = replace(kept[-1], barline="final")
    return tuple(kept)


def _find_keys(draft: Draft, voices: tuple[Voice, ...], bars: tuple[Bar, ...]) -> list[tuple[int, Key]]:
    """A key for each stretch under one signature."""
    if draft.stated_keys:
        return sorted(draft.stated_keys.items())
    keys: list[tuple[int, Key]] = []
    for signature, stretch in groupby(bars, key=lambda bar: bar.signature):
        section = list(stretch)
        start, end = section[0].start, section[-1].end
        heard = [tuple(note for note in voice if start <= note.onset < end) for voice in voices]
        if heard[0]:
            keys.append((start, find_key(heard, signature if draft.signed else None, draft.spelled)))
    return keys
