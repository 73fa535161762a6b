"""`mvs select`"""

from argparse import Namespace
from dataclasses import fields, replace
from typing import Any

from mvs_engine.corpus import load_corpus
from mvs_engine.evaluation.cross_validation import CrossValidation
from mvs_engine.models.files import load_model, save_model
from mvs_engine.selection.hybrids import hybrid
from mvs_engine.selection.plan import Plan
from mvs_engine.selection.selecting import select
from mvs_engine.viewpoints.primitives import ALL_PRIMITIVES, THESIS_PRIMITIVES
from mvs_studio.cli.outputs import target
from mvs_studio.cli.reporting import ProgressLine, Report

POOLS = {"thesis": THESIS_PRIMITIVES, "all": ALL_PRIMITIVES}


def run(options: Namespace) -> Report:
    model, donors = load_model(options.model), list(map(load_model, options.hybrid or ()))
    primitives = POOLS.get(options.primitives) or tuple(options.primitives.replace(",", " ").split())
    chosen: dict[str, Any] = vars(options) | {"tasks": tuple(options.task), "primitives": primitives}
    plan = Plan(**{field.name: chosen[field.name] for field in fields(Plan)})
    path = target(options.output, f"{model.name}-selected.json", [".json"])
    with ProgressLine() as progress:
        corpus = load_corpus(options.corpus, progress)
        if donors:
            folds = CrossValidation(corpus, plan.folds, plan.split)
            model = hybrid(model, donors, folds, progress)
            rounds, bits = [], folds.evaluate(model).bits_per_chord
        else:
            result = select(model, corpus, plan, progress)
            model, rounds, bits = replace(result.model, title=path.stem), result.rounds, result.bits_per_chord
    save_model(replace(model, title=options.title or model.title), path)
    lines = [f"{entry.task:<14}{entry.number:>3}  {entry.bits:.4f}  {entry.changes}" for entry in rounds]
    lines.append(f"{path}: {bits:.4f} bits a {'note' if model.melodic else 'chord'}, on the folds it was selected on")
    return Report({"output": str(path), "rounds": [entry._asdict() for entry in rounds], "bits_per_chord": bits}, lines)
