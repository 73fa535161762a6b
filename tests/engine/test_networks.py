import itertools
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from making import first_pieces, pitch_corpus
from mvs_engine.api import (
    Classifier,
    Explainer,
    Form,
    InputError,
    Labeller,
    compose,
    ensemble,
    evaluate,
    harmonise,
    load_model,
    redesigned,
    save_model,
    train,
    typed_score,
)
from mvs_engine.errors import Cancelled
from mvs_engine.models import weight_sets
from mvs_engine.models.files import model_data, parse_model
from mvs_engine.models.scoring import Reading
from mvs_engine.music import Key
from mvs_engine.networks.design import KINDS
from mvs_engine.networks.events import Question, Shape
from mvs_engine.networks.mathematics import COPIES, Equations, below_zero, log_softmax, sizes
from mvs_engine.viewpoints.chords import PITCH

SAVED = Path(__file__).parents[1] / "projects" / "network.npz"
PPM = {"viewpoints": ["(Pitch)S", "(Interval)S"], "order": 3}


def tiny(kind, system=None, **settings):
    network = {"kind": kind, "inputs": ["(Pitch)S"], "outputs": ["(Pitch)S"], "hidden": 16, "epochs": 2} | settings
    stage = {"predicted": "S", "networks": [network]} | ({"Pitch": system} if system else {})
    return parse_model({"domain": "seen", "stages": [stage]}, kind)


def melody(pitches):
    return typed_score(" ".join(str(Key(0, "major").pitch(int(pitch))) for pitch in pitches))


def riddles(seed, count=40, step=1):
    """Each note is either the next of five after the one two before, or the same as it: one bit, if you remember."""
    chance, lines = np.random.default_rng(seed), []
    for _ in range(count):
        line = list(chance.integers(5, size=2))
        for _ in range(40):
            line.append((line[-2] + step * chance.integers(2)) % 5)
        lines.append(60 + 3 * np.array(line))
    return lines


@pytest.fixture(scope="module")
def corpus():
    return pitch_corpus(riddles(0))


@pytest.fixture(scope="module")
def trained(corpus):
    return train(tiny("rtdrbm", rate=0.03, epochs=40, dropout=0), corpus).model


STATES = {"logistic": (0, 1), "tanh": (-1, 1), "binomial": range(COPIES + 1), "rectified": range(400)}


@pytest.mark.parametrize("units", KINDS["drbm"].units)
@pytest.mark.parametrize("seed", range(3))
def test_a_drbm_equals_the_sum_over_its_hidden_states(units, seed):
    (network,), chance = tiny("drbm", units=units, hidden=2, context=1).networks, np.random.default_rng(seed)
    arrays = {name: chance.normal(0, 0.4, size) for name, size in sizes(network, Shape(3, (3,), (0,))).items()}
    arrays["bias"] -= 0.8
    net, nothing = Equations(np, network, arrays, np.full((1, 3), 1 / 3)), np.zeros(0)
    question = Question(np.array([0]), np.arange(3)[:, None], np.ones(3, bool), nothing, nothing, 0)
    logs = log_softmax(np, net.scores(0, net.past(np.array([[2]])), net.start, question), question.open)

    visible = np.array([[1 / 3] * 3, [0, 1, 0]])
    inputs = np.einsum("lv,lvh->h", visible, arrays["heard"]) + arrays["bias"] + arrays["0 out"]
    states = np.array(list(itertools.product(STATES[units], repeat=2)))
    sums = np.exp(states @ (below_zero(np, inputs) if units == "rectified" else inputs).T + arrays["0 bias"]).sum(
        axis=0
    )
    np.testing.assert_allclose(np.exp(logs), sums / sums.sum(), rtol=1e-9)


