import json
from dataclasses import replace

import numpy as np
import pytest

from mvs_engine.api import Explainer, InputError, Settings, calibrate, evaluate, harmonise, load_model
from mvs_engine.evaluation.calibration import forbidden_shares, sampled_bits
from mvs_engine.explanation.passages import notes_seen, precedents
from mvs_engine.explanation.sentences import strongest
from mvs_engine.models.files import BUILT_IN, parse_model
from mvs_engine.music.score import sounding
from mvs_engine.music.slices import unpack
from mvs_engine.viewpoints.notation import Viewpoint


def varied(name, **changes):
    data = json.loads((BUILT_IN / f"{name}.json").read_text())
    for stage in data["stages"]:
        for attribute in ("Duration", "Cont", "Pitch"):
            stage[attribute] |= changes
    return parse_model(data, name)


MODELS = {
    "v1": load_model("v1"),
    "v3": load_model("v3"),
    "arithmetic LS2": varied("v2", combine="arithmetic", ls="LS2", ls_bias=2),
    "geometric LS3": varied("v2", ls="LS3", memory="BOTH"),
}


@pytest.fixture(scope="module", params=list(MODELS))
def explainer(request, bach, tunes):
    model = MODELS[request.param]
    return Explainer(harmonise(tunes["Windsor"], model, bach).score, model, bach, Settings())


def test_each_probability_can_be_recomputed_from_its_parts(explainer):
    for chord, bits in enumerate(explainer.profile.surprise.sum(axis=0)):
        explanation, product = explainer.explain(chord), 1
        for decision in explanation.decisions:
            said = np.array([opinion.probabilities for opinion in decision.opinions] or [np.ones(len(decision.values))])
            weights = np.array([opinion.weight for opinion in decision.opinions] or [1])
            mean = np.exp(weights @ np.log(said)) if decision.geometric else weights @ said
            np.testing.assert_allclose(mean / mean.sum(), decision.probabilities, rtol=1e-6)
            assert sum(decision.evidence().values()) == pytest.approx(np.log2(decision.probability), abs=1e-6)
            product *= decision.probability
        assert (explanation.chosen.probability, product) == pytest.approx((2**-bits, 2**-bits), rel=1e-6)
        probabilities = [alternative.probability for alternative in explanation.alternatives]
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) <= 1 + 1e-9


def test_why_not_adds_up_to_the_true_difference(explainer):
    compared = 0
    for chord in range(0, len(explainer.profile.ticks), 3):
        explanation = explainer.explain(chord)
        for other in [other for other in explanation.alternatives if not other.chosen][:3]:
            comparison = explainer.why_not(chord, [pitch.midi for pitch in other.pitches])
            assert comparison.other.probability == pytest.approx(other.probability)
            bits = np.log2(explanation.chosen.probability / other.probability)
            assert sum(comparison.contributions.values()) == pytest.approx(bits, abs=1e-6)
            assert other.verdict.startswith(("cut by the threshold", "set aside"))
            compared += 1
    assert compared > 20


def test_an_alternative_has_the_probability_that_it_would_have_in_the_piece(bach, tunes):
    model = load_model("v3")
    explainer = Explainer(harmonise(tunes["St Anne"], model, bach, Settings(texture="plain")).score, model, bach)
    for chord in (0, 5, 11):
        other = next(a for a in explainer.alternatives(chord) if not a.chosen and not a.holds)
        changed = Explainer(explainer.with_chord(chord, other.pitches), model, bach)
        assert changed.explain(changed.chord_at(explainer.span(chord)[0])).chosen.probability == pytest.approx(
            other.probability
        )


@pytest.mark.parametrize("text", ["(ScaleDegree)SATB", "(Interval)SATB", "(ScaleDegree@Tactus)SATB"])
def test_cited_passages_have_the_context_claimed_and_the_count_shown(bach, text):
    """Checked against the corpus's own notes, without the engine's symbols."""
    system = {"viewpoints": [text], "order": 2, "memory": "LTM"}
    model = parse_model({"stages": [{"given": "S", "predicted": "ATB", "Pitch": system}]}, "one")
    explainer, cited = Explainer(bach.pieces[3].read(), model, bach), 0

    def seen(slices, origin, order):
        places = [
            at
            for at in range(max(origin - 40, 1), origin + 1)
            if "Tactus" not in text or slices["position"][at] % 24 == 0
        ]
        chosen = np.array(places[-order - 1 :])
        pitches = unpack(slices["pitch"])
        if "Interval" in text:
            return (pitches[chosen] - pitches[chosen - 1]).tolist()
        return ((pitches[chosen] - 7 * slices["tonic"][chosen, None].astype(int)) % 12).tolist()

    for chord in range(6, 40):
        (decision,) = explainer.explain(chord).decisions
        for opinion in decision.opinions:
            found = precedents(explainer.reading, decision, opinion.viewpoint)
            assert found.count == opinion.counts[found.order, decision.chosen]
            for passage in found.passages:
                assert passage.piece not in explainer.reading.left_out
                assert seen(bach.slices, passage.origin, found.order) == seen(
                    explainer.reading.slices, chord, found.order
                )
                source, tick = bach.pieces[passage.piece].read(), bach.slices["tick"][passage.origin]
                assert source.place(tick)[0] == passage.bar
                assert passage.score.key.tonic == explainer.score.key.tonic
                for ours, theirs in zip(passage.score.voices, source.voices, strict=True):
                    shift = explainer.score.key.tonic - source.key_at(tick).tonal.tonic
                    assert sounding(ours, passage.time).pitch.fifths == sounding(theirs, tick).pitch.fifths + shift
                cited += 1
    assert cited > 20


