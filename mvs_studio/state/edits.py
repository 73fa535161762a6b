"""What a user can do to a document."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mvs_engine.formats.draft import Source
from mvs_engine.generation.compass import change_of_key, fitting_move
from mvs_engine.generation.settings import Settings
from mvs_engine.models.spec import Model, Task
from mvs_engine.music import Note, Pitch, Score, Voice
from mvs_engine.music.editing import (
    cleared,
    moved_voices,
    opening,
    overwritten,
    transposed_by,
    under_same_phrases,
    with_phrase_end,
)
from mvs_studio.state.document import NO_NOTES, Document, Kept, Origin, Selection, Take


def opened(document: Document, tune: Score, reader: Model, source: Source | None, fresh: bool) -> Document:
    """Choices of model and style carry over to the next tune. Locks and takes belong to the last.

    A `fresh` tune is one that exists nowhere else.
    """
    own, origin = Take(tune, reader, document.corpus), Origin()
    new = Document(document.models, tune, document.corpus, document.settings, document.thresholds, NO_NOTES, own, False)
    new = replace(new, source=source, origin=origin)
    origin.saved = None if fresh else new
    return new


def transposed(document: Document, semitones: int) -> Document:
    """The tune and its locks. It is refused if a note would leave the keyboard."""
    if not (old := document.tune) or not semitones:
        return document
    tune = transposed_by(old, semitones)
    if not all(0 < note.pitch.midi < 128 for voice in tune.voices for note in voice):
        return document
    locks = moved_voices(document.locks, 0, semitones, tune.key.tonic - old.key.tonic)
    return corrected(replace(document, locks=locks), tune)


def within_compass(document: Document) -> Document:
    """Rows share their key signature and their locks, so a melody that only fits in another key is moved for all."""
    return transposed(document, change_of_key(document.tune)) if document.tune and document.tune.melody else document


def harmonised(document: Document, mark_changes: bool = False) -> Document:
    if not (tune := document.tune):
        return document
    versions = []
    for model in document.models:
        request = model, document.corpus, document.settings_for(model), document.locks
        old = next((take for take in document.versions if take.model.name == model.name), None)
        same_tune = old is not None and old.tune.melody_alone() == tune.melody_alone()
        if old and same_tune and not old.failure and (old.model, old.corpus, old.settings, old.fixed) == request:
            versions.append(old)
        else:
            versions.append(
                Take(tune, *request, document.locks, before=old.score if old and same_tune and mark_changes else None)
            )
    return _with_versions(document, versions)


def _with_versions(document: Document, versions: Sequence[Take]) -> Document:
    """Takes that were replaced before they were finished are not worth listing."""
    takes = [kept for kept in document.takes if kept.take.outcome or kept.take.edited or kept.take in versions]
    listed = {kept.take for kept in takes}
    takes += [Kept(take, _name(take, take.settings)) for take in versions if take not in listed and take.settings]
    return replace(document, versions=tuple(versions), takes=tuple(takes))


def _name(take: Take, settings: Settings) -> str:
    notes = {
        "sampled": settings.method == "sample",
        "plain": settings.texture == "plain",
        f"adventure {settings.adventure:.0%}": settings.adventure != Settings.adventure,
        "own thresholds": bool(settings.thresholds),
        "with locks": any(take.locked),
    }
    return ", ".join([take.model.title, f"seed {settings.seed}", *(note for note, holds in notes.items() if holds)])


def refreshed(document: Document, mark_changes: bool = True) -> Document:
    """After a change of settings: harmonise again, if the user has harmonised at all."""
    return harmonised(document, mark_changes) if document.versions else document


def followed(document: Document) -> Document:
    """After a change to the melody: the versions keep their harmony, except in the phrases that have changed."""
    tune, olds = document.tune, {take.model: take for take in document.versions}
    if olds.keys() != set(document.models) or not tune or not tune.melody:
        return refreshed(document, mark_changes=False)
    versions, octaves = [], fitting_move(tune)[0]
    for model, old in olds.items():
        # An unfinished take may be showing the notes that it is to replace.
        score, voices = (old.outcome.score, old.outcome.score.voices) if old.outcome else (old.tune, old.fixed)
        setting = replace(score, voices=(old.tune.melody, *voices[1:]))
        alike = old.tune.melody and fitting_move(old.tune)[0] == octaves
        fixed = _merged(under_same_phrases(setting, tune) if alike else NO_NOTES, document.locks)
        versions.append(Take(tune, model, document.corpus, document.settings_for(model), fixed, document.locks))
    return _with_versions(document, versions)


def with_settings(document: Document, **changes: Any) -> Document:
    thresholds = () if "adventure" in changes or "method" in changes else document.thresholds
    changed = replace(document, settings=replace(document.settings, **changes), thresholds=thresholds)
    return changed if "book" in changes else refreshed(changed, "adventure" in changes)


def another(document: Document) -> Document:
    return harmonised(replace(document, settings=replace(document.settings, seed=_fresh_seed(document))))


def _fresh_seed(document: Document) -> int:
    seeds = [kept.take.settings.seed for kept in document.takes if kept.take.settings]
    return 1 + max([document.settings.seed, *seeds])


def with_thresholds(document: Document, model: Model, shares: Mapping[Task, float]) -> Document:
    changed = {(model.name, str(task)): share for task, share in shares.items()}
    merged = {(name, task): share for name, task, share in document.thresholds} | changed
    return refreshed(replace(document, thresholds=tuple((*key, share) for key, share in merged.items())))


def with_models(document: Document, models: Iterable[Model]) -> Document:
    return refreshed(replace(document, models=tuple(models)), mark_changes=False)


def with_model(document: Document, model: Model) -> Document:
    """A melody model reads the tune, and any other joins the versions."""
    if model.melodic:
        return read_by(document, model)
    return with_models(document, [*(other for other in document.models if other.name != model.name), model])


def with_corpus(document: Document, corpus: tuple[str, ...]) -> Document:
    if corpus == document.corpus:
        return document
    own = document.own and Take(document.own.tune, document.own.model, corpus)
    return refreshed(replace(document, corpus=corpus, own=own), mark_changes=False)


def read_by(document: Document, model: Model) -> Document:
    """Have another model profile the tune's own setting."""
    return replace(document, own=Take(document.tune, model, document.corpus) if document.tune else None, shows_own=True)


