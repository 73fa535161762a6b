import json
import random
from dataclasses import replace

import numpy as np
import pytest

from making import chords, first_pieces, spans
from mvs_engine.api import (
    Explainer,
    InputError,
    Settings,
    evaluate,
    harmonise,
    load_corpus,
    load_model,
    save_model,
    typed_score,
)
from mvs_engine.explanation.values import values_of
from mvs_engine.models.files import CHOICES, SWITCHES, model_names, parse_model
from mvs_engine.models.scoring import Reading
from mvs_engine.models.spec import DOMAINS, Task
from mvs_engine.viewpoints.chords import CONT, DURATION, PITCH, pitch_bits, voice_bits
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ALL_PRIMITIVES, ATTRIBUTES, THESIS_PRIMITIVES

CASES = [
    "melody-both-geometric-ls2",
    "melody-both-plus-arithmetic-ls3",
    "melody-ltm-arithmetic-ls1",
    "melody-ltm-plus-geometric-ls1",
    "melody-stm-arithmetic-ls1",
    "minor-version2",
    "speed",
    "three-stages-seen",
    "version0",
    "version1",
    "version2",
    "version3.1",
    "version3.2",
]


@pytest.mark.parametrize("name", CASES)
def test_every_probability_matches_the_oracle(shared, name):
    case = json.loads((shared / f"reference/cases/{name}.json").read_text())
    corpus = first_pieces(load_corpus(shared / "reference/cases" / case["corpus"]), case["pieces"])
    result = evaluate(parse_model(case, name), corpus, case["folds"], "index")
    assert result.tasks == pytest.approx(case["bits"], rel=1e-6)
    for task, pieces in result.surprise.items():
        for piece, bits in zip(corpus.pieces, pieces, strict=True):
            np.testing.assert_allclose(2**-bits, case["expected"][str(task)][piece.name], rtol=1e-6)


def random_model(seed):
    chance = random.Random(seed)
    plan = chance.choice([["ATB"], ["B", "AT"], ["A", "TB"], ["T", "B", "A"]])
    stages, given = [], "S"
    for predicted in plan:
        links = [
            f"({chance.choice(ALL_PRIMITIVES)}*{source}){given + predicted} * ({chance.choice(ALL_PRIMITIVES)})S"
            for source in ("Duration", "TactusDuration", "Cont", "ScaleDegree", "Interval", "Harmony")
        ]
        options = (
            CHOICES | dict.fromkeys(SWITCHES, (True, False)) | {"order": [*range(5), "unbounded"], "bias": (0, 1, 140)}
        )
        system = {"viewpoints": links} | {name: chance.choice(values) for name, values in options.items()}
        if system["order"] == "unbounded" or system["update_exclusion"]:
            system["ordering"] = "static"
        if seed % 3 == 0:
            system |= {"memory": "BOTH+", "ls": "LS1", "stm": {"viewpoints": links[1:4], "order": 5, "escape": "AX"}}
        stages.append(
            {"given": given, "predicted": predicted, "all": system, "attributes": chance.sample(ATTRIBUTES, 3)}
        )
        given += predicted
    return parse_model({"stages": stages, "domain": chance.choice(DOMAINS[: 1 + len(plan)])}, "random")


@pytest.mark.parametrize("seed", range(18))
def test_distributions_are_complete_and_sum_to_one(bach, seed):
    reading = Reading(bach.pieces[100 + seed].read(), random_model(seed), first_pieces(bach, 25))
    for run in reading.runs:
        drafts = run.rows[: run.used]
        for attribute in (DURATION, CONT, PITCH):
            choices = run.predict(attribute, drafts)
            np.testing.assert_allclose(np.add.reduceat(np.exp(choices.logs), choices.cuts[:-1]), 1, rtol=1e-9)
            assert np.isfinite(choices.logs).all()
            assert len(choices.log_of(drafts[:, attribute])) == len(drafts)
            assert len(set(zip(choices.drafts, choices.values, strict=True))) == len(choices.values)


@pytest.mark.parametrize("seed", range(18))
def test_a_prediction_does_not_see_its_own_attribute_or_later_ones(bach, seed):
    reading = Reading(bach.pieces[100 + seed].read(), random_model(seed), first_pieces(bach, 25))
    for run in reading.runs:
        drafts, own = run.rows[: run.used].copy(), run.stage.predicted
        blanks = {DURATION: 0, CONT: ~voice_bits(own), PITCH: ~pitch_bits(own)}
        for attribute in reversed(run.predictors):
            drafts[:, attribute] &= blanks[attribute]
            assert (
                run.predict(attribute, drafts).logs.tolist()
                == run.predict(attribute, run.rows[: run.used]).logs.tolist()
            )


