"""What an examiner would frown on, though it breaks no rule. Each costs so many nats for each voice at fault."""

from collections.abc import Callable
from typing import NamedTuple

from mvs_engine.jit import inner
from mvs_engine.theory.cadences import IMPERFECT, INTERRUPTED, MODAL, PERFECT, PLAGAL, cadence_at, name_cadence
from mvs_engine.theory.chords import (
    DOMINANT7,
    FIFTH,
    MAJOR,
    MAJOR7,
    MINOR,
    MINOR7,
    ROOT,
    STRAY,
    THIRD,
    is_diminished,
    is_triad,
)
from mvs_engine.theory.rules.declaring import Terms, Test
from mvs_engine.theory.rules.harmony import doubled, holding, is_six_four
from mvs_engine.theory.rules.lines import leaping, moving, stepping
from mvs_engine.theory.sonority import ALTO, BASS, SOPRANO, TENOR, Sonorities, Sonority

INNER, LOWER, THE_BASS = 1 << ALTO | 1 << TENOR, 14, 1 << BASS


class Dislike(NamedTuple):
    cost: float
    reason: str
    test: Test


DISLIKES: list[Dislike] = []


def dislike(cost: float, reason: str) -> Callable[[Test], Test]:
    def declare(test: Test) -> Test:
        DISLIKES.append(Dislike(cost, reason, inner(test)))
        return test

    return declare


@inner
def degree(now: Sonority, pitch: int) -> int:
    """Semitones above the tonic."""
    return (pitch - 7 * now.tonic) % 12


@inner
def chromatic(now: Sonority, sharp: bool) -> int:
    """The voices that are sharper, or flatter, than the key's signature."""
    voices = 0
    for voice in range(4):
        fifths = now.fifths[voice] - now.tonic + 3 * now.minor
        voices |= (now.pitch[voice] > 0 and (fifths > 5 if sharp else fifths < -1)) << voice
    return voices


@inner
def last_chord(now: Sonority) -> bool:
    return now.closing > 0 and now.ends_note > 0 and now.full > 0


