"""The primitive viewpoints (Whorley 2013, §3.2.4.2), each declared once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvs_engine.music.slices import Slices, scale_degrees
from mvs_engine.viewpoints.foresight import cadences, coming_key, echoes

Array = NDArray[Any]
ATTRIBUTES = ("Duration", "Cont", "Pitch")
ALL_ATTRIBUTES = (*ATTRIBUTES, "Harmony", "Cadence")
"""A stage may also settle a chord's harmony before its notes, and a phrase's last chord before all the others."""
OTHER_VOICES = {"soprano": "S", "tenor": "T", "bass": "B"}
SCALES = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11)


@dataclass(frozen=True)
class Primitive:
    """A chord's `source`, measured from an `origin` and then given a `shape`."""

    words: str
    """What a musician would call it."""
    description: str
    source: str = "Setting"
    """An attribute; Onset, Count, Room, Step, Age or Key; or Setting: something that the tune alone decides."""
    origin: str = ""
    """Nothing, the `tonic` or `tactus`, the `previous` chord, the first of the `bar`, `phrase` or `piece`,
    the melody's `echo`, or another voice."""
    shape: Callable[[Array, bool, tuple[float, float]], Array] | None = None
    """For pitches: a function of the semitones, whether the key is minor, and the voice's usual range."""
    setting: Callable[[Slices], Array] | None = None
    whole: bool = False
    """Whether it reads all the stage's voices at once, whichever it is written on."""
    ahead: bool = False
    """Whether it reads melody notes that are still to come, which only a stage that is given the melody may do."""

    @property
    def by_voice(self) -> bool:
        return self.source in ("Pitch", "Cont", "Cadence", "Step", "Age") and not self.whole


def _beat(slices: Slices) -> Array:
    return np.asarray(slices["position"] * slices["pulses"].astype(int) / slices["bar_length"])


def _metre(slices: Slices) -> Array:
    beat = _beat(slices)
    return np.select([beat % 1 != 0, beat == 0, (beat == 2) & (slices["pulses"] == 4)], [0, 3, 2], 1)


def _primary_downbeat(slices: Slices) -> Array:
    opening = np.maximum.accumulate(np.arange(len(slices)) * (slices["phrase"] == 1))
    return np.asarray((slices["position"] == 0) & (slices["onset"] - slices["onset"][opening] < slices["bar_length"]))


def _setting(words: str, description: str, value: Callable[[Slices], Array]) -> Primitive:
    return Primitive(words, description, setting=value)


