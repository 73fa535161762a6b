from dataclasses import replace

import numpy as np
import pytest

from making import first_pieces
from mvs_engine.api import CrossValidation, InputError, Plan, evaluate, hybrid, load_model, select
from mvs_engine.errors import Cancelled
from mvs_engine.models.files import parse_model
from mvs_engine.models.restaging import restaged, stage_plans
from mvs_engine.models.spec import Task
from mvs_engine.selection import trials
from mvs_engine.selection.candidates import Pool
from mvs_engine.selection.checkpoints import Checkpoint
from mvs_engine.viewpoints.notation import Viewpoint

FEW = ("Duration", "Cont", "Pitch", "Interval", "ScaleDegree", "Metre", "Phrase", "ScaleDegree@Tactus")
PITCH = Task("B", "Pitch")


@pytest.fixture(scope="module")
def corpus(bach):
    return first_pieces(bach, 24)


def bass_model(*viewpoints, **system):
    stage = {
        "given": "S",
        "predicted": "B",
        "Pitch": {"viewpoints": list(viewpoints or ["(Pitch)SB"]), "order": 1} | system,
    }
    return parse_model({"stages": [stage]}, "bass")


def names(viewpoints):
    return set(map(str, viewpoints))


def test_candidates_are_those_of_the_thesis_worked_examples():
    plan = Plan(primitives=("Duration", "Pitch", "ScaleDegree"))
    pool = Pool(load_model("v0").stages[0], ("Pitch",), plan, "alike", True)
    assert names(pool.candidates(pool.basic(), [*pool.basic(), Viewpoint.parse("(Duration)S")])) == {
        "(ScaleDegree)S",
        "(Duration*Pitch)S",
        "(Pitch*ScaleDegree)S",
        "(Duration*ScaleDegree)S",
    }
    pool = Pool(load_model("v3").stages[1], ("Pitch",), plan, "across", True)
    # A duration is the same on every voice, so linking it on the soprano or the bass is not tried as well.
    assert names(pool.candidates(pool.basic(), pool.basic())) == {
        "(ScaleDegree)AT",
        "(Duration)S * (Pitch)AT",
        "(Pitch*ScaleDegree)AT",
        "(Pitch)SAT",
        "(Pitch)ATB",
        "(ScaleDegree)S * (Pitch)AT",
        "(Pitch)AT * (ScaleDegree)B",
    }


def test_longer_links_and_free_voices_widen_the_pool():
    stage, stem = load_model("v3").stages[1], [Viewpoint.parse("(Cont*Pitch)AT")]
    wider = {"across": "(Cont*Pitch*Interval)AT", "free": "(Cont*Pitch*Interval)A * (Cont*Pitch)T"}
    for linking, wanted in wider.items():
        pools = (Pool(stage, ("Pitch",), Plan(primitives=FEW, links=links), linking, True) for links in (2, 3))
        assert [wanted in names(pool.candidates(stem, stem)) for pool in pools] == [False, True]


@pytest.mark.parametrize("system", [{}, {"ls": "LS2", "combine": "arithmetic"}, {"ls": "LS3", "memory": "BOTH"}])
def test_each_round_is_what_evaluating_every_candidate_alone_would_choose(corpus, system):
    model, plan = (
        bass_model(**system),
        Plan(method="VS1", primitives=FEW, tuning="never", margin=10, halt=0.05, folds=4),
    )
    folds, result = CrossValidation(corpus, 4), select(model, corpus, plan)
    pool, held = Pool(model.stages[0], ("Pitch",), plan, "alike", True), ()

    def bits(viewpoints):
        return folds.evaluate(
            model.with_system(PITCH, replace(model.system(PITCH), viewpoints=viewpoints))
        ).bits_per_chord

    for played in result.rounds:
        if held and played.added:
            best = min(pool.candidates(held, held), key=lambda candidate: bits((*held, candidate)))
            assert played.added == (str(best),)
        held = tuple(v for v in (*held, *map(Viewpoint.parse, played.added)) if str(v) not in played.deleted)
        assert played.bits == pytest.approx(bits(held))
    assert len(result.rounds) > 2
    assert result.model.system(PITCH).viewpoints == held


def test_a_deleted_viewpoint_is_still_linked_except_by_vs1_and_a_margin_saves_work(corpus):
    def tried(**options):
        plan = Plan(primitives=FEW, keep=True, tuning="never", folds=3, **options)
        rounds = select(bass_model("(Contour)SB", "(ScaleDegree)SB", bias=0), corpus, plan).rounds[:4]
        assert ("(Contour)SB",) in [played.deleted for played in rounds[:-1]]
        return sum(played.tried for played in rounds)

    assert tried(method="VS1", margin=10) < tried(method="VS2", margin=10) < tried(margin=10) > tried(margin=0)


