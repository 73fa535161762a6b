"""Rules on single lines: their leaps, and the notes that are bound to move in one way."""

from mvs_engine.jit import inner
from mvs_engine.theory.chords import DOMINANT7, HALF_DIMINISHED7, MINOR7, SEVENTH, THIRD, is_triad
from mvs_engine.theory.rules.declaring import Terms, found, rule
from mvs_engine.theory.sonority import BASS, SOPRANO, Sonorities, Sonority


@inner
def moving(now: Sonority, least: int, most: int) -> int:
    """The voices that arrive by so many semitones, upward being positive."""
    voices = 0
    for voice in range(4):
        voices |= (least <= now.step[voice] <= most) << voice
    return voices


@inner
def stepping(now: Sonority) -> int:
    return moving(now, -2, -1) | moving(now, 1, 2)


@inner
def leaping(now: Sonority) -> int:
    return 15 & ~moving(now, -2, 2)


@rule("Awkward interval", "The {voices} moves by an augmented interval, a seventh or more than an octave ({notes}).")
def awkward_interval(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    for voice in range(1, 4):
        leap, fifths = abs(now.step[voice]), now.came_fifths[voice]
        augmented = leap > 1 and (fifths if now.step[voice] > 0 else -fifths) >= 6
        voices |= (augmented or leap in (10, 11) or leap > 12) << voice
    return 0 if now.opens else found(voices, before)


@rule(
    "Diminished leap", "After a diminished leap the {voices} should turn back inside it ({notes}).", blames_start=True
)
def diminished_leap(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    for voice in range(1, 4):
        came, fifths = before.came[voice], before.came_fifths[voice]
        diminished = abs(came) > 2 and (fifths if came > 0 else -fifths) <= -6
        voices |= (diminished and came * now.step[voice] > 0) << voice
    return 0 if now.opens else found(voices, before)


@rule("Wide leap", "The {voices} leaps further than a fifth ({notes}).", only="strict")
def wide_leap(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    octaves = moving(now, 12, 12) | moving(now, -12, -12)
    voices = moving(now, 8, 9) | moving(now, -9, -8) | octaves & ~(1 << BASS)
    return 0 if now.opens else found(voices & ~(1 << SOPRANO), before)


@rule("Leading note", "The leading note in the {voices} should rise to its tonic ({notes}).", blames_start=True)
def leading_note(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    dominant = past[before.harmony]
    if now.opens or not before.leading or now.harmony != now.index or now.root == dominant.root:
        return 0
    voices, leading = 0, before.leading + 0
    if terms.lenient and past[before.beat].root == dominant.root and past[before.beat].kind:
        leading &= past[before.beat].leading  # A passing seventh does not make a leading note.
    for voice in range(4):
        rise = (now.root - before.pitch[voice]) % 12
        interrupted = is_triad(now.kind) and rise in (9, 10) and dominant.member[voice] == THIRD
        # A chromatic fall makes it the next chord's seventh.
        if not leading >> voice & 1 or -1 <= now.step[voice] <= 2 or not (rise == 1 or interrupted):
            continue
        down_the_scale = interrupted and before.came[voice] == -1 and now.step[voice] == -2
        inner_liberty = SOPRANO < voice < BASS and (terms.lenient or now.step[voice] == -4)
        voices |= (not down_the_scale and not inner_liberty) << voice
    return found(voices, before)


@rule("Unresolved seventh", "The seventh in the {voices} should fall by step ({notes}).", blames_start=True)
def unresolved_seventh(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = before.sevenths & ~before.suspended & ~moving(now, -2, 0)
    if now.kind and now.root == past[before.harmony].root and (now.sevenths or terms.lenient):
        return 0  # Another voice has taken it over, or the chord has not yet changed.
    if not before.accent and before.kind != DOMINANT7:
        voices &= ~(moving(before, -2, -1) & moving(now, 1, 2))  # An auxiliary note.
    if now.member[BASS] == THIRD and 0 < now.step[BASS] <= 2:
        voices &= ~moving(now, 1, 2)  # I–V7c–Ib
    return 0 if now.opens or not now.full else found(voices, before)


@rule("Approach to a seventh", "The {voices} falls a fourth or more onto the seventh ({notes}).", only="strict")
def seventh_approach(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return 0 if now.opens else found(now.sevenths & moving(now, -127, -5), before)


@rule(
    "Unprepared seventh",
    "The seventh of ii7b should first be heard in the same voice, the {voices} ({notes}).",
    only="bach",
)
def unprepared_seventh(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    supertonic = now.kind in (MINOR7, HALF_DIMINISHED7) and (now.root - 7 * now.tonic) % 12 == 2
    if not supertonic or now.member[BASS] != THIRD or not now.accent or not now.ends_beat or now.opens:
        return 0
    voices = 0
    for voice in range(3):
        unheard = now.step[voice] != 0 and past[before.beat].pitch[voice] != now.pitch[voice]
        voices |= (now.member[voice] == SEVENTH and unheard) << voice
    return found(voices, before)


@rule(
    "Suspension",
    "The suspension in the {voices} should fall by step, to a note that no upper voice already has ({notes}).",
    blames_start=True,
)
def suspension(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if now.opens or not before.suspended:
        return 0
    voices = before.suspended & ~moving(now, -2, 0)
    # It may be ornamented; or the clash was another voice's doing, and that voice has resolved it.
    if terms.lenient and not now.accent:
        voices &= ~moving(now, -4, -3) if now.ends_beat else 0
    if before.strays & ~before.suspended & stepping(now):
        voices = 0
    for voice in range(1, 3):
        for other in range(3):
            anticipated = other != voice and (before.pitch[other] - now.pitch[voice]) % 12 == 0
            ninth = (before.pitch[BASS] - now.pitch[voice]) % 12 == 0
            if anticipated and not ninth and now.step[voice] < 0 and not now.step[other] and not before.kind:
                voices |= before.suspended & 1 << voice
    return found(voices, before)


@rule(
    "Non-chord note",
    "The note in the {voices} is outside the chord, and is not resolved by step ({notes}).",
    blames_start=True,
)
def non_chord_note(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if now.opens or not before.full or before.kind or before.suspended:
        return 0
    if before.harmony < before.beat:
        # Nobody knows yet which note is the stray one, so any of the suspects may resolve the clash.
        resolved = before.strays & (stepping(now) | (0 if now.accent else moving(now, 0, 0)))
        return 0 if resolved else found(before.strays + 0, before)
    voices = 0
    for voice in range(1, 4):
        voices |= (abs(before.came[voice]) > 2) << voice
    return found(before.strays & voices & leaping(now), before)


@rule("False relation", "A note is contradicted by its sharp or flat in another voice: see the {voices} ({notes}).")
def false_relation(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    voices = 0
    for voice in range(4):
        if not now.pitch[voice] or not now.step[voice] or abs(now.fifths[voice] - before.fifths[voice]) == 7:
            continue
        for other in range(4):
            if before.pitch[other] and abs(now.fifths[voice] - before.fifths[other]) == 7:
                chromatic = False
                for third in range(4):
                    chromatic |= before.fifths[third] == before.fifths[other] and now.fifths[third] == now.fifths[voice]
                passing = terms.lenient and (before.strays >> other | now.strays >> voice) & 1
                voices |= 0 if chromatic or passing else 1 << voice | 1 << other
    return 0 if now.opens else found(voices, before)
