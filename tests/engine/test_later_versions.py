from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from making import chords, first_pieces, pitch_corpus, spans
from mvs_engine.api import Explainer, InputError, Plan, Settings, evaluate, harmonise, load_model, select, typed_score
from mvs_engine.explanation.decisions import LEARNT
from mvs_engine.explanation.passages import notes_seen, precedents
from mvs_engine.explanation.values import values_of
from mvs_engine.generation.frame import Frame
from mvs_engine.generation.walk import Walk
from mvs_engine.models.domains import stage_domain
from mvs_engine.models.files import checked, parse_model
from mvs_engine.models.run import start_runs
from mvs_engine.models.scoring import Reading
from mvs_engine.models.spec import Task
from mvs_engine.music import Note
from mvs_engine.music.editing import overwritten
from mvs_engine.music.slices import pack
from mvs_engine.viewpoints.chords import CADENCE
from mvs_engine.viewpoints.notation import Viewpoint

NAMES = ["v1", "v2", "v3", "v3.1", "v4", "v5a", "v5b", "v5c", "v6", "v7", "v8", "v9"]
NAMES += ["cadence-first", "harmony-first", "blend", "neural"]


@pytest.fixture(scope="module")
def corpus_for(bach):
    few = first_pieces(bach, 25)
    return lambda name: bach if name == "neural" else few


def bass_model(*viewpoints, **system):
    return parse_model(
        {"stages": [{"given": "S", "predicted": "B", "Pitch": {"viewpoints": list(viewpoints)} | system}]}, ""
    )


