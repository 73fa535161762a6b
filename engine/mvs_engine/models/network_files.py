"""A network's entry in a model file."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import Any

import msgspec

from mvs_engine.errors import InputError
from mvs_engine.networks.design import Network, usual_settings
from mvs_engine.networks.weights import Weights
from mvs_engine.viewpoints.notation import Viewpoint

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
