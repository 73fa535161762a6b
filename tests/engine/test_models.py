import json
import random
from dataclasses import replace

import numpy as np
import pytest

from mvs_engine.api import InputError, evaluate, load_corpus, load_model
from mvs_engine.models.files import parse_model
from mvs_engine.models.scoring import Reading
from mvs_engine.models.spec import COMBINATIONS, DOMAINS, MEMORIES, SCHEMES
from mvs_engine.viewpoints.chords import CONT, DURATION, PITCH
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import THESIS_PRIMITIVES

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


def first_pieces(corpus, count):
    return replace(corpus, pieces=corpus.pieces[:count], slices=corpus.slices[corpus.owners < count])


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
            f"({chance.choice(THESIS_PRIMITIVES)}*{source}){given + predicted} * ({chance.choice(THESIS_PRIMITIVES)})S"
            for source in ("Duration", "DurRatio", "Cont", "ScaleDegree", "Interval")
        ]
        options = {"memory": MEMORIES, "combine": COMBINATIONS, "ls": SCHEMES, "order": range(5), "bias": (0, 1, 140)}
        system = {"viewpoints": links} | {name: chance.choice(values) for name, values in options.items()}
        stages.append({"given": given, "predicted": predicted, "all": system})
        given += predicted
    return parse_model({"stages": stages, "domain": chance.choice(DOMAINS)}, "random")


@pytest.mark.parametrize("seed", range(12))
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


def test_the_thesis_has_39_primitives():
    assert len(set(THESIS_PRIMITIVES)) == 39


def test_both_notations_give_the_same_viewpoint():
    viewpoint = Viewpoint.parse("(Cont*ScaleDegree)S * (ScaleDegree@Tactus)ATB")
    assert viewpoint.printed == "(Cont ⊗ ScaleDegree)S ⊗ (ScaleDegree ⊖ Tactus)ATB"
    assert Viewpoint.parse(viewpoint.printed) == viewpoint


def test_the_shipped_systems_are_the_published_ones(shared):
    published = json.loads((shared / "reference/published-systems.json").read_text())
    for name, version in {"v0": "0", "v1": "1", "v2": "2", "v3": "3.2"}.items():
        theirs, ours = parse_model(published[f"version{version}"], name), load_model(name)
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