def test_the_opening_sentence_counts_what_it_says(bach, tunes):
    explainer = Explainer(harmonise(tunes["St Anne"], MODELS["v3"], bach).score, MODELS["v3"], bach)
    chords = bach.slices[(bach.slices["phrase"] == -1) & (bach.slices["minor"] == 0) & (bach.slices["accent"] > 0)]
    sung = [[(p - 7 * int(c["tonic"])) % 12 for p in unpack(c["pitch"])] for c in chords if unpack(c["pitch"]).all()]
    on_tonic = [degrees for degrees in sung if degrees[0] == 0]
    last = explainer.explain(len(explainer.profile.ticks) - 1)
    alike = sum(degrees[3] == 0 and set(degrees) == {p.midi % 12 for p in last.chosen.pitches} for degrees in on_tonic)
    assert last.sentences[0].endswith(
        f"with the tonic in the tune, the corpus has this chord {alike} times in {len(on_tonic)}."
    )


def test_a_viewpoint_sees_its_own_voices_as_far_back_as_its_context(explainer):
    decision, viewpoint, _ = strongest(explainer.explain(explainer.chord_at(explainer.score.melody[5].onset)).decisions)
    near, far = (notes_seen(explainer.reading, decision, viewpoint, order) for order in (0, 1))
    assert {voice for voice, _ in far} == {term.voice for term in viewpoint.terms}
    assert max(time for _, time in far) == explainer.score.melody[5].onset
    assert near <= far
    assert isinstance(viewpoint, Viewpoint)


def test_a_chorale_is_explained_as_if_its_tune_were_not_in_the_corpus(bach):
    system = {"viewpoints": ["(Cont*ScaleDegree)SATB", "(Cont*Interval)SATB"], "order": 3}
    model = parse_model({"stages": [{"given": "S", "predicted": "ATB", "Pitch": system}]}, "two")
    score = next(piece for piece in bach.pieces if piece.name == "bwv244.54").read()
    explainer = Explainer(score, model, bach)
    others = [index for index in range(len(bach.pieces)) if index not in explainer.reading.left_out]
    without = replace(
        bach, pieces=tuple(bach.pieces[i] for i in others), slices=bach.slices[np.isin(bach.owners, others)]
    )
    np.testing.assert_allclose(explainer.profile.surprise, Explainer(score, model, without).profile.surprise)
    assert f"{len(bach.pieces) - len(others)} settings of this tune were left out" in explainer.note_on_corpus


def test_where_a_threshold_leaves_no_clean_chord_the_rules_win_and_it_says_so(bach, tunes):
    settings, model = Settings(texture="plain", thresholds=(("Pitch", 1),)), MODELS["v3"]
    result = harmonise(tunes["Aurelia"], model, bach, settings)
    explainer = Explainer(result.score, model, bach, settings)
    assert result.findings == ()
    assert any(
        "the rules won" in explainer.explain(chord).sentences[2] for chord in range(len(explainer.profile.ticks))
    )


def test_locks_and_impossible_chords_are_given_as_reasons(bach, tunes):
    model = MODELS["v1"]
    score = harmonise(tunes["Dundee"], model, bach).score
    explainer = Explainer(score, model, bach, Settings(), ((), (), (), score.voices[3]))
    assert "set aside by the lock on the bass" in {other.verdict for other in explainer.alternatives(0)}
    with pytest.raises(InputError, match="rules this chord out"):
        explainer.why_not(0, [63, 62, 61, 60])


def test_calibration_brings_sampled_surprise_to_that_of_the_corpus(bach):
    corpus = replace(bach, pieces=bach.pieces[:60], slices=bach.slices[bach.owners < 60])
    model = load_model("v2")
    evaluation = evaluate(model, corpus)
    wanted = sum(np.concatenate(bits).mean() for bits in evaluation.surprise.values())
    assert sampled_bits(model, corpus, calibrate(model, corpus, evaluation), seed=2).sum() == pytest.approx(
        wanted, rel=0.12
    )
    assert sampled_bits(model, corpus, dict.fromkeys(model.tasks, 0)).sum() > 1.2 * wanted
    curve = forbidden_shares(evaluation, model.tasks[2], np.array([0, 0.01, 0.1, 1]))
    assert 0 == curve[0] < curve[1] < curve[2] < curve[3] < 1