@pytest.mark.parametrize("name", NAMES)
def test_every_harmonisation_of_a_short_tune_sums_to_one(corpus_for, name):
    """They are listed by the walk that generates, and some are scored again by the reading that evaluates."""
    model, corpus, tune = load_model(name), corpus_for(name), typed_score("D5 C5:0.5", key="C major")
    voicings = np.array([(s, a, t, b) for s in (74, 72) for a, t, b in [(67, 59, 55), (64, 59, 55), (67, 55, 48)]])

    def fixed(run):
        run.domain = stage_domain(run.stage, pack(voicings), [12, 24], bool(run.domain.carried))
        run.domain = run.domain._replace(durations=np.array([12, 24]))
        return run

    frame, runs = Frame(tune, Settings("sample")), list(map(fixed, start_runs(model, corpus, (0,), ())))
    for run in runs:
        run.restart()

    def take_all(offer):
        lines = offer.lines[offer.owners]
        lines["log"] += offer.logs
        return np.arange(len(lines)), lines

    walk = Walk(frame, runs, {})
    lines = walk.first_line([("log", float)])
    for moment in range(len(frame.onsets)):
        due = walk.next_moments(lines) == moment
        lines = np.concatenate([lines[~due], walk.extend(lines[due], moment, take_all)]) if due.any() else lines
    scores = [frame.filled(walk.chords(line)) for line in lines]
    assert len({score.voices for score in scores}) == len(lines) > 20
    assert np.exp(lines["log"]).sum() == pytest.approx(1, abs=1e-9)
    for place in np.random.default_rng(0).choice(len(lines), 3):
        reading = Reading(scores[place], model, corpus)
        for run in map(fixed, reading.runs):
            for predictor in run.predictors.values():
                predictor.choose_from(run.domain)
        assert reading.profile().surprise.sum() == pytest.approx(-lines["log"][place] / np.log(2), abs=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_a_later_chord_changes_no_earlier_prediction(bach, corpus_for, name):
    model, corpus, score = load_model(name), corpus_for(name), bach.pieces[120].read()
    # The chord before the second cadence: a cadence-first stage has, by design, chosen the cadence itself already.
    time = score.melody[score.phrase_ends[1] - 1].onset
    for stage in model.stages:
        voices = list(score.voices)
        for voice in map("SATB".index, stage.predicted):
            old = next(note for note in voices[voice] if note.onset >= time)
            halves = [
                Note(old.onset + start, old.duration // 2, old.pitch.moved(1, 7)) for start in (0, old.duration // 2)
            ]
            voices[voice] = overwritten(voices[voice], halves)
        readings = [Reading(own, model, corpus) for own in (score, replace(score, voices=tuple(voices)))]
        for one, other in zip(*(reading.runs for reading in readings), strict=True):
            one.admit(other.domain.chords, other.domain.durations)
            other.admit(one.domain.chords, one.domain.durations)
        own = [place for place, task in enumerate(model.tasks) if task.predicted == stage.predicted]
        before, after = ((p.surprise[own], p.ticks < time) for p in (reading.profile() for reading in readings))
        np.testing.assert_allclose(before[0][:, before[1]], after[0][:, after[1]], atol=1e-5)
        assert before[0].sum() != pytest.approx(after[0].sum())


@pytest.mark.parametrize("name", NAMES[4:])
def test_each_is_searched_around_locks_and_explained(corpus_for, tunes, name):
    model, corpus, tune = load_model(name), corpus_for(name), tunes["Southwell"]
    cadence, third = tune.melody[tune.phrase_ends[0]], tune.melody[2]
    locks = (
        (),
        (),
        (Note(third.onset, third.duration, third.pitch.moved(-12, 0)),),
        (Note(cadence.onset, cadence.duration, cadence.pitch.moved(-19, -1)),),
    )
    score = harmonise(tune, model, corpus, locked=locks).score
    assert [spans(voice) for voice in score.voices] == [spans(tune.melody)] * 4
    assert all(set(locked) <= set(voice) for locked, voice in zip(locks, score.voices, strict=True))
    explainer = Explainer(score, model, corpus)
    for chord in (0, 9):
        explanation, bits = explainer.explain(chord), explainer.profile.surprise[:, chord].sum()
        assert -np.log2(explanation.chosen.probability) == pytest.approx(bits, abs=1e-4)
        assert -sum(sum(d.evidence().values()) for d in explanation.decisions) == pytest.approx(bits, abs=1e-4)
    other = next(other for other in explanation.alternatives if not other.chosen)
    comparison = explainer.why_not(9, [pitch.midi for pitch in other.pitches])
    odds = np.log2(explanation.chosen.probability / comparison.other.probability)
    assert sum(comparison.contributions.values()) == pytest.approx(odds, abs=1e-4)
    for decision in explanation.decisions:
        for opinion in decision.opinions[::7]:
            assert notes_seen(explainer.reading, decision, opinion.viewpoint, opinion.order)
            assert precedents(explainer.reading, decision, opinion.viewpoint).count >= 0


@pytest.mark.parametrize("ordering", ["static", "dynamic", "set"])
def test_a_viewpoints_own_past_is_one_back_off_sequence(corpus_for, ordering):
    written = "(ScaleDegree)SB | (ScaleDegree-2*ScaleDegree-1)SB > (ScaleDegree-1)SB"
    implied, explicit = (
        evaluate(bass_model(v, order=2, ordering=ordering), corpus_for(""), 5) for v in ("(ScaleDegree)SB", written)
    )
    assert str(Viewpoint.parse(written)) == written
    np.testing.assert_allclose(*(np.concatenate(result.surprise[Task("B", "Pitch")]) for result in (implied, explicit)))


def test_each_ordering_is_as_worked_by_hand():
    """C, D, E and F were heard 4, 2, 1 and 1 times. After C came D twice and E once, and after D C came E."""
    corpus = pitch_corpus([[60, 62, 65, 60, 62, 60, 64], [60]])
    order_0, after_c, d_then_c = np.array([4, 2, 1, 1]) / 8, np.array([1, 2, 1, 1]) / 5, np.array([1, 1, 3, 1]) / 6
    alone = np.array([order_0, after_c, d_then_c])
    weights = (-alone * np.log(alone)).sum(axis=1) ** -2.0
    mean = np.exp(weights @ np.log(alone) / weights.sum())
    # Surest first, that is order 0, which leaves nothing for the others.
    wanted = {"static": np.array([4 / 36, 1 / 4, 1 / 2, 1 / 36]), "dynamic": order_0, "set": mean}
    for ordering, shares in wanted.items():
        system = {"viewpoints": ["(Pitch)S"], "memory": "LTM", "ordering": ordering}
        model = parse_model({"domain": "seen", "stages": [{"predicted": "S", "Pitch": system}]}, "")
        (decision,) = Explainer(typed_score("F4 E4 F4 E4 D4 C4 E4"), model, corpus).explain(6).decisions
        np.testing.assert_allclose(decision.probabilities, shares / shares.sum())


def test_looking_ahead_reads_the_melodys_own_notes(corpus_for):
    score = chords("C3 G3 E4 C5 :0.5 / D3 - - - :0.5 / G2 G3 D4 B4 / C3 G3 E4 C5", key="C major")
    lines = {name: values_of(name, score).lines["S"] for name in ("ScaleDegree+1", "Interval+2")}
    assert lines == {"ScaleDegree+1": ["11", "11", "0", "any"], "Interval+2": ["+1", "+1", "any", "any"]}
    explainer = Explainer(score, bass_model("(Interval)B | (ScaleDegree+2)S > (ScaleDegree+1)S"), corpus_for(""))
    (decision,), times = explainer.explain(1).decisions, [note.onset for note in score.voices[3]]
    seen = notes_seen(explainer.reading, decision, decision.opinions[0].viewpoint, 2)
    assert seen == {(3, times[0]), (3, times[1]), (0, times[3])}


@pytest.mark.parametrize(
    ("primitive", "expected"),
    [
        ("LocalKey", "none none none F♯ F♯ none none none none F♯ F♯ none"),
        ("ComingKey", "F♯ F♯ F♯ none none none F♯ F♯ F♯ none none none"),
        ("ToCadence", "5 4 3 2 1 0 5 4 3 2 1 0"),
        ("CadenceDegree", "4 4 4 4 4 4 0 0 0 0 0 0"),
        ("EchoLength", "0 0 0 0 0 0 1 1 1 1 1 0"),
        ("Echo", "– – – – – – 0 0 0 0 0 –"),
        ("LastStep", "0 0 4 2 1 -2 -1 -4 4 2 1 -2"),
    ],
)
def test_what_the_thesis_cannot_see(primitive, expected):
    tune = typed_score("C5 E5 F#5 G5 F5 E5:3^ C5 E5 F#5 G5 F5 C5:3^", key="C major")
    assert " ".join(values_of(primitive, tune).lines["S"]) == expected


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        ({"viewpoints": ["(Pitch*Pitch+1)B"]}, "only the soprano"),
        ({"viewpoints": ["(Pitch)B | (Interval)B"]}, "not yet known"),
        ({"viewpoints": ["(Pitch*Goal)B"]}, "does not choose first"),
        ({"viewpoints": ["(FromBass)B"]}, "measured from the bass"),
        ({"viewpoints": ["(Pitch)B | (Pitch-1)B"], "order": "unbounded"}, "bounded order"),
        ({"viewpoints": ["(Pitch)B"], "features": ["(Metre)S"]}, "must read Pitch"),
    ],
)
def test_dishonest_models_are_refused(system, cause):
    with pytest.raises(InputError, match=cause):
        bass_model(*system.pop("viewpoints"), **system)