@pytest.mark.parametrize("screened", [False, True])
def test_a_selection_stopped_again_and_again_ends_as_an_unbroken_one(corpus, monkeypatch, screened):
    monkeypatch.setattr(trials, "FIRST_HEAT", 100 if screened else 10**6)
    model = restaged(load_model("v3-thesis"), ["B"])
    plan = Plan(tasks=("Cont", "Pitch"), primitives=FEW, branches=2, tuning="during", halt=0.02, folds=3)
    unbroken, seen, stops = select(model, corpus, plan), [0], 0

    def crash_after_a_new_round(rounds):
        if len(rounds) > seen[0]:
            seen[0] = len(rounds)
            raise Cancelled

    while True:
        try:
            resumed = select(model, corpus, plan, watch=crash_after_a_new_round)
            break
        except Cancelled:
            stops += 1
            assert (Checkpoint.latest(corpus).start, Checkpoint.latest(corpus).plan) == (model, plan)
    assert stops > 5
    assert resumed == unbroken
    assert resumed.bits_per_chord == pytest.approx(evaluate(resumed.model, corpus, 3).bits_per_chord)
    assert Checkpoint.latest(corpus) is None


def test_tuning_finds_a_better_order_and_biases(corpus):
    model = bass_model("(Interval)SB", "(ScaleDegree)SB", order=5, bias=60, ls_bias=0)
    result = select(model, corpus, Plan(tuning="only", folds=3))
    system = result.model.system(PITCH)
    assert system.viewpoints == model.system(PITCH).viewpoints
    assert system.order < 5
    for change in ({"order": system.order + 1}, {"bias": 2 * system.bias + 1}, {"ls_bias": system.ls_bias / 4}):
        other = result.model.with_system(PITCH, replace(system, **change))
        assert evaluate(other, corpus, 3).bits_per_chord > result.bits_per_chord - 1e-4


def test_one_system_for_all_attributes_and_a_short_term_one(corpus):
    model, options = load_model("v0-thesis"), {"primitives": FEW, "tuning": "never", "halt": 0.05, "folds": 3}
    shared = select(model, corpus, Plan(together=True, **options)).model
    duration, pitch = map(shared.system, shared.tasks)
    assert duration == pitch
    assert all(shared.stages[0].viewpoints(name) for name in ("Duration", "Pitch"))
    assert all(0 < share < 1 for share in shared.thresholds.values())
    system = select(bass_model("(Interval)SB"), corpus, Plan(short_term=True, **options)).model.system(PITCH)
    assert names(system.viewpoints) == {"(Interval)SB"} != names(system.stm.viewpoints)


def test_a_hybrid_takes_the_best_of_each_task(corpus):
    folds, models = CrossValidation(corpus, 3), [load_model(name) for name in ("v2-thesis", "v3-thesis")]
    bits = [folds.evaluate(model).tasks for model in models]
    assert folds.evaluate(hybrid(models[0], models, folds)).tasks == {t: min(b[t] for b in bits) for t in bits[0]}
    with pytest.raises(InputError, match="same stages"):
        hybrid(models[0], [load_model("v1")], folds)


def test_the_standard_error_is_that_of_a_bootstrap_over_tunes(bach):
    result = evaluate(load_model("v0-thesis"), bach)
    bits = np.bincount(
        result.tunes, sum(np.array([piece.sum() for piece in task]) for task in result.surprise.values())
    )
    draws = np.random.default_rng(0).integers(len(bits), size=(2000, len(bits)))
    means = bits[draws].sum(axis=1) / np.bincount(result.tunes, result.lengths)[draws].sum(axis=1)
    assert result.estimate().error == pytest.approx(means.std(), rel=0.1)


@pytest.mark.parametrize("name", ["v0", "v2", "v3"])
def test_any_model_can_be_given_any_stages(name):
    for plan in stage_plans():
        model = restaged(load_model(name), plan)
        assert tuple(stage.predicted for stage in model.stages) == plan
        assert all(model.stage_of(task).viewpoints(task.attribute) for task in model.tasks)
        assert all(
            v.on(voice) == ()
            for s in model.stages
            for v in s.viewpoints("Pitch")
            for voice in "SATB"
            if voice not in s.voices
        )
