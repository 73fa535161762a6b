"""Rules on chords: what they hold, and how they follow one another."""

from mvs_engine.jit import inner
from mvs_engine.theory.cadences import cadence_at
from mvs_engine.theory.chords import DIMINISHED, DOMINANT7, FIFTH, MAJOR, ROOT, SEVENTH, THIRD, is_triad
from mvs_engine.theory.rules.declaring import Terms, found, rule
from mvs_engine.theory.sonority import ALL_VOICES, BASS, Sonorities, Sonority


@inner
def holding(now: Sonority, member: int) -> int:
    """The voices that have one member of the chord."""
    voices = 0
    for voice in range(4):
        voices |= (now.member[voice] == member) << voice
    return voices


@inner
def doubled(voices: int) -> int:
    return voices if voices & voices - 1 else 0


@inner
def fills_beat(now: Sonority) -> bool:
    """A chord that lasts a whole beat cannot be an accident of decoration."""
    return now.full > 0 and now.accent > 0 and now.ends_beat > 0


@inner
def is_six_four(now: Sonority) -> bool:
    return is_triad(now.kind) and now.member[BASS] == FIFTH and now.harmony == now.index


@rule("Incomplete chord", "This chord ({notes}) needs its third, and if it is inverted its fifth too.")
def incomplete_chord(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if not fills_beat(now):
        return 0
    if now.kind:
        lacking = now.kind <= DIMINISHED and now.member[BASS] == THIRD and not holding(now, FIFTH)
        return found(ALL_VOICES * lacking, now)
    bare = False
    for voice in range(4):
        root = now.pitch[voice] % 12
        seventh = 1 << (root + 10) % 12 if voice == BASS else 0
        bare |= now.classes & ~(1 << root | 1 << (root + 7) % 12 | seventh) == 0
    return found(ALL_VOICES * (bare and not now.suspended), now)


@rule("Doubled leading note", "The {voices} both have the leading note ({notes}).")
def doubled_leading_note(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return found(doubled(now.leading + 0), now) if now.accent and (now.ends_beat or not terms.lenient) else 0


@rule("Doubled seventh", "The {voices} both have the chord's seventh ({notes}).")
def doubled_seventh(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return found(doubled(holding(now, SEVENTH)), now) if fills_beat(now) else 0


@rule("Doubling in a six-four", "A second inversion should double its bass ({notes}).")
def six_four_doubling(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    wrong = fills_beat(now) and is_six_four(now) and not doubled(holding(now, FIFTH))
    return found(ALL_VOICES * wrong, now)


@rule(
    "Six-four",
    "This second inversion is not cadential, passing, over a pedal or part of an arpeggio ({notes}).",
    blames_start=True,
)
def six_four(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if now.opens or not now.full or not is_six_four(before) or not fills_beat(before):
        return 0
    came, goes, earlier = before.step[BASS], now.step[BASS], past[past[before.previous].harmony]
    arpeggiated = (now.kind and now.root == before.root) or (earlier.kind and earlier.root == before.root)
    cadential = goes % 12 == 0 and before.accent >= now.accent
    passing = 0 < abs(came) <= 2 and 0 < abs(goes) <= 2
    pedal = came == 0 and goes == 0
    onto_seventh = -2 <= goes < 0 and now.member[BASS] == SEVENTH
    return 0 if arpeggiated or cadential or passing or pedal or onto_seventh else found(1 << BASS, before)


@rule("Diminished triad in root position", "A diminished triad belongs in first inversion ({notes}).")
def diminished_root_position(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    return found(1 << BASS, now) if fills_beat(now) and now.kind == DIMINISHED and now.member[BASS] == ROOT else 0


@rule(
    "Repeated bass note",
    "The bass repeats its note onto a stronger beat, which stalls the harmony ({notes}).",
    only="bach",
)
def repeated_bass(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first = past[before.beat]
    repeats = now.struck >> BASS & 1 and now.pitch[BASS] == before.pitch[BASS] == first.pitch[BASS]
    if not repeats or not now.full or now.opens or first.opens or now.accent <= first.accent:
        return 0
    return 0 if is_six_four(first) or is_six_four(now) or now.suspended or first.suspended else found(1 << BASS, first)


@rule("V to IV", "The dominant falls back to the subdominant in root position ({notes}).")
def dominant_to_subdominant(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    first, tonic = past[before.harmony], 7 * now.tonic
    dominant = first.kind in (MAJOR, DOMINANT7) and (first.root - tonic) % 12 == 7 and first.member[BASS] == ROOT
    subdominant = is_triad(now.kind) and (now.root - tonic) % 12 == 5 and now.member[BASS] == ROOT
    weak = dominant and subdominant and now.full and now.accent and not now.opens and not now.modal
    return found(1 << BASS, first) if weak else 0


@rule("Cadence", "The phrase does not end with a recognised cadence onto a root-position chord ({notes}).")
def cadence(now: Sonority, before: Sonority, past: Sonorities, terms: Terms) -> int:
    if not (now.closing and now.ends_note and now.full and now.approach):
        return 0
    return 0 if cadence_at(now, past) else found(1 << BASS, past[now.approach])