def test_a_cadence_is_chosen_first_and_kept_to(corpus_for, tunes):
    model, corpus = load_model("cadence-first"), corpus_for("")
    score = harmonise(tunes["St Anne"], model, corpus, Settings("sample")).score
    reading = Reading(score, model, corpus)
    profile = reading.profile()
    opening, ending = (
        np.isin(profile.ticks, [score.melody[place].onset for place in places])
        for places in ([0, *(end + 1 for end in score.phrase_ends[:-1])], score.phrase_ends)
    )
    cadence, pitch = (profile.surprise[model.tasks.index(Task("B", name))] for name in ("Cadence", "Pitch"))
    assert (cadence[opening] > 0).all() and not cadence[~opening].any() and not pitch[ending].any()
    assert next(iter(reading.runs[0].predictors)) == CADENCE


def test_blend_learns_without_the_tune_and_beats_counting(corpus_for, monkeypatch):
    monkeypatch.setattr("mvs_engine.models.learning.can_train", lambda: False)
    corpus, model = corpus_for(""), load_model("blend")
    assert evaluate(model, corpus, 3).bits_per_chord < 0.9 * evaluate(load_model("v3"), corpus, 3).bits_per_chord
    score, fold = corpus.pieces[4].read(), next(fold for fold in corpus.usual_folds if 4 in fold)
    kept = [place for place in range(25) if place not in fold]
    without = replace(
        corpus, pieces=tuple(corpus.pieces[p] for p in kept), slices=corpus.slices[np.isin(corpus.owners, kept)]
    )
    np.testing.assert_allclose(*(Reading(score, model, own).profile().surprise for own in (corpus, without)))