@pytest.mark.parametrize("units", KINDS["drbm"].units)
def test_no_input_overflows_a_drbm_or_its_gradient(units):
    import jax

    from mvs_engine.networks.mathematics import log_sum_over_states

    inputs = np.array([-1e4, -90, -1, 0, 1e-6, 5, 29.9, 30.1, 90, 1e4], np.float32)
    sums = log_sum_over_states(np, units, inputs)
    slopes = jax.grad(lambda x: log_sum_over_states(jax.numpy, units, x).sum())(inputs)
    assert np.isfinite([sums, slopes]).all()
    assert (np.diff(sums[3:]) >= 0).all()
    assert below_zero(np, inputs)[:3].tolist() == inputs[:3].tolist()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(kind, {}) for kind in KINDS if kind != "rtdrbm"] + [("fnn", {"embedding": 4, "units": "tanh"})],
)
def test_each_kind_learns_what_came_two_notes_before(corpus, kind, settings):
    context = 1 if KINDS[kind].recurrent else 2
    design = tiny(kind, context=context, rate=0.03, decay=0.01, dropout=0, epochs=40, hidden=32, **settings)
    result, new = train(design, corpus), melody(riddles(1)[0])
    reading = Reading(new, result.model, corpus)
    assert reading.profile().bits < 1.45, "chance is 2.32, and the best possible 1.06"
    assert result.trials[0].best.held_back < 1.45
    choices = reading.runs[0].predict(PITCH, reading.runs[0].rows[:42])
    np.testing.assert_allclose(np.add.reduceat(np.exp(choices.logs), choices.cuts[:-1]), 1)


def test_the_note_that_mattered_is_found(trained, corpus):
    explainer = Explainer(score := melody(riddles(1)[0]), trained, corpus)
    assert explainer.profile.bits < 1.45
    distances = []
    for chord in range(4, 40):
        bits = explainer.influences(chord)
        distances.append(chord - [note.onset for note in score.melody].index(max(bits, key=bits.get)))
    assert distances.count(2) > 28
    assert "spoke most" in explainer.explain(20).sentences[1]


def test_predicting_in_numpy_agrees_with_what_jax_measured(corpus):
    result = train(tiny("rtdrbm", rate=0.03, epochs=40, dropout=0), corpus)
    (weights,), held = result.model.networks[0].weights, np.random.default_rng(1).permutation(40)[:4]
    forgetful = result.model.with_networks(lambda _, n: replace(n, weights=(replace(weights, tunes=("",)),)))
    bits = [Reading(melody(riddles(0)[piece]), forgetful, corpus).profile().bits for piece in held]
    assert np.mean(bits) == pytest.approx(result.trials[0].best.held_back, abs=0.003)


def test_a_later_note_changes_no_earlier_prediction(corpus):
    line = riddles(1)[0]
    changed = np.r_[line[:30], line[30:][::-1]]
    for model in (tiny("gru", PPM, advised=True), tiny("rtdrbm", memory="LTM+"), tiny("rnn", memory="STM")):
        one, other = (Reading(melody(pitches), model, corpus).profile().surprise[0] for pitches in (line, changed))
        np.testing.assert_allclose(one[:30], other[:30], atol=1e-5)
        assert not np.allclose(one[30:], other[30:])


def test_online_networks_learn_a_repeated_figure(corpus):
    figure, bits = melody([60, 69, 63, 72, 66] * 8), {}
    for memory in ("LTM", "LTM+", "STM"):
        bits[memory] = Reading(figure, tiny("rtdrbm", memory=memory), corpus).profile().surprise[0]
    assert bits["LTM+"][0] == pytest.approx(bits["LTM"][0])
    assert bits["STM"][0] == pytest.approx(np.log2(5))
    assert bits["STM"][-10:].mean() < 1
    assert bits["LTM+"][-10:].mean() < bits["LTM"][-10:].mean() - 0.2


