"""Rules on how two voices move together, and on how they lie."""

from mvs_engine.jit import inner
from mvs_engine.theory.chords import DOMINANT7, MAJOR, MINOR, MINOR7, THIRD
from mvs_engine.theory.rules.declaring import Terms, found, rule
from mvs_engine.theory.sonority import ALTO, BASS, SOPRANO, TENOR, Sonorities, Sonority

OUTER = 1 << SOPRANO | 1 << BASS


@inner
def gap(now: Sonority, upper: int, lower: int) -> int:
    """Semitones between two voices, without octaves, or -1 if either is silent."""
    return abs(now.pitch[upper] - now.pitch[lower]) % 12 if now.pitch[upper] and now.pitch[lower] else -1


@inner
def parallel(first: Sonority, second: Sonority, interval: int, among: int) -> int:
    """The voices that go from this interval to another like it, on other notes."""
    voices = 0
    for upper in range(3):
        for lower in range(upper + 1, 4):
            pair = 1 << upper | 1 << lower
            if gap(second, upper, lower) == interval == gap(first, upper, lower) and among & pair == pair:
                moves = (second.pitch[upper] - first.pitch[upper]) % 12 and second.pitch[lower] != first.pitch[lower]
                voices |= pair if moves else 0
    return voices


@inner
def excused(now: Sonority, before: Sonority, terms: Terms) -> bool:
    """Nothing follows across a silence, and for Bach nothing across a pause."""
    return now.opens > 0 and (terms.lenient or not before.ends_note or not before.closing)


@rule("Consecutive fifths", "The {voices} move from one perfect fifth to another ({notes}).")
def consecutive_fifths(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    anticipation = now.accent == 0 and now.pitch[SOPRANO] == now.goal and terms.lenient
    voices = parallel(before, now, 7, 14 if anticipation else 15)
    return 0 if excused(now, before, terms) else found(voices, before)


@rule("Consecutive octaves", "The {voices} move from one octave or unison to another ({notes}).")
def consecutive_octaves(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return 0 if excused(now, before, terms) else found(parallel(before, now, 0, 15), before)


@rule(
    "Beat-to-beat consecutives",
    "The {voices} have fifths or octaves on successive beats ({notes}); the decoration between does not hide them.",
)
def beat_consecutives(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first = past[before.beat]
    if not now.accent or now.opens or before.accent or first.suspended or now.suspended:
        return 0
    if first.harmony != first.index or past[before.harmony].root != first.root:
        return 0
    voices, among = 0, now.struck + 0
    for voice in range(4):
        # For Bach, a leap to another note of the chord is enough to part them.
        among &= ~((terms.lenient and abs(before.pitch[voice] - first.pitch[voice]) > 2) << voice)
    for interval in (0, 7):
        direct = parallel(before, now, interval, 15) | parallel(past[before.previous], before, interval, 15)
        voices |= parallel(first, now, interval, among & ~direct)
    return found(voices, first)


@rule("Unequal fifths", "The {voices} go from a diminished fifth to a perfect one ({notes}).", only="strict")
def unequal_fifths(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    # The bass rises in tenths with the seventh in I–V7c–Ib and I–viib–Ib.
    to_first_inversion = now.member[BASS] == THIRD and now.step[BASS] > 0
    voices = 0
    for upper in range(3):
        for lower in range(upper + 1, 4):
            diminished = gap(before, upper, lower) == 6 and before.fifths[upper] - before.fifths[lower] == -6
            moving = diminished and gap(now, upper, lower) == 7 and now.step[upper] * now.step[lower] > 0
            if moving and (lower == BASS or (now.step[upper] > 0 and not to_first_inversion)):
                voices |= 1 << upper | 1 << lower
    return 0 if now.opens else found(voices, before)


@inner
def hidden(now: Sonority, before: Sonority, past: Sonorities, interval: int) -> int:
    similar = now.step[SOPRANO] * now.step[BASS] > 0 and abs(now.step[SOPRANO]) > 2
    arrives = gap(now, SOPRANO, BASS) == interval != gap(before, SOPRANO, BASS)
    unchanged = now.kind > 0 and now.root == past[before.harmony].root
    return found(OUTER, before) if similar and arrives and not unchanged and not now.opens else 0


@rule("Hidden fifths", "The outer voices reach a fifth in the same direction, with a leap in the soprano ({notes}).")
def hidden_fifths(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    supertonic = before.kind in (MINOR, MINOR7) and (before.root - 7 * now.tonic) % 12 == 2
    if supertonic and now.kind in (MAJOR, DOMINANT7) and (now.root - before.root) % 12 == 5:
        return 0
    return hidden(now, before, past, 7)


@rule("Hidden octaves", "The outer voices reach an octave in the same direction, with a leap in the soprano ({notes}).")
def hidden_octaves(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return hidden(now, before, past, 0)


@rule("Range", "The {voices} cannot comfortably sing this ({notes}).")
def out_of_range(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    for voice in range(4):
        voices |= (not terms.ranges[voice, 0] <= now.pitch[voice] <= terms.ranges[voice, 1]) << voice
    return found(voices & now.struck, now)


@rule("Spacing", "The {voices} are more than an octave apart ({notes}).")
def spacing(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    for upper in (SOPRANO, ALTO):
        if now.pitch[upper + 1] and now.pitch[upper] - now.pitch[upper + 1] > 12:
            voices |= 3 << upper
    return found(voices, now) if now.accent or not terms.lenient else 0


@rule("Crossing", "The {voices} have crossed ({notes}).")
def crossing(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    # Bach lets the inner voices cross for a beat or two, once they have been heard in their places.
    earlier = past[past[past[past[now.beat].previous].beat].previous]
    for upper in range(3):
        for lower in range(upper + 1, 4):
            inner_pair = upper == ALTO and lower == TENOR
            brief = terms.lenient and inner_pair and earlier.pitch[ALTO] >= earlier.pitch[TENOR] > 0
            if 0 < now.pitch[upper] < now.pitch[lower] and not brief:
                voices |= 1 << upper | 1 << lower
    return found(voices, now)


@rule("Overlap", "Of the {voices}, one moves past the note that the other has just left ({notes}).", only="strict")
def overlap(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if now.opens or (now.kind and now.root == past[before.harmony].root):
        return 0
    voices = 0
    for upper in range(3):
        lower = upper + 1
        apart = now.pitch[upper] >= now.pitch[lower] > 0 and before.pitch[upper] >= before.pitch[lower] > 0
        if apart and (now.pitch[lower] > before.pitch[upper] or now.pitch[upper] < before.pitch[lower]):
            voices |= 3 << upper
    return found(voices, before)