def corrected(document: Document, tune: Score) -> Document:
    """The same tune with another key, barring or phrasing. Locks stay under their melody notes."""
    if not document.tune or not document.own or tune == document.tune:
        return document
    locks = moved_voices(document.locks, opening(tune) - opening(document.tune))
    own = Take(tune, document.own.model, document.corpus)
    changed = replace(document, tune=tune, own=own, locks=locks, beside=())
    return (
        followed(changed)
        if (tune.keys, tune.bars) == (document.tune.keys, document.tune.bars)
        else refreshed(changed, mark_changes=False)
    )


def phrase_end_toggled(document: Document, time: int) -> Document:
    """The last note always ends a phrase, but with a fermata it goes on doing so when more is written."""
    if not (tune := document.tune) or not tune.melody:
        return document
    index = max(sum(note.onset <= time for note in tune.melody) - 1, 0)
    if index < len(tune.melody) - 1:
        return corrected(document, with_phrase_end(tune, index, index not in tune.phrase_ends))
    last = tune.melody[-1]._replace(fermata=not tune.melody[-1].fermata)
    return corrected(document, replace(tune, voices=((*tune.melody[:-1], last), *tune.voices[1:])))


def _selected(score: Score, selection: Selection) -> list[set[Note]]:
    return [
        {note for note in notes if note.onset < selection.end and note.end > selection.start}
        if voice and selection.voice in (None, voice)
        else set()
        for voice, notes in enumerate(score.voices)
    ]


