"""A network's entry in a model file."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import Any

import msgspec
import numpy as np

from mvs_engine.errors import InputError
from mvs_engine.models.encoding import shape_of
from mvs_engine.models.spec import Stage
from mvs_engine.networks.design import Network, usual_settings
from mvs_engine.networks.mathematics import sizes
from mvs_engine.networks.weights import Weights
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ATTRIBUTES

MOST_NETWORKS = 16
_SETTINGS = {field.name: field.type for field in fields(Network) if field.name not in ("inputs", "outputs", "weights")}


def network_data(network: Network, sets: list[Weights]) -> dict[str, Any]:
    """Its weights are added to `sets`, and named by their places there."""
    sets += network.weights
    data = asdict(replace(network, weights=())) | {"weights": list(range(len(sets) - len(network.weights), len(sets)))}
    return data | {"inputs": list(map(str, network.inputs)), "outputs": list(map(str, network.outputs))}


def parse_network(entry: Any, sets: Sequence[Weights]) -> Network:
    values = usual_settings(str(entry.get("kind")) if isinstance(entry, dict) else "")
    kinds = _SETTINGS | {"inputs": list[str], "outputs": list[str], "weights": list[int]}
    values |= {"inputs": [], "outputs": [], "weights": []}
    for key, value in entry.items():
        if key not in kinds:
            raise InputError(f"“{key}” is not one of {', '.join(kinds)}")
        try:
            values[key] = msgspec.convert(value, kinds[key])
        except msgspec.ValidationError as error:
            raise InputError(f"a network's “{key}” is of the wrong kind ({error})") from error
    if not all(0 <= place < len(sets) for place in values["weights"]):
        raise InputError("a network's weights are missing from the file")
    values |= {key: tuple(map(Viewpoint.parse, values[key])) for key in ("inputs", "outputs")}
    values["weights"] = tuple(sets[place] for place in values["weights"])
    return Network(**values)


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
