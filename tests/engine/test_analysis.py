from dataclasses import replace

import pytest

from making import chords, notes_of, without_metre
from mvs_engine.api import analyse, chord_names, typed_score
from mvs_engine.music import CROTCHET, Key, Metre
from mvs_engine.music.editing import pickup_of, rebarred, transposed
from mvs_engine.theory.key_finding import find_key
from mvs_engine.theory.numerals import cadence_name
from mvs_engine.theory.phrasing import find_phrase_ends

MINOR = "A2 A3 E4 C5 / B2 G#3 E4 D5 / C3 A3 E4 E5 / D3 A3 F4 B4 / E3 A3 E4 C5 / E3 G#3 D4 B4 / A2 E3 C4 A4"


@pytest.mark.parametrize(
    ("dialect", "names"),
    [
        ("uk", ["a: i", "V7c", "ib", "iiø7b", "ic", "V7", "i"]),
        ("us", ["a: i", "V4/3", "i6", "iiø6/5", "i6/4", "V7", "i"]),
        ("figures", ["", "♯6\n4\n3", "6", "6\n5", "6\n4", "7\n♯", ""]),
        ("symbols", ["Am", "E7/B", "Am/C", "Bm7♭5/D", "Am/E", "E7", "Am"]),
    ],
)
def test_one_analysis_in_each_dialect(dialect, names):
    score = chords(MINOR, key="A minor")
    assert chord_names(analyse(score), dialect, score) == names


def test_notes_outside_the_chord_are_named():
    score = chords("C3 C4 E4 G4 :.5 / D3 - - - :.5 / E3 C4 G4 C5 / G3 - G4 D5 :.5 / - B3 - - :.5 / C3 C4 G4 E5")
    labels = analyse(score)
    assert [(s.voice, s.name) for label in labels for s in label.strays] == [(3, "passing note"), (2, "suspension")]
    assert chord_names(labels, "figures", score)[2] == "4–3"


@pytest.mark.parametrize(
    ("ending", "uk", "us"),
    [
        ("G2 G3 D4 B4 / C3 G3 E4 C5", "perfect", "authentic"),
        ("D3 A3 F4 D5 / G2 B3 G4 D5", "imperfect", "half"),
        ("F3 A3 F4 C5 / C3 G3 E4 C5", "plagal", "plagal"),
        ("G2 G3 D4 B4 / A2 E3 C4 C5", "interrupted", "deceptive"),
    ],
)
def test_cadences_are_named(ending, uk, us):
    last = analyse(chords(f"C3 G3 E4 C5 / E3 G3 C4 C5 / {ending}"))[-1]
    assert (cadence_name(last, "uk"), cadence_name(last, "us")) == (uk, us)


def test_a_modulation_has_its_key_and_its_pivot():
    there = "C3 G3 E4 C5 / F3 A3 F4 C5 / G3 G3 D4 B4 / C3 G3 E4 C5 / A2 A3 E4 C5 / D3 A3 F#4 C5 / G3 G3 D4 B4"
    stays = "E3 G3 E4 B4 / C3 A3 E4 A4 / D3 F#3 D4 A4 / G2 B3 D4 G4 ^"
    score = chords(f"{there} / {stays} / C3 C4 E4 G4 / F3 C4 F4 A4 / G3 D4 F4 B4 / C3 C4 E4 C5")
    labels = analyse(score)
    assert [str(labels[index].key) for index in (1, 10, 14)] == ["C major", "G major", "C major"]
    assert any("\nG:" in name for name in chord_names(labels, "uk", score))


def test_keys_are_found_from_the_melody_alone_in_any_key(tunes):
    for tune in tunes.values():
        for fifths in (-2, 0, 3):
            moved = transposed(tune, fifths)
            found = find_key([moved.melody])
            assert (found.pitch_class, found.minor) == (moved.key.pitch_class, moved.key.minor)
    dorian = typed_score("D4 F4 G4 A4 B4 C5 B4 A4 C5 B4 A4 G4 F4 E4 D4:2")
    assert find_key([dorian.melody]) == Key.named("D dorian")


def bare(score, words=()):
    sung = [(word,) for word in words] or [()] * len(score.melody)
    melody = tuple(note._replace(fermata=False, words=own) for note, own in zip(score.melody, sung, strict=True))
    return replace(score, voices=(melody, (), (), ()))


def test_phrase_ends_are_found_without_fermatas(tunes):
    true = {(name, end) for name, tune in tunes.items() for end in tune.phrase_ends[:-1]}
    found = {(name, end) for name, tune in tunes.items() for end in find_phrase_ends(bare(tune)).phrase_ends[:-1]}
    assert 2 * len(true & found) / (len(true) + len(found)) >= 0.88


def test_words_decide_where_the_music_does_not():
    tune = without_metre(typed_score("G4 A4 B4 C5 E5 D5 C5 D5 E5 F5 E5 C5 A4 B4 D5 C5"))
    for line in (7, 9):
        words = [*["La", *["la"] * (line - 2), "la,"], *["La", *["la"] * (14 - line), "la."]]
        assert find_phrase_ends(bare(tune, words)).phrase_ends == (line - 1, 15)


def test_rebarring_moves_the_barlines_and_not_the_notes(tunes):
    tune = tunes["St Anne"]
    waltz = rebarred(tune, Metre(3, 4), 2 * CROTCHET)
    assert (waltz.place(waltz.melody[0].onset), waltz.place(waltz.melody[2].onset)) == ((0, 2), (1, 1))
    back = rebarred(waltz, Metre(4, 4), pickup_of(tune))
    assert (notes_of(back), back.bars) == (notes_of(tune), tune.bars)