def test_a_blend_is_the_product_of_its_features_and_its_advice(corpus_for, bach):
    model = bass_model("(Interval)B", features=["(Pitch)B", "(ScaleDegree)SB"], memory="BOTH")
    (decision,) = Explainer(bach.pieces[120].read(), model, corpus_for("")).explain(20).decisions
    assert [opinion.memory for opinion in decision.opinions] == ["long-term", "short-term", LEARNT, LEARNT]
    product = np.prod([opinion.probabilities**opinion.weight for opinion in decision.opinions], axis=0)
    np.testing.assert_allclose(product / product.sum(), decision.probabilities, rtol=1e-5)
    assert decision.opinions[0].weight > 0.1


def shapes(model):
    """For each viewpoint, the terms that each context adds to the shorter ones."""
    for viewpoint in model.viewpoints:
        sets = [set(), *(set(context.terms) for context in viewpoint.contexts)]
        yield viewpoint, [longer - shorter for shorter, longer in pairwise(sets)]


@pytest.mark.parametrize("version", ["4", "5a", "5b", "5c", "6", "7", "8", "9"])
def test_selection_keeps_to_each_version(corpus_for, version):
    start, corpus = bass_model("(ScaleDegree)SB", "(Interval)B"), corpus_for("")
    plan = Plan(version=version, folds=3, halt=0.2, tuning="never", primitives=("ScaleDegree", "Interval", "Metre"))
    result = select(start, corpus, plan)
    assert (checked(result.model), result.model.version) == (result.model, version)
    assert (
        result.bits_per_chord == pytest.approx(result.rounds[-1].bits) and result.bits_per_chord < result.rounds[0].bits
    )
    for viewpoint, added in shapes(result.model):
        melody = {term.offset for term in viewpoint.terms if not term.voice and term.name == "ScaleDegree"}
        assert melody <= {"4": {1}, "5b": {1}, "5c": {-1, 1}}.get(version, {0, 1, -1} if version == "9" else {0, 1})
        if version == "4":
            assert not added
        elif version[0] == "5":
            assert all(any(term.voice for term in terms) == (order % 2 == 0) for order, terms in enumerate(added))


def test_selection_adds_the_features_that_a_blend_lacks(corpus_for):
    start = bass_model(features=["(Pitch)B"])
    result = select(start, corpus_for(""), Plan(folds=3, halt=0.5))
    assert len(result.model.viewpoints) > 1
    assert result.bits_per_chord < evaluate(start, corpus_for(""), 3).bits_per_chord - 0.5
