"""What writing notes and bars does to a document."""

from collections.abc import Sequence
from dataclasses import replace

from mvs_engine.models.spec import Model
from mvs_engine.music import Score, Voice
from mvs_engine.music.editing import cleared, overwritten
from mvs_engine.music.writing import bar_splice, spliced, with_bar_spliced, with_voices
from mvs_studio.state.document import Document, Kept, Take
from mvs_studio.state.edits import followed, in_place


def with_tune(document: Document, tune: Score, reader: Model | None = None) -> Document:
    """The versions are made again only if the melody or its bars have changed."""
    if not document.tune or not document.own or tune == document.tune:
        return document
    own = Take(tune, reader or document.own.model, document.corpus)
    same = tune.melody_alone() == document.tune.melody_alone()
    changed = replace(document, tune=tune, own=own, source=None, beside=document.beside if same else ())
    return changed if same else followed(changed)


def with_version_rewritten(
    document: Document, old: Take, voices: Sequence[Voice], chosen: range, time: int
) -> Document:
    """The row is the user's own from now on. The notes `chosen` at `time` are locked, so that Harmonise keeps them."""
    locks = list(document.locks)
    for voice, (before, after) in list(enumerate(zip(old.score.voices, voices, strict=True)))[1:]:
        for note in set(before) - set(after):
            locks[voice] = cleared(locks[voice], note.onset, note.end)
        locks[voice] = overwritten(locks[voice], (note for note in after if voice in chosen and note.onset == time))
    tune = old.tune if old.tune.melody == old.score.melody else old.score.melody_alone()
    new = Take(tune, old.model, document.corpus, None, ((), *voices[1:]))
    earlier = next((kept for kept in document.takes if kept.take is old and old.edited), None)
    takes = (
        *(kept for kept in document.takes if kept is not earlier),
        earlier._replace(take=new) if earlier else Kept(new, new.title),
    )
    return in_place(replace(document, locks=tuple(locks), takes=takes), new)


def with_own_voices(document: Document, voices: Sequence[Voice], full_reader: Model) -> Document:
    """Once a tune has all four voices, it is profiled by a model that reads them."""
    if not document.tune or not document.own:
        return document
    grown = document.own.model.melodic and all(voices) and not all(document.tune.voices)
    # A setting of the user's own must not drop out of sight when they harmonise.
    shown = replace(document, shows_own=document.shows_own or tuple(voices[1:]) != document.tune.voices[1:])
    return with_tune(shown, with_voices(document.tune, voices), full_reader if grown else None)


def with_bar(document: Document, time: int, adding: bool) -> Document:
    """Put an empty bar before the one at `time`, or take that one out."""
    if not (tune := document.tune) or (len(tune.bars) == 1 and not adding):
        return document
    splice = bar_splice(tune, time, adding)
    return with_tune(replace(document, locks=spliced(document.locks, *splice)), with_bar_spliced(tune, *splice))
