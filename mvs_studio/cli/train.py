"""`mvs train`"""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from mvs_engine.corpus import load_corpus
from mvs_engine.evaluation.grid_search import train
from mvs_engine.models.ensembles import ensemble, redesigned
from mvs_engine.models.files import SUFFIXES, load_model, save_model
from mvs_engine.networks.design import LIMITS
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_studio.cli.outputs import target
from mvs_studio.cli.reporting import ProgressLine, Report


def run(options: Namespace) -> Report:
    given = {name: value for name, value in vars(options).items() if value is not None}
    changes: dict[str, Any] = {name: given[name] for name in ("kind", "memory") if name in given}
    changes |= {name: tuple(map(Viewpoint.parse, given[name])) for name in ("inputs", "outputs") if name in given}
    model, others = redesigned(load_model(options.model), **changes), list(map(load_model, options.others))
    grid = {name: given[name] for name in ("units", *LIMITS) if name in given}
    if others:
        model = ensemble([model, *others], options.rule)
    path = target(options.output, f"{options.kind or model.name}.npz", SUFFIXES)
    with ProgressLine() as progress:
        result = train(model, load_corpus(options.corpus, progress), grid, options.every_fold, progress)
    save_model(replace(result.model, title=options.title or path.stem), path)
    trials, lines = [], []
    for trial in result.trials:
        best, curve = trial.best, [epoch._asdict() for epoch in trial.curve]
        trials.append({"name": trial.name, "kept": trial.chosen, "bits": best and best.held_back, "curve": curve})
        figures = (
            f"{best.held_back:.3f} bits held back, at epoch {best.number} of {len(curve)}" if best else "untrained"
        )
        lines.append(f"{trial.name}: {figures}{' (kept)' * trial.chosen}")
    return Report({"output": str(path), "trials": trials}, [*lines, str(path)])
