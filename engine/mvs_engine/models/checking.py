"""What makes a stage sound: it reads nothing before that is known, and its weights fit its design."""

from typing import Any

import numpy as np

from mvs_engine.errors import InputError
from mvs_engine.models.encoding import shape_of
from mvs_engine.models.spec import Stage, System
from mvs_engine.networks.design import Network
from mvs_engine.networks.mathematics import sizes
from mvs_engine.networks.weights import Weights
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES, ATTRIBUTES

MOST_NETWORKS = 16


def check_order(order: Any, given: str) -> None:
    names = list(map(str, order)) if isinstance(order, list | tuple) else []
    if len(set(names)) < len(names) or not set(ATTRIBUTES) <= set(names) <= set(ALL_ATTRIBUTES):
        raise InputError(
            f"“attributes” must list {', '.join(ATTRIBUTES)}, in any order, and may add Harmony or Cadence"
        )
    if "Harmony" in names and not names.index("Cont") < names.index("Harmony") < names.index("Pitch"):
        raise InputError("Harmony must come after Cont and before Pitch")
    if "Cadence" in names and (names[0] != "Cadence" or given != "S"):
        raise InputError("Cadence must come first, in the stage that is given the melody alone")


def check_system(stage: Stage, attribute: str, system: System) -> None:
    for side in system.sides:
        shaped = [
            viewpoint for viewpoint in side.viewpoints if viewpoint.contexts and stage.can_predict(viewpoint, attribute)
        ]
        if (shaped or side.ordering != "static") and any(s.order is None or s.update_exclusion for s in system.sides):
            raise InputError("shaped contexts and other orderings need a bounded order, and no update exclusion")
        for context in (context for viewpoint in shaped for context in viewpoint.contexts):
            if not stage.knows(context, attribute):
                raise InputError(f"the context {context} is not yet known when {attribute} is chosen")
    for feature in system.features:
        if attribute not in ATTRIBUTES or system.combine != "geometric":
            raise InputError(f"features are for {', '.join(ATTRIBUTES)}, with geometric combination")
        if feature.contexts or not stage.is_feature(feature, attribute):
            raise InputError(f"the feature {feature} must read {attribute}, nothing chosen later, and no contexts")


def check_networks(stage: Stage) -> None:
    if stage.networks and len(stage.predicted) > 1:
        raise InputError("a stage with a network must predict one voice")
    if stage.networks and len(stage.attributes) > len(ATTRIBUTES):
        raise InputError("a stage with a network cannot choose its harmony or its cadence first")
    if len(stage.networks) > MOST_NETWORKS:
        raise InputError(f"a stage may have up to {MOST_NETWORKS} networks")
    for network in stage.networks:
        for viewpoint in (*network.inputs, *network.outputs):
            stage.check(viewpoint)
        outputs = stage.outputs(network)
        if idle := [v for v in network.outputs if not any(v in own for own in outputs.values())]:
            raise InputError(f"the output {idle[0]} predicts none of the attributes that its stage has a system for")
        if network.traits.boltzmann and len(outputs) < len(network.outputs):
            raise InputError("a Boltzmann machine has one output for each attribute")
        if network.memory != "LTM" and stage.given:
            raise InputError("only a melody network can learn online")
        if network.advised and any(stage.system(name).combine != "geometric" for name in outputs):
            raise InputError("an advised network needs geometric combination")
        if not all(_fits(stage, network, weights) for weights in network.weights):
            raise InputError("a network's weights do not fit its design")


def _fits(stage: Stage, network: Network, weights: Weights) -> bool:
    symbols, lists = weights.symbols, ("inputs", "owners", *stage.outputs(network))
    return (
        symbols.keys() == {"tessitura", *lists}
        and (symbols["tessitura"].shape, symbols["tessitura"].dtype.kind) == ((4, 2), "f")
        and all(symbols[name].ndim == 1 and symbols[name].size and symbols[name].dtype.kind == "i" for name in lists)
        and len(symbols["owners"]) == len(symbols["inputs"])
        and {name: a.shape for name, a in weights.arrays.items()} == sizes(network, shape_of(stage, network, symbols))
        and all(array.dtype.kind == "f" and np.isfinite(array).all() for array in weights.arrays.values())
    )
