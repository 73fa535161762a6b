"""The “+” models of the thesis (§6.7): for each task, the best of several models' systems."""

from collections.abc import Sequence
from dataclasses import replace

from mvs_engine.errors import InputError
from mvs_engine.evaluation.cross_validation import CrossValidation
from mvs_engine.models.spec import Model
from mvs_engine.progress import Progress, quietly


def _outline(model: Model) -> object:
    return [(stage.given, stage.attributes) for stage in model.stages], model.tasks


def can_mix(model: Model, other: Model) -> bool:
    return (
        other != model
        and (other.domain == "open") == (model.domain == "open")
        and not model.networks
        and not other.networks
        and _outline(other) == _outline(model)
    )


def hybrid(model: Model, others: Sequence[Model], folds: CrossValidation, progress: Progress = quietly) -> Model:
    """`model`, with any system that one of the others does better. Each system brings its threshold."""
    donors = [model, *(replace(other, domain=model.domain) for other in others if can_mix(model, other))]
    if len(donors) == 1:
        raise InputError(
            f"a hybrid needs another model with the same stages as {model.title}, and neither may have networks"
        )
    bits = [folds.evaluate(donor, progress).tasks for donor in donors]
    best = {task: donors[min(range(len(donors)), key=lambda index: bits[index][str(task)])] for task in model.tasks}
    for task, donor in best.items():
        model = model.with_system(task, donor.system(task))
    return replace(
        model,
        name=f"{model.name}+",
        title=f"{model.title}+",
        thresholds={task: donor.thresholds.get(task, 0) for task, donor in best.items()},
        description="; ".join(f"{task} from {donor.title}" for task, donor in best.items()) + ".",
    )