@pytest.mark.parametrize("rule", ["product", "mean"])
def test_an_ensemble_is_the_weighted_mean_of_its_members(trained, corpus, rule):
    system = PPM | {"combine": "geometric" if rule == "product" else "arithmetic"}
    counts = parse_model({"domain": "seen", "stages": [{"predicted": "S", "Pitch": system}]}, "counts")
    members, score = [trained, tiny("rnn", memory="STM"), counts], melody(riddles(1)[0])
    own = np.array([Explainer(score, model, corpus).explain(9).decisions[0].probabilities for model in members])
    weights = (-own * np.log(own)).sum(axis=1) ** -2.0
    weights /= weights.sum()
    wanted = np.exp(weights @ np.log(own)) if rule == "product" else weights @ own
    (decision,) = Explainer(score, ensemble(members, rule, 2), corpus).explain(9).decisions
    np.testing.assert_allclose(decision.probabilities, wanted / wanted.sum(), rtol=1e-6)
    assert sum(decision.evidence().values()) == pytest.approx(np.log2(decision.probability))


def test_an_advised_prediction_is_the_product_that_its_explanation_shows(corpus):
    (decision,) = Explainer(melody(riddles(1)[0]), tiny("gru", PPM, advised=True), corpus).explain(9).decisions
    product = np.prod([speaker.probabilities**speaker.weight for speaker in decision.speakers], axis=0)
    assert len(decision.opinions) == 4
    np.testing.assert_allclose(product / product.sum(), decision.probabilities, rtol=1e-5)


def test_nothing_of_a_test_fold_reaches_its_network(corpus):
    other = pitch_corpus([line if place % 2 else line[::-1] + 1 for place, line in enumerate(riddles(0))])
    (stage,), tested = tiny("gru", PPM, advised=True).stages, range(0, 40, 2)
    one, two = (
        weight_sets.weights_without(stage, stage.networks[0], "seen", own, tested, "index", lambda *_: None)
        for own in (corpus, other)
    )
    assert one == two


def test_cross_validation_scores_each_piece_as_reading_it_would(corpus):
    model, small = tiny("rtdrbm"), first_pieces(corpus, 10)
    (pieces,) = evaluate(model, small, small.usual_folds).surprise.values()
    np.testing.assert_allclose(pieces[3], Reading(melody(riddles(0)[3]), model, small).profile().surprise[0], atol=1e-4)


def test_saved_weights_are_not_used_on_a_tune_that_they_know(trained, corpus, monkeypatch):
    known = melody(riddles(0)[3] + 2)
    explainer = Explainer(known, trained, corpus)
    assert corpus.pieces[3].outline not in explainer.reading.runs[0].listeners[0].weights.tunes
    assert "trained again" in explainer.note_on_corpus
    folded = train(tiny("rtdrbm"), corpus, every_fold=True).model
    monkeypatch.setattr(weight_sets, "can_train", lambda: False)
    with pytest.raises(InputError, match="trained on this tune"):
        Explainer(known, trained, corpus)
    assert Reading(known, folded, corpus).runs[0].listeners[0].weights in folded.networks[0].weights[1:]


def test_the_grid_keeps_the_best_and_training_can_be_cancelled(corpus):
    result = train(tiny("rtdrbm", epochs=30, patience=2, dropout=0), corpus, {"rate": [0.00001, 0.03, 1]})
    assert [trial.chosen for trial in result.trials] == [False, True, False]
    assert result.model.networks[0].rate == 0.03
    assert len(result.trials[2].curve) == result.trials[2].best.number + 2 < 30

    def stop(trials):
        raise Cancelled

    with pytest.raises(Cancelled):
        train(tiny("rtdrbm", epochs=2000, patience=2000, dropout=0), corpus, watch=stop)


@pytest.mark.parametrize("name", ["mine.npz", "mine.json"])
def test_a_saved_model_runs_without_the_extra(trained, tmp_path, name):
    save_model(trained, tmp_path / name)
    assert load_model(tmp_path / name) == replace(trained, name="mine")
    if name.endswith("npz"):
        assert all(array.dtype.kind in "fiu" for array in np.load(tmp_path / name, allow_pickle=False).values())
        script = (
            "import sys; sys.modules['jax'] = sys.modules['optax'] = None; from mvs_engine.api import *;"
            "tune, other = typed_score('C4 D#4 C4 F#4 D#4'), corpus_of('x', [typed_score('C4 C5 A4')]);"
            "print(Explainer(tune, load_model(sys.argv[1]), other).profile.bits); train(load_model('rnn'), other)"
        )
        run = subprocess.run([sys.executable, "-c", script, tmp_path / name], capture_output=True, text=True)
        assert 0 < float(run.stdout) < 20
        assert "needs the “train” extra" in run.stderr