_FROM_THESIS = {
    "Duration": Primitive("length", "How long the chord lasts.", "Duration"),
    "DurRatio": Primitive("relative length", "Its length over that of the chord before.", "Duration", "previous"),
    "Cont": Primitive("held or struck", "Whether the voice holds its note or starts a new one.", "Cont"),
    "Pitch": Primitive("pitch", "The note itself, in its octave.", "Pitch"),
    "Interval": Primitive("interval", "Semitones from the voice's note in the chord before.", "Pitch", "previous"),
    "Contour": Primitive(
        "direction", "Whether the voice rises, falls or stays.", "Pitch", "previous", lambda s, *_: np.sign(s)
    ),
    "ScaleDegree": Primitive(
        "scale degree", "Semitones above the tonic, in any octave.", "Pitch", "tonic", lambda s, *_: s % 12
    ),
    "InScale": Primitive(
        "in or out of key",
        "Whether the note is in the major or harmonic minor scale.",
        "Pitch",
        "tonic",
        lambda s, minor, _: np.isin(s % 12, SCALES[minor]),
    ),
    "Tessitura": Primitive(
        "register",
        "Low, middle or high: below, within or above one standard deviation of the voice's mean.",
        "Pitch",
        shape=lambda s, _, usual: (s > usual[1]).astype(int) - (s < usual[0]),
    ),
    "IntFirstInBar": Primitive("interval from the downbeat", "Semitones from the bar's first beat.", "Pitch", "bar"),
    "IntFirstInPhrase": Primitive(
        "interval from the phrase's start", "Semitones from the phrase's first chord.", "Pitch", "phrase"
    ),
    "IntFirstInPiece": Primitive("interval from the opening", "Semitones from the first chord.", "Pitch", "piece"),
    "IOI": Primitive("time since the last chord", "The time from one onset to the next.", "Onset", "previous"),
    "SeqPositionInBar": Primitive("count in the bar", "Which chord of the bar it is: first, second…", "Count"),
    "PositionInBar": _setting("place in the bar", "The time since the barline.", lambda s: s["position"]),
    "TactusPositionInBar": _setting("beat of the bar", "Beats since the barline.", lambda s: np.rint(_beat(s) * 720)),
    "Metre": _setting("accent", "The weight of the beat: 3 1 2 1 in four, and 0 off the beat.", _metre),
    "Tactus": _setting("on or off the beat", "Whether the chord falls on a beat.", lambda s: _beat(s) % 1 == 0),
    "FirstInBar": _setting("downbeat", "Whether the chord falls on a first beat.", lambda s: s["position"] == 0),
    "BarLength": _setting("bar length", "The length of the bar.", lambda s: s["bar_length"]),
    "Mode": _setting("mode", "Major or minor.", lambda s: s["minor"]),
    "Phrase": _setting("place in the phrase", "The start, middle or end of a phrase.", lambda s: s["phrase"]),
    "FirstInPhrase": _setting("phrase start", "Whether the chord opens a phrase.", lambda s: s["phrase"] == 1),
    "LastInPhrase": _setting("phrase end", "Whether it is under a phrase's last note.", lambda s: s["phrase"] == -1),
    "Piece": _setting("place in the piece", "The start, middle or end of the piece.", lambda s: s["piece"]),
    "FirstInPiece": _setting("opening", "Whether the chord opens the piece.", lambda s: s["piece"] == 1),
    "LastInPiece": _setting("close", "Whether it is under the last note.", lambda s: s["piece"] == -1),
}

# Those that the thesis proposes in §10.2.1, two of IDyOM's, and one of our own.
_FURTHER = {
    "ExtendedScaleDegree": Primitive(
        "scale degree with its octave", "Semitones above the lowest tonic, so that octaves differ.", "Pitch", "tonic"
    ),
    "PrimaryFirstInBar": _setting(
        "phrase's first downbeat", "Whether the chord falls on the first downbeat of its phrase.", _primary_downbeat
    ),
    "TactusDuration": Primitive("length in beats", "How many beats the chord lasts.", "Duration", "tactus"),
    "Harmony": Primitive(
        "harmony", "The root and kind of the chord that the stage's voices make.", "Pitch", "tonic", whole=True
    ),
    "PitchClass": Primitive("note name", "The note, in any octave.", "Pitch", shape=lambda s, *_: s % 12),
    "IntervalClass": Primitive(
        "simple interval",
        "The interval, up or down, without any whole octaves.",
        "Pitch",
        "previous",
        lambda s, *_: np.fmod(s, 12),
    ),
    "Room": Primitive("time until a given voice moves", "The longest that the chord could last.", "Room"),
}


def _ahead(words: str, description: str, value: Callable[[Slices], Array]) -> Primitive:
    return Primitive(words, description, setting=value, ahead=True)


def _leap(semitones: Array, *_: object) -> Array:
    return np.asarray(np.sign(semitones) * np.digitize(abs(semitones), (1, 3, 5, 8)))


def _from(voice: str) -> dict[str, Primitive]:
    return {
        f"From{voice.title()}": Primitive(f"distance from the {voice}", f"Semitones from the {voice}.", "Pitch", voice),
        f"From{voice.title()}Class": Primitive(
            f"simple distance from the {voice}", "The same, without octaves.", "Pitch", voice, lambda s, *_: s % 12
        ),
    }


