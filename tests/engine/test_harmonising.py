import random
from dataclasses import replace
from itertools import groupby

import pytest

from making import METRES, notes_of, random_tune, spans, without_metre
from mvs_engine.api import InputError, RuleBook, Settings, analyse, harmonise, load_model, typed_score
from mvs_engine.generation import search
from mvs_engine.generation.frame import Frame
from mvs_engine.generation.walk import Walk
from mvs_engine.models.run import start_runs
from mvs_engine.models.scoring import Reading
from mvs_engine.music import CROTCHET, Key, Metre
from mvs_engine.music.editing import cleared, moved_voices, phrase_at, rebarred, transposed
from mvs_engine.music.score import sounding

V1, V2, V3 = VERSIONS = [load_model(name) for name in ("v1", "v2", "v3")]


def assert_complete(result, tune):
    assert result.score.melody == tune.melody
    assert [spans(voice) for voice in result.score.voices] == [spans(tune.melody)] * 4


def changed_share(one, other):
    beats = range(one.melody[0].onset, one.melody[-1].end, CROTCHET)
    chords = [[[sounding(voice, time).pitch for voice in score.voices] for time in beats] for score in (one, other)]
    return sum(a != b for a, b in zip(*chords, strict=True)) / len(beats)


@pytest.mark.parametrize("name", ["v1", "v2", "v3", "v3.1"])
def test_sampling_never_meets_a_dead_end(bach, name):
    for seed in range(15):
        tune, settings = random_tune(seed), Settings("sample", seed, adventure=seed % 3 / 2)
        assert_complete(harmonise(tune, load_model(name), bach, settings), tune)


@pytest.mark.parametrize(("seed", "metre"), list(enumerate([*METRES, None])))
def test_the_search_takes_any_metre_key_and_rhythm(bach, seed, metre):
    tune = random_tune(seed, metre, bars=4) if metre else without_metre(random_tune(seed, "4/4"))
    result = harmonise(tune, VERSIONS[seed % 3], bach, Settings(texture=("style", "plain")[seed % 2]))
    assert_complete(result, tune)
    assert not [finding for finding in result.findings if finding.rule.name.startswith("consecutive")]


@pytest.mark.parametrize("model", VERSIONS, ids=lambda model: model.name)
def test_hymns_come_out_clean_and_end_on_the_tonic(bach, tunes, model):
    for tune in tunes.values():
        result = harmonise(tune, model, bach)
        assert_complete(result, tune)
        assert [finding.sentence for finding in result.findings] == []
        last = analyse(result.score)[-1]
        assert (last.root, last.inversion) == (tune.key.tonic, 0)
        for index in tune.phrase_ends:
            assert sounding(result.score.voices[3], tune.melody[index].onset).end == tune.melody[index].end


@pytest.mark.parametrize("method", ["search", "sample"])
def test_a_seed_repeats_and_another_differs(bach, tunes, method):
    first, again, other = (harmonise(tunes["Aurelia"], V3, bach, Settings(method, seed)).score for seed in (1, 1, 2))
    assert first == again
    assert changed_share(first, other) >= 0.25


def test_versions_differ(bach, tunes):
    one, two, three = (harmonise(tunes["Aurelia"], model, bach).score for model in VERSIONS)
    assert min(changed_share(one, two), changed_share(two, three), changed_share(one, three)) > 0.25


@pytest.mark.parametrize("method", ["search", "sample"])
def test_style_adds_passing_notes_and_plain_does_not(bach, tunes, method):
    for texture in ("style", "plain"):
        score = harmonise(tunes["St Anne"], V2, bach, Settings(method, texture=texture)).score
        off_beat = sum(note.onset % CROTCHET > 0 for voice in score.voices for note in voice)
        assert off_beat > 5 if texture == "style" else off_beat == 0


@pytest.mark.parametrize("model", VERSIONS, ids=lambda model: model.name)
def test_adventure_changes_chords_and_raises_surprise(bach, tunes, model):
    safe, bold = (harmonise(tunes["Aurelia"], model, bach, Settings(adventure=level)) for level in (0, 1))
    assert changed_share(safe.score, bold.score) >= 0.25
    assert Reading(bold.score, model, bach).profile().bits > Reading(safe.score, model, bach).profile().bits
    assert safe.findings == bold.findings == ()


def test_at_a_threshold_of_one_sampling_takes_the_likeliest_whatever_the_seed(bach, tunes):
    thresholds = (("Duration", 1), ("Cont", 1), ("Pitch", 1))
    one, two = (
        harmonise(tunes["Dundee"], V3, bach, Settings("sample", seed, thresholds=thresholds)) for seed in (1, 2)
    )
    assert one.score == two.score


@pytest.mark.parametrize("seed", range(14))
def test_locked_notes_never_change_however_odd(bach, seed):
    chance, tune = random.Random(seed), random_tune(seed, bars=3)
    source = harmonise(tune, V2, bach, Settings("sample", seed, adventure=1)).score
    locked = [tuple(note for note in voice if chance.random() < (0.2, 0.5, 0.9)[seed % 3]) for voice in source.voices]
    locked = [tuple(n._replace(pitch=n.pitch.moved(1, 7)) if chance.random() < 0.15 else n for n in v) for v in locked]
    result = harmonise(tune, VERSIONS[seed % 3], bach, Settings(("search", "sample")[seed % 2], seed), locked)
    assert_complete(result, tune)
    assert all(set(locks) <= set(voice) for locks, voice in zip(locked[1:], result.score.voices[1:], strict=True))