@pytest.mark.parametrize("seed", range(8))
def test_any_model_harmonises_explains_and_survives_its_file(bach, tunes, tmp_path, seed):
    model, corpus, tune = random_model(seed), first_pieces(bach, 25), tunes["Southwell"]
    save_model(model, tmp_path / "random.json")
    assert load_model(tmp_path / "random.json") == model
    score = harmonise(tune, model, corpus, Settings(["search", "sample"][seed % 2])).score
    assert [spans(voice) for voice in score.voices] == [spans(tune.melody)] * 4
    explainer = Explainer(score, model, corpus)
    explanation = explainer.explain(4)
    bits = -np.log2([decision.probability for decision in explanation.decisions]).sum()
    assert bits == pytest.approx(explainer.profile.surprise[:, 4].sum()) == -np.log2(explanation.chosen.probability)


def test_a_short_term_system_that_repeats_the_long_term_one_changes_nothing(bach):
    model, corpus, task = load_model("v0-thesis"), first_pieces(bach, 30), Task("S", "Pitch")
    system = model.system(task)
    same, other = (
        model.with_system(task, replace(system, stm=replace(system, bias=bias))) for bias in (system.bias, 9)
    )
    assert evaluate(same, corpus).tasks == evaluate(model, corpus).tasks != evaluate(other, corpus).tasks


@pytest.mark.parametrize(
    ("primitive", "expected"),
    [
        ("ExtendedScaleDegree", "55 60 67 52 54 60"),
        ("PrimaryFirstInBar", "no yes no no no no"),
        ("TactusDuration", "1 3/2 1/2 1 1 2"),
        ("PitchClass", "D G D B C♯ G"),
        ("IntervalClass", "– +5 +7 -3 +2 +6"),
        ("Interval@Tactus", "– +5 – -8 +2 +6"),
        ("DurRatio", "– 3/2 1/3 2 1 2"),
        ("Pitch", "D4 G4 D5 B3 C♯4 G4"),
    ],
)
def test_values_of_primitives(primitive, expected):
    tune = typed_score("D4 G4:1.5 D5:0.5 B3 C#4 G4:2", key="G major", pickup=1)
    assert values_of(primitive, tune).lines == {"S": expected.split()}


def test_harmony_names_the_root_in_any_inversion():
    score = chords("C3 G3 E4 C5 / B2 G3 D4 G4 / G2 B3 D4 F4 / A2 A3 C4 E4 / C3 G3 C4 G4 / C3 D4 E4 F4")
    assert values_of("Harmony", score).lines == {"all": ["C", "G", "G7", "Am", "C5", "?"]}


def test_versions_are_recognised():
    others = {"blend": "blend", "cadence-first": "9", "harmony-first": "9"}
    for name in model_names():
        wanted = name[1:].removesuffix("-thesis") if name[0] == "v" else others.get(name, "neural")
        assert load_model(name).version == wanted


def test_the_thesis_has_39_primitives():
    assert len(set(THESIS_PRIMITIVES)) == 39


def test_both_notations_give_the_same_viewpoint():
    viewpoint = Viewpoint.parse("(Cont*ScaleDegree)S * (ScaleDegree@Tactus)ATB")
    assert viewpoint.printed == "(Cont ⊗ ScaleDegree)S ⊗ (ScaleDegree ⊖ Tactus)ATB"
    assert Viewpoint.parse(viewpoint.printed) == viewpoint


def test_the_presets_are_the_published_ones(shared):
    published = json.loads((shared / "reference/published-systems.json").read_text())
    for name, version in {"v0": "0", "v1": "1", "v2": "2", "v3": "3.2"}.items():
        theirs, ours = parse_model(published[f"version{version}"], name), load_model(f"{name}-thesis")
        assert (ours.stages, ours.thresholds) == (theirs.stages, theirs.thresholds)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "stages"),
        ('{"stages": [{"given": "S", "predicted": "B", "Pitch": {"viewpoints": ["(Pich)SB"]}}]}', "Pich"),
        ('{"stages": [{"given": "S", "predicted": "B", "Pitch": {"viewpoints": ["(Pitch)A"]}}]}', "outside its stage"),
        ('{"stages": [{"given": "S", "predicted": "B", "Pitch": {"viewpoints": ["(Pitch)B"], "ordr": 1}}]}', "ordr"),
    ],
)
def test_a_bad_model_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "mine.json").write_text(text)
    with pytest.raises(InputError, match=f"mine.json: .*{cause}"):
        load_model(tmp_path / "mine.json")
