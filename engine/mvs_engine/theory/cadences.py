"""Naming a cadence from its last two chords."""

from mvs_engine.jit import inner
from mvs_engine.theory.chords import DOMINANT7, MAJOR, MINOR, is_diminished, is_triad
from mvs_engine.theory.sonority import BASS, Sonorities, Sonority

NO_CADENCE, PERFECT, IMPERFECT, PLAGAL, INTERRUPTED, PHRYGIAN, MODAL = range(7)
UK_NAMES = ("", "perfect", "imperfect", "plagal", "interrupted", "Phrygian", "modal")
US_NAMES = ("", "authentic", "half", "plagal", "deceptive", "Phrygian", "modal")


@inner
def _is_dominant(degree: int, minor: int) -> bool:
    """Whether a major chord on this semitone of the key is the dominant of it or of a near key."""
    return degree in (7, 2, 0, 10) if minor else degree in (7, 2, 4, 9, 11)


@inner
def name_cadence(kind: int, degree: int, first_kind: int, first_degree: int, bass_fall: int, minor: int) -> int:
    """The cadence onto a root-position chord. Degrees are semitones from the key's tonic to each root."""
    rise = (degree - first_degree) % 12
    if not is_triad(kind) or not first_kind or not rise:
        return NO_CADENCE
    from_major = first_kind in (MAJOR, DOMINANT7)
    if (rise == 5 and from_major) or (rise == 1 and is_diminished(first_kind)):
        return PERFECT
    if degree == 0 and (rise == 7 or (rise == 10 and bass_fall == 5)):
        return PLAGAL
    if from_major and _is_dominant(first_degree, minor) and rise == (2 if kind == MINOR else 1):
        return INTERRUPTED
    if kind == MAJOR and degree and _is_dominant(degree, minor):
        return PHRYGIAN if bass_fall == 1 and first_kind == MINOR else IMPERFECT
    return PLAGAL if kind == MAJOR and rise == 7 else NO_CADENCE


@inner
def cadence_at(now: Sonority, past: Sonorities) -> int:
    """The cadence that a phrase makes if it ends on this slice."""
    first, tonic = past[now.approach], 7 * now.tonic
    if now.harmony != now.index or now.pitch[BASS] % 12 != now.root:
        return NO_CADENCE
    before = past[now.previous]
    if is_triad(now.kind) and (before.pitch[BASS] - now.root) % 12 == 7 and before.classes >> (now.root - 1) % 12 & 1:
        return PERFECT  # However the dominant was decorated.
    fall = (first.pitch[BASS] - now.pitch[BASS]) % 12
    degrees = (now.root - tonic) % 12, (first.root - tonic) % 12
    name = name_cadence(now.kind + 0, degrees[0], first.kind + 0, degrees[1], fall, now.minor + 0)
    return MODAL if not name and now.modal and is_triad(now.kind) else name