def _without(voices: Sequence[Voice], gone: Sequence[set[Note]]) -> tuple[Voice, ...]:
    return tuple(tuple(note for note in notes if note not in own) for notes, own in zip(voices, gone, strict=True))


def locked(document: Document, selection: Selection) -> Document:
    """Lock the selected notes, or unlock them if they all are locked."""
    chosen = _selected(document.rows[selection.row].score, selection)
    if all(map(set.issubset, chosen, document.locks)):
        return replace(document, locks=_without(document.locks, chosen))
    return replace(document, locks=_merged(document.locks, chosen))


def _merged(voices: Sequence[Voice], added: Sequence[Iterable[Note]]) -> tuple[Voice, ...]:
    return tuple(overwritten(voice, notes) for voice, notes in zip(voices, added, strict=True))


def regenerated(document: Document, selection: Selection) -> Document:
    """New notes for the selection, in its own row only, around its locks."""
    score = document.rows[selection.row].score
    chosen = _selected(score, selection)
    free = list(map(set.difference, chosen, document.locks))
    return _reworked(document, selection.row, _without(score.voices, free), _fresh_seed(document))


def with_chord(document: Document, row: int, span: tuple[int, int], pitches: Sequence[Pitch]) -> Document:
    """Put in a chord, lock it, and regenerate what follows."""
    (start, end), take = span, document.rows[row]
    chord = [[Note(start, end - start, pitch)] * (voice > 0) for voice, pitch in enumerate(pitches)]
    locks = _merged(document.locks, chord)
    earlier = [cleared(notes, start, take.score.bars[-1].end) for notes in take.score.voices]
    fixed = _merged(earlier, [cleared(notes, 0, start) for notes in locks])
    return _reworked(replace(document, locks=locks), row, fixed, (take.settings or document.settings).seed)


def _reworked(document: Document, row: int, fixed: Sequence[Voice], seed: int) -> Document:
    old = document.rows[row]
    settings = replace(document.settings_for(old.model), seed=seed)
    locks = _without(document.locks, list(map(set.difference, map(set, document.locks), fixed)))
    new = Take(old.tune, old.model, document.corpus, settings, ((), *fixed[1:]), locks, old.score)
    return in_place(replace(document, shows_own=document.shows_own or old in document.as_written), new)


def in_place(document: Document, take: Take) -> Document:
    """Show a take in the row of its model."""
    versions = [take if old.model.name == take.model.name else old for old in document.versions]
    beside = tuple(other for other in document.beside if other is not take)
    return _with_versions(replace(document, beside=beside), versions if take in versions else [*versions, take])


def brought_back(document: Document, take: Take, beside: bool) -> Document:
    """Rows must share their bars, so the tune goes back to how it was corrected then."""
    if document.tune and document.tune.melody_alone() != take.tune.melody_alone():
        document = corrected(replace(document, locks=_locks_under(document.locks, document.tune, take.tune)), take.tune)
    if not beside:
        return in_place(document, take)
    others = tuple(other for other in document.beside if other is not take)
    return replace(document, beside=others if take in document.rows else (*others, take))


def _locks_under(locks: tuple[Voice, ...], now: Score, then: Score) -> tuple[Voice, ...]:
    """They follow a transposition, but belong to no other melody."""
    pairs = zip(now.melody, then.melody, strict=False)
    moves = {(b.pitch.midi - a.pitch.midi, b.pitch.fifths - a.pitch.fifths, b.onset - a.onset) for a, b in pairs}
    if len(moves) != 1 or len(now.melody) != len(then.melody):
        return NO_NOTES
    return moved_voices(locks, 0, *moves.pop()[:2])


def with_entry(document: Document, entry: Kept) -> Document:
    return replace(document, takes=tuple(entry if kept.take is entry.take else kept for kept in document.takes))