@pytest.mark.parametrize("model", VERSIONS, ids=lambda model: model.name)
def test_a_given_bass_and_a_gap_are_filled_cleanly(bach, tunes, model):
    tune = tunes["Winchester Old"]
    source = harmonise(tune, V3, bach, Settings(seed=5, texture="plain")).score
    on_bass = harmonise(tune, model, bach, locked=((), (), (), source.voices[3]))
    assert (on_bass.score.voices[3], on_bass.findings) == (source.voices[3], ())
    around = [
        tuple(note for note in voice if not 12 * CROTCHET <= note.onset < 16 * CROTCHET) for voice in source.voices
    ]
    assert harmonise(tune, model, bach, Settings(seed=9), around).findings == ()


@pytest.mark.parametrize("method", ["search", "sample"])
@pytest.mark.parametrize("model", [*VERSIONS, load_model("cadence-first")], ids=lambda model: model.name)
def test_passing_over_settled_phrases_leaves_the_model_knowing_them(bach, model, method):
    tune, settings = random_tune(5, "4/4", bars=24), Settings(method)
    whole = harmonise(tune, model, bach, settings).score
    start, end = phrase_at(whole, whole.melody[whole.phrase_ends[1]].onset)
    locked = [cleared(voice, start, end) for voice in whole.voices]
    passages = Frame(replace(whole, voices=(whole.melody, *locked[1:])), settings).passages()
    assert [settled for settled, _ in groupby(passage[2] for passage in passages)] == [True, False, True]
    assert_complete(result := harmonise(tune, model, bach, settings, locked), tune)
    assert all(set(kept) <= set(voice) for kept, voice in zip(locked, result.score.voices, strict=True))

    frame = Frame(whole, settings)
    walk = Walk(frame, start_runs(model, bach, (int(tune.key.minor),), ()), {})
    walk.follow(line := walk.first_line(), 0, opening := int(frame.places["opens"].nonzero()[0][2]))
    walk.follow(line, opening, len(frame.onsets))
    for run, read, row in zip(walk.runs, Reading(whole, model, bach).runs, line["row"][0], strict=False):
        assert (run.path(row) == read.rows[: read.used]).all()


def test_a_lock_that_forces_a_fault_is_named(bach):
    exercise = typed_score("E5 C5 D5 B4 | C5:4", "", "", "r C3 D3")
    result = harmonise(exercise, V3, bach, locked=exercise.voices)
    assert [finding.rule.name for finding in result.findings] == ["consecutive-octaves"]
    assert result.notices == (
        "The locked D3 in the bass at bar 1, beat 3 left no clean solution (consecutive octaves).",
    )


def test_the_search_keeps_the_strict_rules_when_asked(bach, tunes):
    assert harmonise(tunes["St Anne"], V3, bach, Settings(book=RuleBook("strict"))).findings == ()


@pytest.mark.parametrize("fifths", [-6, -3, 2, 6])
def test_notes_are_spelled_in_the_key(bach, tunes, fifths):
    tune = transposed(tunes["Windsor"], fifths + 2)
    score = harmonise(tune, V3, bach).score
    spellings = {note.pitch.fifths - tune.key.tonic for voice in score.voices for note in voice}
    assert 5 in spellings
    assert spellings <= set(range(-5, 7))


def test_a_tune_in_minims_is_harmonised_as_in_crotchets(bach, tunes):
    tune = tunes["Dundee"]
    melody = tuple(note._replace(onset=2 * note.onset, duration=2 * note.duration) for note in tune.melody)
    slow = rebarred(replace(tune, voices=(melody, (), (), ())), Metre(4, 2), 2 * CROTCHET)
    doubled = [[(2 * a, 2 * b, pitch) for a, b, pitch in voice] for voice in notes_of(harmonise(tune, V2, bach).score)]
    assert notes_of(harmonise(slow, V2, bach).score) == doubled


def test_a_change_of_key_and_metre_is_followed(bach):
    tune = typed_score("E5 D5 C5 B4 | C5:4^ | C5 Bb4 Ab4 | G4:2 G4 | F4:3")
    bars = [
        *tune.bars[:2],
        *(
            replace(tune.bars[2], start=s * CROTCHET, end=(s + 3) * CROTCHET, metre=Metre(3, 4), signature=-4)
            for s in (8, 11, 14)
        ),
    ]
    result = harmonise(replace(tune, bars=tuple(bars), keys=(*tune.keys, (8 * CROTCHET, Key(-1, "minor")))), V3, bach)
    assert (result.findings, analyse(result.score)[-1].key) == ((), Key(-1, "minor"))


def test_a_melody_in_the_bass_clef_is_moved_up_and_one_too_wide_is_refused(bach, tunes):
    tune = tunes["Old Hundredth"]
    result = harmonise(replace(tune, voices=moved_voices(tune.voices, semitones=-12)), V3, bach)
    assert (result.score.melody, "up an octave" in result.notices[0]) == (tune.melody, True)
    with pytest.raises(InputError, match=r"C7 at bar 1, beat 4"):
        harmonise(typed_score("C4 D4 E4 C7"), V3, bach)


def test_a_chorale_is_harmonised_without_its_own_settings(bach):
    result = harmonise(bach.pieces[7].read(), V2, bach, Settings("sample"))
    assert 7 in result.left_out


def test_cutting_back_the_tree_of_a_long_search_keeps_it_whole(bach, tunes, monkeypatch):
    monkeypatch.setattr(search, "MOST_CHORDS", 50)
    result = harmonise(tunes["Aurelia"], V3, bach)
    assert_complete(result, tunes["Aurelia"])
    assert result.findings == ()