def test_a_network_saved_by_the_first_release_predicts_as_it_did(corpus):
    assert Reading(melody(riddles(1)[0]), load_model(SAVED), corpus).profile().bits < 1.45


def test_damaged_files_and_bad_designs_are_refused(trained, tmp_path):
    data, chance = SAVED.read_bytes(), np.random.default_rng(0)
    for place in chance.integers(len(data), size=60):
        (tmp_path / "bad.npz").write_bytes(
            data[:place]
            + bytes(chance.integers(256, size=9, dtype=np.uint8))
            + data[place + 9 :][: len(data) * (place % 3)]
        )
        try:
            assert load_model(tmp_path / "bad.npz").stages == load_model(SAVED).stages
        except InputError as error:
            assert "bad.npz" in str(error)
    for change, cause in (
        ({"hidden": 17}, "do not fit"),
        ({"hidden": "many"}, "wrong kind"),
        ({"units": "tanh"}, "must be one of logistic"),
        ({"inputs": ["(ScaleDegree+1)S"]}, "looks ahead"),
        ({"outputs": ["(Pitch)S", "(Interval)S"]}, "one output"),
        ({"outputs": ["(Pitch)S", "(Metre)S"]}, "predicts none"),
        ({"weights": [4]}, "missing"),
    ):
        data = model_data(trained)
        data["stages"][0]["networks"][0] |= change
        with pytest.raises(InputError, match=cause):
            parse_model(data, "")


def test_one_network_composes_rhythm_and_pitch(bach):
    model, corpus = redesigned(load_model("rtdrbm"), epochs=3, hidden=16), first_pieces(bach, 30)
    tune = compose(Form(), model, corpus)
    assert (len(tune.melody), tune.melody[-1].pitch.midi % 12) == (28, 7)
    assert list(map(str, Reading(tune, model, corpus).profile().tasks)) == ["S Duration", "S Pitch"]


def test_neural_harmonises_any_tune_with_weights_that_never_heard_it(bach, tunes, monkeypatch):
    monkeypatch.setattr(weight_sets, "learn", None)
    model = load_model("neural")
    for tune in (tunes["St Anne"], bach.pieces[7].read()):
        result = harmonise(tune, model, bach)
        explainer, settings = Explainer(result.score, model, bach), {bach.pieces[p].outline for p in result.left_out}
        assert not result.findings
        assert all(settings.isdisjoint(run.listeners[0].weights.tunes) for run in explainer.reading.runs)
        assert -np.log2(explainer.explain(5).chosen.probability) == pytest.approx(
            explainer.profile.surprise[:, 5].sum(), abs=1e-4
        )
    assert settings


def test_tunes_are_classified_by_the_style_that_expects_them(corpus):
    counts = parse_model({"domain": "seen", "stages": [{"predicted": "S", "Pitch": PPM | {"memory": "LTM"}}]}, "")
    classifier = Classifier(counts, [corpus, pitch_corpus(riddles(2, 30, step=2))])
    assert [classifier.bits(melody(riddles(3, step=step)[0])).argmin() for step in (1, 2)] == [0, 1]
    assert classifier.confusion().tolist() == [[40, 0], [0, 30]]


def test_a_labeller_carries_its_own_predictions_forward():
    """The label is whether the last signal was a 1 or a 2, and most events have none."""
    signals = np.random.default_rng(0).choice(3, (61, 40), p=(0.7, 0.15, 0.15))
    signals[:, 0] = 1
    labels = np.take_along_axis(signals, np.maximum.accumulate((signals > 0) * np.arange(40), axis=1), axis=1) - 1
    labeller = Labeller(list(signals[1:, :, None]), list(labels[1:]), hidden=16, rate=0.03, epochs=20, dropout=0)
    assert labeller.probabilities(signals[0, :, None]).argmax(axis=1).tolist() == labels[0].tolist()
