"""Putting models together (Cherla 2016, §6.2), and giving a model other networks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mvs_engine.errors import InputError
from mvs_engine.models.files import checked
from mvs_engine.models.spec import Model
from mvs_engine.networks.design import usual_settings
from mvs_engine.words import listed

RULES = {"product": "geometric", "mean": "arithmetic"}


def ensemble(models: Sequence[Model], rule: str = "product", bias: float = 1) -> Model:
    """All their networks, with the viewpoints of the one that has any."""
    if rule not in RULES:
        raise InputError(f"“{rule}” is not one of {', '.join(RULES)}")
    counting = [model for model in models if any(model.system(task).viewpoints for task in model.tasks)]
    if len(models) < 2 or len(counting) > 1:
        raise InputError("an ensemble needs two or more models, of which at most one has PPM viewpoints")
    base = (counting or models)[0]
    if any(model.tasks != base.tasks for model in models):
        raise InputError("the models of an ensemble must predict the same things in the same order")
    stages = (
        replace(own[0], networks=tuple(dict.fromkeys(network for stage in own[1:] for network in stage.networks)))
        for own in zip(base.stages, *(model.stages for model in models), strict=True)
    )
    mixed = replace(base, stages=tuple(stages))
    title = f" {'×' if rule == 'product' else '+'} ".join(m.title for m in models)
    for task in mixed.tasks:
        mixed = mixed.with_system(task, replace(mixed.system(task), combine=RULES[rule], ensemble_bias=bias))
    return checked(
        replace(mixed, name=title, title=title, description=f"The {rule} of {listed([m.title for m in models])}.")
    )


def redesigned(model: Model, **changes: Any) -> Model:
    """With settings changed in all its networks, which must then learn again. A new kind brings its usual settings."""

    if not changes:
        return model
    settings: dict[str, Any] = (
        (usual_settings(changes["kind"]) if "kind" in changes else {}) | changes | {"weights": ()}
    )
    model = model.with_networks(lambda _, network: replace(network, **settings))
    stages = (
        replace(
            stage,
            systems=tuple(
                (name, system)
                for name, system in stage.systems
                if system.viewpoints or any(name in stage.outputs(n) for n in stage.networks)
            ),
        )
        for stage in model.stages
    )
    return checked(replace(model, stages=tuple(stages)))
