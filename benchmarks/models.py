"""The built-in models on the chorales and on hymns that selection never saw, and the thesis's findings retested."""

from dataclasses import replace

from mvs_engine.api import CrossValidation, Plan, corpus_of, load_corpus, load_model, read_score, select
from mvs_engine.models.restaging import restaged
from shared import hymn_index

NAMES = ("v0", "v1", "v2", "v3.1", "v3")
RETUNE = Plan(tasks=("Pitch",), tuning="only")


def unseen_hymns(bach):
    """Those whose tunes are not among the chorales. They are scored with counts from each other."""
    scores = [read_score(row["path"]) for row in hymn_index()]
    return corpus_of("hymns", [score for score in scores if all(score.voices) and not bach.settings_of(score)])


def varied(model, **changes):
    for task in model.tasks:
        model = model.with_system(task, replace(model.system(task), **changes))
    return model


def pitch_alone(model):
    return replace(model, stages=tuple(replace(stage, systems=stage.systems[-1:]) for stage in model.stages))


if __name__ == "__main__":
    bach = CrossValidation(load_corpus())
    hymns = CrossValidation(unseen_hymns(bach.corpus))
    print(f"{len(hymns.corpus.pieces)} hymns. Selected and published on Bach, then on the hymns with their difference:")
    for name in NAMES:
        results = [folds.evaluate(load_model(own)) for folds in (bach, hymns) for own in (name, f"{name}-thesis")]
        print(name, *(result.estimate() for result in results), results[2].estimate(against=results[3]), sep=" | ")
    print("neural", *(folds.evaluate(load_model("neural")).estimate() for folds in (bach, hymns)), sep=" | ")
    for folds in (bach, hymns):
        v1, v2, v3 = (folds.evaluate(load_model(name)) for name in ("v1", "v2", "v3"))
        print(f"{folds.corpus.name}: v2 less v1 {v2.estimate(against=v1)}; v3 less v2 {v3.estimate(against=v2)}")

    print("Version 2's Pitch, with orders and biases tuned again, less the default's:")
    usual = pitch_alone(load_model("v2"))
    for change in ({"combine": "arithmetic"}, *({"memory": memory} for memory in ("BOTH", "LTM+", "LTM", "STM"))):
        model = select(varied(usual, **change), bach.corpus, RETUNE).model
        print(" ", *change.values(), bach.evaluate(model).estimate(against=bach.evaluate(usual)), flush=True)

    print("Version 2 selected afresh for each first voice:")
    results = {}
    for plan in (("B", "AT"), ("A", "TB"), ("T", "AB")):
        start = varied(restaged(load_model("v2-thesis"), plan), order=2, bias=2, ls_bias=14)
        results[plan] = result = bach.evaluate(select(start, bach.corpus, Plan(halt=0.003)).model)
        print(
            " ", *plan, result.estimate(), "; less bass first", result.estimate(against=results["B", "AT"]), flush=True
        )
