"""From a command's options to the engine's settings."""

from argparse import Namespace

from mvs_engine.errors import InputError
from mvs_engine.generation.settings import Settings
from mvs_engine.music import VOICE_NAMES, VOICES, Score, Voice
from mvs_engine.theory.rules.book import RuleBook


def rule_book(options: Namespace) -> RuleBook:
    return RuleBook(options.profile, frozenset(options.rule), frozenset(options.no_rule))


def settings_from(options: Namespace) -> Settings:
    chosen = options.method, options.seed, options.texture, options.adventure
    return Settings(*chosen, tuple(options.threshold), rule_book(options))


def kept_voices(score: Score, options: Namespace) -> tuple[Voice, ...]:
    letters = options.keep.lower()
    for name in VOICE_NAMES:
        letters = letters.replace(name, name[0])
    letters = letters.upper().replace(",", "")
    if set(letters) - set(VOICES):
        raise InputError(f"--keep takes letters from {VOICES}, not “{options.keep}”")
    for letter, name, notes in zip(VOICES, VOICE_NAMES, score.voices, strict=True):
        if letter in letters and not notes:
            raise InputError(f"there is no {name} to keep")
    return tuple(notes if letter in letters else () for letter, notes in zip(VOICES, score.voices, strict=True))
