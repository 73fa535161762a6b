"""Note entry: a cursor in one voice of one row, and what can be written at it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from mvs_engine.formats.limits import MAX_CROTCHETS
from mvs_engine.models.files import load_model
from mvs_engine.music import CROTCHET, Note, Pitch, Score, Voice
from mvs_engine.music.score import sounding
from mvs_engine.music.writing import (
    HIGHEST,
    LOWEST,
    blank_score,
    by_semitone,
    entered,
    erased,
    lengthened,
    nearest_pitch,
    respelled,
    stops,
)
from mvs_engine.theory.phrasing import LONGEST, find_phrase_ends
from mvs_studio.sound.player import Player
from mvs_studio.state import rewriting
from mvs_studio.state.document import Document, Selection, Take


class Writer(QObject):
    changed = Signal()

    def __init__(self, player: Player) -> None:
        super().__init__(player.studio)
        self.player, self.studio, self.active = player, player.studio, False
        self.voice, self.plain, self.dotted, self.triplet = 0, CROTCHET, False, False
        self.time, self.marked = 0, 0
        """Where the next note goes, and where the note is that the arrow keys move."""
        self._version, self._origin, self._melody = "", self.studio.document.origin, tuple[Note, ...]()
        self._places: dict[int, tuple[int, int, int]] = {}
        """The cursor before each step of the history, for undo to bring back."""
        self.studio.changed.connect(self._follow)
        self.studio.history.indexChanged.connect(self._recall)

    @property
    def length(self) -> int:
        return self.plain * (3 if self.dotted else 2) // (3 if self.triplet else 2)

    @property
    def row(self) -> int:
        document = self.studio.document
        named = (row for row, take in enumerate(document.versions) if take.model.name == self._version)
        return next(named, len(document.rows) - 1)

    @property
    def take(self) -> Take:
        return self.studio.document.rows[self.row]

    @property
    def score(self) -> Score:
        return self.take.score

    def new_tune(self) -> None:
        def begin() -> None:
            self.studio.begin_tune(blank_score())
            self.start()

        self.studio.before_leaving(begin)

    def start(self) -> None:
        document, selection = self.studio.document, self.studio.selection
        if document.tune:
            self.active, self._origin, self._melody = True, document.origin, document.tune.melody
            row, time = (selection.row, selection.start) if selection else (0, document.tune.bars[0].start)
            self.go(time, (selection.voice or 0) if selection else 0, row)

    def stop(self) -> None:
        """A long tune that was typed with no phrase ends has them found."""
        if not self.active:
            return
        self.active, tune = False, self.studio.document.tune
        if tune and tune.melody != self._melody and len(tune.phrase_ends) == 1 and len(tune.melody) > LONGEST // 2:
            found = replace(find_phrase_ends(tune), notices=tune.notices)
            self.studio.edit("Find the phrase ends", partial(rewriting.with_tune, tune=found))
        self.changed.emit()

    def _follow(self) -> None:
        document = self.studio.document
        if self.active and (not document.tune or document.origin is not self._origin):
            self.active = False
        elif self.active:
            bars = self.score.bars
            self.time = min(max(self.time, bars[0].start), bars[-1].end)
        self.changed.emit()

    def _recall(self, index: int) -> None:
        if self.active and index in self._places and self.studio.history.canRedo():
            self.voice, self.time, self.marked = self._places[index]
            self._follow()

    def set_length(self, plain: int, dotted: bool = False, triplet: bool = False) -> None:
        self.plain, self.dotted, self.triplet = plain, dotted, triplet
        self.changed.emit()

    def go(self, time: int, voice: int, row: int | None = None) -> None:
        document = self.studio.document
        if row is not None:
            self._version = "" if document.rows[row] in document.as_written else document.rows[row].model.name
        # A melody that was moved into range for harmonising is changed where it stands as written.
        if self._version and not voice and document.tune and self.score.melody != document.tune.melody:
            self._version = ""
            self.studio.edit("Show the own setting", lambda old: replace(old, shows_own=True))
        self.voice, self.time, self.marked = voice, time, time
        self._point()

    def step(self, way: int) -> None:
        """To the next note or rest, or to the one before."""
        places, here = stops(self.score, self.voice), self.marked if way > 0 else self.time
        beyond = [time for time in places if (time - here) * way > 0]
        self.go(beyond[0 if way > 0 else -1] if beyond else self.time, self.voice)

    def _point(self) -> None:
        note = self.marked_note
        self.studio.select(Selection(self.row, note.onset, note.onset + 1, self.voice or None) if note else None)
        self.changed.emit()

    @property
    def marked_note(self) -> Note | None:
        return sounding(self.score.voices[self.voice], self.marked)

    def _write(
        self,
        text: str,
        voices: Sequence[Voice],
        marked: int,
        time: int,
        chosen: range | None = None,
        gesture: object = None,
    ) -> None:
        """The voices that were `chosen` are the cursor's, unless a chord was played."""
        take, document, chosen = self.take, self.studio.document, chosen or range(self.voice, self.voice + 1)
        if 0 not in chosen and take.settings and not take.outcome:
            self.studio.complain(f"{take.title} is not finished, so it cannot be changed yet.")
            return
        if time > MAX_CROTCHETS * CROTCHET or not document.tune:
            return
        own, reader, end = document.tune.voices, load_model("v3"), take.score.bars[-1].end

        def change(old: Document) -> Document:
            if take in document.as_written:
                return rewriting.with_own_voices(old, voices, reader)
            if 0 in chosen:
                return rewriting.with_own_voices(old, (voices[0], *own[1:]), reader)
            within = [erased(notes, end, max(end, time)) for notes in voices]
            return rewriting.with_version_rewritten(old, take, within, chosen, marked)

        self._places[self.studio.history.index()] = self.voice, self.time, self.marked
        self.marked, self.time = marked, time
        self.studio.edit(text, change, gesture)
        self._point()
        if note := self.marked_note:
            self.player.audition(self.score, (note.onset, min(note.end, note.onset + CROTCHET)))

    def _with(self, notes: Voice) -> list[Voice]:
        return [notes if voice == self.voice else old for voice, old in enumerate(self.score.voices)]

    def enter(self, pitches: Sequence[Pitch], time: int | None = None, gesture: object = None) -> None:
        """Several pitches go to this voice and those below it, or to all four."""
        time, voices = self.time if time is None else time, list(self.score.voices)
        if all(LOWEST <= pitch.midi <= HIGHEST for pitch in pitches):
            chosen = range(max(min(self.voice, 4 - len(pitches)), 0), 4)[: len(pitches)]
            for voice, pitch in zip(chosen, pitches, strict=False):
                voices[voice] = entered(voices[voice], Note(time, self.length, pitch))
            self._write("Enter a note", voices, time, time + self.length, chosen, gesture)

    def letter(self, step: str) -> None:
        self.enter([nearest_pitch(self.score, self.voice, self.time, step)])

    def rest(self) -> None:
        end = self.time + self.length
        if end > self.score.bars[-1].end:
            self.add_bar()
        self._write("Enter a rest", self._with(erased(self.score.voices[self.voice], self.time, end)), self.time, end)

    @property
    def note_before(self) -> Note | None:
        """The one that ends at the cursor."""
        note = sounding(self.score.voices[self.voice], self.time - 1)
        return note if note and note.end == self.time else None

    def tie(self) -> None:
        """Lengthen the note before the cursor by the chosen value."""
        notes = self.score.voices[self.voice]
        if note := self.note_before:
            longer = note._replace(duration=note.duration + self.length)
            self._write("Tie", self._with(entered(notes, longer)), note.onset, longer.end)

    def erase(self, back: bool) -> None:
        """The marked note. Going `back`, the cursor takes its place, and the one before is marked."""
        if back and self.marked == self.time:
            self.step(-1)
        note, notes = self.marked_note, self.score.voices[self.voice]
        time = note.onset if note else self.marked
        self._write(
            "Delete a note", self._with(tuple(n for n in notes if n is not note)), time, time if back else self.time
        )

    def _alter(self, text: str, change: Callable[[Note], Note]) -> None:
        if (note := self.marked_note) and LOWEST <= (new := change(note)).pitch.midi <= HIGHEST:
            self._write(text, self._with(entered(self.score.voices[self.voice], new)), self.marked, self.time)

    def semitone(self, way: int) -> None:
        signature = self.score.bar_at(self.marked).signature
        self._alter("Move a note", lambda note: note._replace(pitch=by_semitone(note.pitch, way, signature)))

    def octave(self, way: int) -> None:
        self._alter("Move a note", lambda note: note._replace(pitch=note.pitch.moved(12 * way)))

    def respell(self) -> None:
        self._alter("Respell a note", lambda note: note._replace(pitch=respelled(note.pitch)))

    @property
    def _place(self) -> int:
        selection = self.studio.selection
        return self.marked if self.active or not selection else selection.start

    def add_bar(self) -> None:
        def longer(document: Document) -> Document:
            if not (tune := document.tune):
                return document
            filled = lengthened(tune)
            return rewriting.with_tune(document, filled if len(filled.bars) > len(tune.bars) else lengthened(filled))

        self.studio.edit("Add a bar", longer)

    def insert_bar(self) -> None:
        self.studio.edit("Insert a bar", partial(rewriting.with_bar, time=self._place, adding=True))

    def remove_bar(self) -> None:
        self.studio.edit("Remove a bar", partial(rewriting.with_bar, time=self._place, adding=False))

    def rename(self, title: str) -> None:
        if (tune := self.studio.document.tune) and (title := " ".join(title.split())):
            self.studio.edit("Change the title", partial(rewriting.with_tune, tune=replace(tune, title=title)))