# What the thesis's models cannot see.
_BEYOND = {
    "Leap": Primitive(
        "size of move", "A repeat, step, third, fourth or fifth, or more; up or down.", "Pitch", "previous", _leap
    ),
    "LastStep": Primitive("move before", "The interval by which the voice reached the note that it had last.", "Step"),
    "Age": Primitive("age of the note before", "How long the voice has had that note.", "Age"),
    **_from("soprano"),
    **_from("bass"),
    **_from("tenor"),
    "Inversion": Primitive(
        "inversion", "The kind of the chord, and its root above the bass.", "Pitch", "bass", whole=True
    ),
    "LocalKey": Primitive("local key", "The accidentals heard so far that have not been cancelled.", "Key"),
    "ComingKey": _ahead("coming accidentals", "Those that the melody has in the rest of its phrase.", coming_key),
    "ToCadence": _ahead(
        "notes to the cadence",
        "How many melody notes are left in the phrase, up to five.",
        lambda s: cadences(s)[0].clip(max=5),
    ),
    "CadenceDegree": _ahead(
        "coming cadence",
        "The scale degree on which the melody's phrase will end.",
        lambda s: scale_degrees(s[cadences(s)[1]])[:, 0],
    ),
    "EchoLength": _ahead(
        "length of the echo",
        "How much of this melody passage has been heard before, from 0 for none to 4 for over a dozen notes.",
        lambda s: np.digitize(echoes(s)[1], (1, 6, 9, 13)),
    ),
    "Echo": Primitive(
        "change from last time",
        "Semitones from the voice's note when the melody last had this passage.",
        "Pitch",
        "echo",
        ahead=True,
    ),
    "EchoCont": Primitive(
        "held as last time", "Whether the voice holds or strikes as it did then.", "Cont", "echo", ahead=True
    ),
    "EchoDuration": Primitive(
        "length against last time", "The chord's length over what it was then.", "Duration", "echo", ahead=True
    ),
    "Goal": Primitive(
        "cadence note",
        "In a cadence-first stage: the scale degree on which the voice will end the phrase.",
        "Cadence",
        "tonic",
        lambda s, *_: s % 12,
    ),
    "GoalPitch": Primitive("cadence pitch", "That note itself, in its octave.", "Cadence"),
    "ToGoal": Primitive(
        "way to the cadence", "Semitones from the voice's note in the chord before to that one.", "Cadence", "previous"
    ),
}
PRIMITIVES = _FROM_THESIS | _FURTHER | _BEYOND

THREADS = {
    "Tactus": "on the beats",
    "FirstInBar": "on downbeats",
    "FirstInPhrase": "at phrase starts",
    "LastInPhrase": "at phrase ends",
}
"""The tests along which a primitive can be threaded: it then sees only the chords that pass."""

THESIS_THREADS = {
    "Tactus": ("Pitch", "Interval", "Contour", "ScaleDegree", "IOI"),
    "FirstInBar": ("Interval", "Contour", "ScaleDegree", "IOI"),
    "FirstInPhrase": ("Interval", "ScaleDegree"),
    "LastInPhrase": ("ScaleDegree",),
}
THESIS_PRIMITIVES = (*_FROM_THESIS, *(f"{base}@{test}" for test, bases in THESIS_THREADS.items() for base in bases))
ALL_PRIMITIVES = (*THESIS_PRIMITIVES, *_FURTHER)
# What selection adds to its pool for a version that looks ahead, for a cadence-first stage, and for features.
FUTURE = ("ToCadence", "CadenceDegree", "ScaleDegree+1", "Interval+1", "Duration+1")
GOALS = ("Goal", "ToGoal", "Goal@FirstInPhrase", "GoalPitch@FirstInPhrase")
FOR_FEATURES = (*_FURTHER, *_BEYOND, *FUTURE, "ScaleDegree+2", "Interval+2", "Metre+1", "Phrase+1")
