"""The harmonic analysis of a piece. It is made once, and `numerals` writes it in any dialect."""

from dataclasses import dataclass

from mvs_engine.music import Key, Pitch, Score
from mvs_engine.music.pitch import spell
from mvs_engine.music.slices import slice_score
from mvs_engine.theory.cadences import MODAL, NO_CADENCE, name_cadence
from mvs_engine.theory.chords import DIMINISHED7, KINDS, MEMBERS, SPELLINGS, STRAY, is_triad
from mvs_engine.theory.local_keys import find_local_keys
from mvs_engine.theory.segmenting import Segment, find_segments
from mvs_engine.theory.sonority import BASS, Sonorities, read_sonorities


@dataclass(frozen=True)
class Stray:
    """A note outside its chord, from the time at which it becomes so."""

    time: int
    voice: int
    pitch: Pitch
    name: str


@dataclass(frozen=True)
class Label:
    start: int
    end: int
    key: Key
    root: int
    """In fifths."""
    kind: int
    inversion: int
    strays: tuple[Stray, ...] = ()
    cadence: int = NO_CADENCE

    @property
    def fifths(self) -> list[int]:
        """The chord's notes, from the root up."""
        return [self.root + fifths for fifths in KINDS[self.kind].fifths]


def analyse(score: Score) -> tuple[Label, ...]:
    if not score.melody:
        return ()
    slices = slice_score(score)
    read = read_sonorities(slices)[1:]
    segments = find_segments(slices, read)
    labels = []
    for index, (segment, key) in enumerate(zip(segments, find_local_keys(segments, read), strict=True)):
        last = slices[segment.stop - 1]
        start, end = int(slices[segment.first]["tick"]), int(last["tick"] + last["ticks"])
        root, inversion = spelled_root(segment, read, key)
        ends_phrase = read[segment.stop - 1]["closing"] and read[segment.stop - 1]["ends_note"]
        cadence = _cadence(segments[max(index - 4, 0) : index + 1], read, key) if ends_phrase else NO_CADENCE
        labels.append(Label(start, end, key, root, segment.kind, inversion, _strays(segment, read), cadence))
    return tuple(labels)


def spelled_root(segment: Segment, read: Sonorities, key: Key) -> tuple[int, int]:
    """The root as the notes spell it, and the inversion, which for a diminished seventh depends on that."""
    pitches, fifths = (read[name][segment.first : segment.stop].ravel() for name in ("pitch", "fifths"))
    members = MEMBERS[segment.kind, (pitches - segment.root) % 12]
    inside = (members != STRAY) & (pitches > 0)
    if segment.kind == DIMINISHED7:
        root = int(fifths[inside].max())
        return root, (int(pitches[BASS]) - 7 * root) % 12 // 3
    roots = (fifths - SPELLINGS[segment.kind, members])[inside].tolist()
    return max(roots, key=roots.count, default=spell(segment.root, key.signature - 3)), segment.inversion


def _cadence(segments: list[Segment], read: Sonorities, key: Key) -> int:
    last = segments[-1]
    first = next((segment for segment in reversed(segments) if segment.root != last.root), last)
    fall = int(read[first.stop - 1]["pitch"][BASS] - last.root) % 12
    degrees = [(segment.root - key.pitch_class) % 12 for segment in (last, first)]
    name = name_cadence(last.kind, degrees[0], first.kind, degrees[1], fall, key.minor)
    return MODAL if not name and read[last.first]["modal"] and is_triad(last.kind) else name


def _strays(segment: Segment, read: Sonorities) -> tuple[Stray, ...]:
    strays = []
    for index in range(segment.first, segment.stop):
        now = read[index]
        for voice, midi in enumerate(now["pitch"].tolist()):
            fresh = index == segment.first or now["step"][voice]
            if midi and fresh and MEMBERS[segment.kind, (midi - segment.root) % 12] == STRAY:
                later = read[index + 1 : index + 9]
                goes = next((int(c["step"][voice]) for c in later if c["struck"] >> voice & 1), 0)
                name = _behaviour(int(now["step"][voice]), goes, bool(now["accent"]))
                strays.append(Stray(int(now["tick"]), voice, Pitch(midi, int(now["fifths"][voice])), name))
    return tuple(strays)


def _behaviour(came: int, goes: int, accented: bool) -> str:
    if came == 0:
        return "suspension" if -2 <= goes < 0 else "retardation" if 0 < goes <= 2 else "pedal note"
    if goes == 0:
        return "anticipation"
    if abs(came) <= 2 and abs(goes) <= 2:
        return "auxiliary note" if came * goes < 0 else "accented passing note" if accented else "passing note"
    return "appoggiatura" if abs(goes) <= 2 else "escape note" if abs(came) <= 2 else "free note"
