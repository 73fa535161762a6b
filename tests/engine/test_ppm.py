import json
from functools import cache

import numpy as np
import pytest

from making import pitch_corpus
from mvs_engine.api import evaluate
from mvs_engine.models.files import parse_model
from mvs_engine.models.run import start_runs
from mvs_engine.viewpoints.chords import PITCH, PREVIOUS

LOWEST = 20


def melody_model(**system):
    return parse_model(
        {"domain": "seen", "stages": [{"predicted": "S", "Pitch": {"viewpoints": ["(Pitch)S"]} | system}]}, ""
    )


def distributions(case, corpus, run):
    options = {name: run[name] for name in ("escape", "interpolated", "exclusion", "update_exclusion")}
    order = "unbounded" if run["order_bound"] is None else run["order_bound"]
    model = melody_model(memory=case["mode"].upper(), order=order, leftover="idyom", **options)
    tests = range(len(case["train"]), len(corpus.pieces))
    (stage,) = start_runs(model, corpus, (0,), tuple(tests) if case["train"] else ())
    stage.admit(np.array(case["alphabet"]) + LOWEST)
    rows = stage.trained.rows[stage.trained.cuts[tests[0]] :].copy()
    rows[:, PREVIOUS] = np.maximum(rows[:, PREVIOUS] - stage.trained.cuts[tests[0]], -1)
    for row in np.split(rows, len(rows)):
        stage.advance(row)
    choices = stage.predict(PITCH, stage.rows[: len(rows)])
    return np.exp(choices.logs).reshape(len(rows), -1), np.exp(choices.log_of(rows[:, PITCH]))


@pytest.mark.parametrize("name", ["idyom-small", "idyom-chorales", "ppm-small", "ppm-chorales"])
def test_variants_match_idyom_always_and_ppm_where_they_agree(shared, name):
    cases = json.loads((shared / "reference/ppm/inputs.json").read_text())
    corpus = cache(
        lambda key: pitch_corpus([np.array(line) + LOWEST for line in cases[key]["train"] + cases[key]["test"]])
    )
    runs = json.loads((shared / f"reference/ppm/{name}.json").read_text())["runs"]
    runs = [run for run in runs if name.startswith("idyom") or run["both_agree"]]
    assert len(runs) > 30
    for run in runs:
        whole, true = distributions(cases[run["case"]], corpus(run["case"]), run)
        about = str({key: value for key, value in run.items() if not isinstance(value, list)})
        # IDyOM works in single precision, and leaves a sum between 0.999 and 1 as it is.
        np.testing.assert_allclose(
            true, np.concatenate(run["p"]), 1.1e-3 if name.startswith("idyom") else 1e-8, 0, err_msg=about
        )
        if "distributions" in run:
            theirs = np.concatenate(run["distributions"])
            np.testing.assert_allclose(whole, theirs / theirs.sum(axis=1, keepdims=True), 1e-4, err_msg=about)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"leftover": "idyom", "interpolated": True}, 1 / 15),
        ({"leftover": "idyom"}, 1 / 11),
        # Order 1 keeps 1/2, order 0 passes on half of the rest, and two symbols share that.
        ({}, 1 / 8),
    ],
)
def test_the_fifth_letter_of_abracadabra(options, expected):
    word = [60 + "abcdr".index(letter) for letter in "abracadabra"]
    result = evaluate(melody_model(memory="STM", order=2, **options), pitch_corpus([word, word]), 2, "index")
    assert 2 ** -next(iter(result.surprise.values()))[0][4] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_forgetting_a_piece_is_the_same_as_never_having_learned_it(seed):
    chance = np.random.default_rng(seed)
    lines = [np.r_[60:64, chance.integers(60, 64, 30)] for _ in range(5)]
    model = melody_model(memory="BOTH+", order=[2, "unbounded"][seed % 2], update_exclusion=True, interpolated=seed > 2)
    found = []
    for corpus, left_out in ((pitch_corpus(lines), (0, 1)), (pitch_corpus(lines[2:]), ())):
        (run,) = start_runs(model, corpus, (0,), left_out)
        run.advance(rows := start_runs(model, pitch_corpus(lines[:1]), (0,), ())[0].trained.rows)
        found.append(run.predict(PITCH, rows.copy()).logs)
    np.testing.assert_allclose(*found)