@dislike(2.5, "it repeats the chord before")
def repeated_chord(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first = past[before.beat]
    same = now.pitch[BASS] % 12 == first.pitch[BASS] % 12 and (now.classes == first.classes or not now.full)
    return same and now.accent > 0 and not now.opens and not first.opens


@dislike(3.5, "the harmony stands still from a weak beat to a strong one")
def static_harmony(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first = past[before.beat]
    if (
        not now.accent
        or now.harmony != now.index
        or now.opens
        or not first.root == now.root == past[before.harmony].root
    ):
        return 0
    earlier = past[past[first.previous].beat]
    third_time = earlier.root == now.root and earlier.kind > 0 and not first.opens
    # An upbeat may share its chord with the downbeat, so long as the bass moves.
    upbeat = first.opens and now.pitch[BASS] != first.pitch[BASS]
    return first.kind > 0 and (third_time or (now.accent > first.accent and not upbeat))


@dislike(3.5, "it limps: a note is held over the beat without being a suspension")
def limping(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if not now.accent or now.opens:
        return 0
    held = LOWER & ~now.struck & ~now.suspended & (15 if now.full else THE_BASS)
    if before.accent == 0:
        return held & before.struck | (THE_BASS & held if now.accent > 1 else 0)
    return held & (LOWER if now.accent == 3 else THE_BASS) if now.accent > before.accent else 0


@dislike(4, "it strikes a note again off the beat, or arrives on one early")
def stammering(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    again = now.struck & moving(now, 0, 0) & LOWER
    if now.accent == 0:
        return again if not now.struck & 1 or past[now.beat].ends_beat == 0 else 0
    early = again & ~moving(before, 0, 0) & ~now.suspended & (before.strays if before.harmony != before.index else 0)
    return early if before.accent == 0 and not now.opens else 0


@dislike(4, "the bass arrives early")
def early_bass(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return now.accent > 0 and before.accent == 0 and before.step[BASS] % 12 != 0 and now.step[BASS] % 12 == 0


@dislike(8, "a note outside the chord is not approached and left by step")
def rough_decoration(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = now.strays & leaping(now) if now.accent == 0 and now.harmony >= now.beat else 0
    if before.accent == 0 and before.harmony >= before.beat:
        voices |= before.strays & (leaping(now) | (moving(now, 0, 0) if now.accent else 0))
    return voices & LOWER


@dislike(12, "a clash on the beat is unprepared, or is not resolved at once")
def harsh_clash(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if before.accent and before.full and not before.kind and now.full:
        return not now.kind or not before.strays & stepping(now)
    return now.accent > 0 and now.full > 0 and not now.kind and not now.strays & (now.suspended | stepping(now))


@dislike(2.5, "it has an accented passing note")
def accented_passing_note(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if not (now.accent and now.full) or now.kind or now.suspended:
        return 0
    return 7 if now.ends_beat or now.opens else 1


@dislike(2, "neighbouring voices rub against each other off the beat")
def rubbing(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    for upper in range(3):
        apart = now.pitch[upper] - now.pitch[upper + 1]
        pair = now.step[upper] != 0 and now.step[upper + 1] != 0
        seconds = pair and 0 < apart <= 2 and 0 < before.pitch[upper] - before.pitch[upper + 1] <= 2
        voices |= (now.pitch[upper + 1] > 0 and (seconds or (apart == 1 and not now.suspended))) << upper
    return voices


@dislike(1.2, "an inner voice leaps")
def restless_inner_voice(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    far = INNER & ~moving(now, -5, 5)
    twice = INNER & leaping(now) & leaping(before) if not now.opens else 0
    return far | twice << 4 | (INNER & leaping(now) if not now.accent else 0) << 8


@dislike(3, "two leaps in one direction make an awkward line")
def sprawling_line(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    for voice in range(1, 4):
        came, goes = before.came[voice], now.step[voice]
        span = abs(came + goes)
        voices |= (came * goes > 0 and (span in (10, 11) or span > 12) and not now.opens) << voice
    return voices


@dislike(4, "a sharpened note does not rise, or a flattened one does not fall")
def aimless_accidental(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if now.opens:
        return 0
    sharps = chromatic(before, True) & ~moving(now, 0, 1)
    for voice in range(4):
        fifths = before.fifths[voice] - before.tonic
        # The melodic minor's sixth rises a tone, and an inner leading note may drop to the fifth at a cadence.
        melodic = before.minor and fifths == 3 and (now.step[voice] == 2 or before.modal)
        within_chord = (
            now.kind > 0 and now.root == past[before.harmony].root and now.classes >> before.pitch[voice] % 12 & 1
        )
        drops = now.closing and now.step[voice] == -4 and voice != BASS
        sharps &= ~((melodic or drops or within_chord > 0) << voice)
    return LOWER & (sharps | chromatic(before, False) & ~moving(now, -2, 0))


@dislike(3, "it strays from the key")
def remote(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    for voice in range(1, 4):
        fifths = now.fifths[voice] - now.tonic + 3 * now.minor
        far = now.pitch[voice] > 0 and not -2 <= fifths <= 9
        # A decoration takes its accidental from the chords around it.
        foreign = now.strays >> voice & 1 and not -1 <= fifths <= 5 and not (now.minor and fifths in (6, 8))
        foreign = foreign and not past[past[now.beat].previous].classes >> now.pitch[voice] % 12 & 1
        voices |= (7 * far | foreign) << 3 * voice if now.struck >> voice & 1 else 0
    return voices


@dislike(2.5, "a voice changes its mind about an accidental")
def wavering(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices, first = 0, past[past[before.beat].previous]
    for voice in range(1, 4):
        for other in range(4):
            for earlier in (first.index, before.beat):
                contradicts = (
                    past[earlier].pitch[other] > 0 and abs(now.fifths[voice] - past[earlier].fifths[other]) == 7
                )
                voices |= (contradicts and abs(now.step[voice]) > 0 and abs(now.came_fifths[voice]) != 7) << voice
    return 0 if now.opens or past[before.beat].opens else voices


@dislike(0.8, "it is thin: it lacks its fifth, doubles a major third or has two voices in unison")
def thin_chord(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if not now.accent or now.harmony != now.index:
        return 0
    thirds = holding(now, THIRD)
    flaws = (not holding(now, FIFTH)) | (doubled(thirds) > 0 and now.kind == MAJOR) << 1
    for upper in range(3):
        flaws |= (now.pitch[upper] == now.pitch[upper + 1]) << 2 + upper
    return flaws | (3 << 5 if doubled(thirds) and not holding(now, FIFTH) else 0)


@dislike(1.5, "a voice is at the edge of its range")
def strained(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    bass = now.pitch[BASS]
    flaws = (0 < now.pitch[ALTO] < 55) | (now.pitch[TENOR] > 67) << 1 | (bass > 61 or 0 < bass < 40) << 2
    return int(flaws | 24 * (0 < bass < 38))


@dislike(1.5, "the lower voices are muddy, or far apart")
def poor_spacing(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    apart = now.pitch[TENOR] - now.pitch[BASS]
    return now.full > 0 and now.accent > 0 and (apart > 19 or (now.pitch[BASS] < 46 and 0 < apart < 5))


@dislike(3, "it is a second inversion away from a cadence, or an unprepared seventh")
def weak_chord(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if not now.accent or now.harmony != now.index:
        return 0
    if is_six_four(now):
        return degree(now, now.root + 0) != 0 or now.accent < 2 or now.opens > 0
    unprepared = now.kind in (MINOR7, MAJOR7) and now.sevenths & ~moving(now, -2, 0) > 0
    return unprepared or (now.kind == MAJOR7 and not now.suspended and now.ends_beat > 0)


@dislike(2, "the chord before does not lead to it")
def weak_progression(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first = past[before.harmony]
    if now.harmony != now.index or now.opens or not first.kind or now.root == first.root or now.modal:
        return 0
    rise, start = (now.root - first.root) % 12, degree(now, first.root + 0)
    if first.kind == DOMINANT7 or (is_diminished(first.kind) and first.leading):
        resolves = rise in (5, 1, 2) if first.kind == DOMINANT7 else rise in (1, 8)
        return 0 if resolves or (is_diminished(now.kind) and rise == 4) else 7
    to_tonic = start == 2 and first.kind in (MINOR, MINOR7) and rise == 10 and now.member[BASS] == ROOT
    from_dominant = start == 7 and first.kind == MAJOR and rise == 7 and now.kind in (MINOR, MINOR7)
    return to_tonic or from_dominant


@dislike(4, "the opening does not establish the key")
def vague_opening(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if now.opens and now.full and not (now.kind and now.member[SOPRANO] != STRAY):
        return 1
    if now.previous or not now.full:
        return 0
    tonic = degree(now, now.root + 0) == 0 and now.kind == (MINOR if now.minor else MAJOR)
    dominant = degree(now, now.root + 0) == 7 and now.kind == MAJOR and now.accent < 3
    return (not tonic and not dominant) | (not tonic or now.member[BASS] != ROOT) << 1


@dislike(30, "a phrase must end on a root-position triad, and the tune on its tonic")
def unfinished(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if not now.closing or not now.ends_note:
        return 0
    melody, bass = degree(now, now.pitch[SOPRANO] + 0), degree(now, now.pitch[BASS] + 0)
    # A Phrygian final is harmonised as a dominant.
    home = 7 if now.modal and now.minor and melody == 7 else 0
    strays = now.final > 0 and bass != home and (melody - home) % 12 in (0, 3 if now.minor else 4, 7)
    if not now.full:
        return strays or (melody - bass) % 12 not in (0, 3, 4, 7)
    return strays or not is_triad(now.kind) or now.member[BASS] != ROOT


@dislike(2.5, "the cadence could be firmer")
def weak_cadence(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if not last_chord(now):
        return 0
    name, first, root = cadence_at(now, past), past[now.approach], degree(now, now.root + 0)
    inverted = name == PERFECT and (first.member[BASS] != ROOT or is_diminished(first.kind))
    # Only a feminine ending has its chord before its last note.
    early = past[before.harmony].root == now.root and not (
        now.accent < past[before.beat].accent and is_triad(before.kind)
    )
    # A tonic that falls to the subdominant without a seventh is no dominant.
    false_dominant = name == PERFECT and not first.leading and not now.minor
    foreign = name == IMPERFECT and root != 7
    if name == PERFECT and (
        (not first.leading and first.root != (now.root + 7) % 12) or (before.member[SOPRANO] == STRAY and before.accent)
    ):
        return 7  # The dominant is there in the bass only.
    if name == INTERRUPTED and first.member[BASS] != ROOT:
        return 7  # The bass must rise from the dominant itself.
    flaws = (inverted or name in (PLAGAL, INTERRUPTED, MODAL) or foreign) | early * 6 | false_dominant << 3
    return flaws | flaws << 4 | flaws << 8 if now.final else flaws


@dislike(6, "no cadence can follow from it")
def dead_end(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first = past[now.harmony]
    if not (now.goal and now.ends_note and now.full and first.kind) or now.modal:
        return 0
    goal, start = degree(now, now.goal + 0), degree(now, first.root + 0)
    for kind in (MAJOR, MINOR):
        for member in (0, 4 if kind == MAJOR else 3, 7):
            root = (goal - member) % 12
            fall = (degree(now, first.pitch[BASS] + 0) - root) % 12
            in_key = (0b010110101101 if now.minor else 0b001010110101) >> root & 1
            if (
                in_key
                and not (now.goal_is_final and root)
                and name_cadence(kind, root, first.kind + 0, start, fall, now.minor + 0)
            ):
                return 0
    return 1
