"""Model files, as docs/models.md describes."""

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from mvs_engine.errors import InputError
from mvs_engine.formats import bytes_of
from mvs_engine.formats.unpacking import text_of
from mvs_engine.models.checking import check_networks, check_order, check_system
from mvs_engine.models.network_files import network_data, parse_network
from mvs_engine.models.spec import (
    COMBINATIONS,
    DOMAINS,
    ESCAPES,
    LATER_VERSIONS,
    LEFTOVERS,
    MEMORIES,
    ORDERINGS,
    SCHEMES,
    Model,
    Stage,
    System,
    Task,
)
from mvs_engine.music import VOICES
from mvs_engine.networks.archives import MOST_BYTES, packed, unpacked
from mvs_engine.networks.weights import Weights
from mvs_engine.storage import write_file
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ALL_ATTRIBUTES, ATTRIBUTES

BUILT_IN = files("mvs_resources") / "models"
SUFFIXES = (".npz", ".json")
MAX_ORDER = 20
MAX_BIAS = 1000
MAX_VIEWPOINTS = 200
CHOICES = {
    "memory": MEMORIES,
    "combine": COMBINATIONS,
    "ls": SCHEMES,
    "escape": ESCAPES,
    "leftover": LEFTOVERS,
    "ordering": ORDERINGS,
}
SWITCHES = ("interpolated", "exclusion", "update_exclusion", "by_mode")
KEYS = tuple(field.name for field in fields(System))
STM_KEYS = ("viewpoints", "order", "bias", "escape", "interpolated", "exclusion", "update_exclusion", "leftover")
_ALWAYS_WRITTEN = ("viewpoints", "order", "memory", "combine", "bias", "ls", "ls_bias")


def model_names() -> list[str]:
    """The thesis's versions first."""
    names = (file.name.removesuffix(".json") for file in BUILT_IN.iterdir())
    return sorted(names, key=lambda name: ("-" in name, not name.startswith("v"), name))


def load_model(source: str | Path) -> Model:
    """A built-in model by name, or a model file."""
    source = "v5a" if source == "v5" else source
    if source in model_names():
        return parse_model(json.loads((BUILT_IN / f"{source}.json").read_bytes()), str(source))
    if not os.path.exists(source):  # noqa: PTH110 - a Path raises an error for a name that is too long
        raise InputError(f"{source}: there is no such model; give a file or one of {', '.join(model_names())}")
    data, name = bytes_of(Path(source), MOST_BYTES), Path(source).stem
    try:
        about, sets = unpacked(data) if data.startswith(b"PK") else (json.loads(text_of(data)), [])
        return parse_model(about, name, sets)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: the model is not valid JSON ({error})") from error


def save_model(model: Model, path: str | Path) -> None:
    """As JSON, or in a file that ends in .npz, as plain arrays."""
    if Path(path).suffix.lower() == ".npz":
        data = packed(_design(model, sets := list[Weights]()), sets)
    else:
        data = (json.dumps(model_data(model), indent=1) + "\n").encode()
    write_file(Path(path), data, make_folder=True)


def model_data(model: Model) -> dict[str, Any]:
    """Any weights are an archive within it, in base 64."""
    data = _design(model, sets := list[Weights]())
    return data | {"arrays": b64encode(packed({}, sets)).decode()} if sets else data


def checked(model: Model) -> Model:
    """The model as its file would give it back, or the error that reading that would raise."""
    return parse_model(_design(model, sets := list[Weights]()), model.name, sets)


def _design(model: Model, sets: list[Weights]) -> dict[str, Any]:
    stages = []
    for stage in model.stages:
        plan: dict[str, Any] = {"given": stage.given, "predicted": stage.predicted}
        plan |= {"attributes": list(stage.attributes)} if stage.attributes != ATTRIBUTES else {}
        for name, system in stage.systems:
            plan[name] = _system_data(system, System(()), KEYS)
            plan[name] |= {"stm": _system_data(system.stm, system, STM_KEYS)} if system.stm else {}
            plan[name]["threshold"] = model.thresholds.get(Task(stage.predicted, name), 0)
        stages.append(plan | ({"networks": [network_data(n, sets) for n in stage.networks]} if stage.networks else {}))
    version = {"version": model.later_version} if model.later_version else {}
    return {"title": model.title, "description": model.description, **version, "domain": model.domain, "stages": stages}


def _system_data(system: System, usual: System, keys: Sequence[str]) -> dict[str, Any]:
    data = {key: getattr(system, key) for key in keys}
    data = {key: value for key, value in data.items() if key in _ALWAYS_WRITTEN or value != getattr(usual, key)}
    return (
        data
        | {key: list(map(str, data[key])) for key in ("viewpoints", "features") if key in data}
        | ({"order": "unbounded"} if system.order is None else {})
    )


def parse_model(data: Any, name: str, sets: Sequence[Weights] = ()) -> Model:
    plans = data.get("stages") if isinstance(data, dict) else None
    if not isinstance(plans, list) or not plans or not all(isinstance(plan, dict) for plan in plans):
        raise InputError("a model needs a list of “stages”")
    if "arrays" in data:
        sets = unpacked(b64decode(str(data["arrays"])))[1]
    stages: list[Stage] = []
    thresholds, domain = {}, _choice(data, "domain", DOMAINS, DOMAINS[0])
    for plan in plans:
        _only(plan, ("given", "predicted", "attributes", "networks", "all", *ALL_ATTRIBUTES))
        given, predicted, order = _voices(plan, "given"), _voices(plan, "predicted"), plan.get("attributes", ATTRIBUTES)
        if not predicted or set(predicted) & set(given + "".join(stage.predicted for stage in stages)):
            raise InputError("each stage must predict voices that are neither given nor already predicted")
        if "S" not in given + predicted:
            raise InputError("every stage must include the soprano")
        check_order(order, given)
        if domain == "open" and (len(predicted) > 1 or "Harmony" in order):
            raise InputError("the open domain is for stages that predict one voice, and no Harmony")
        if domain == "full" and len(predicted) > 2:
            raise InputError("the full domain is too large for a stage that predicts more than two voices")
        if not isinstance(entries := plan.get("networks", []), list):
            raise InputError("“networks” must be a list")
        systems, networks = [], tuple(parse_network(entry, sets) for entry in entries)
        neural = {a for a in order for n in networks for v in n.outputs if v.depends_on(a, predicted)}
        for attribute in order:
            # A lone voice has no other under which to hold a note.
            shared = plan.get("all") if attribute != "Cont" or len(given + predicted) > 1 else None
            if (entry := plan.get(attribute, {} if shared is None and attribute in neural else shared)) is not None:
                outline, keys = Stage(given, predicted, (), tuple(order)), (*KEYS, "threshold")
                systems.append((attribute, system := _system(entry, outline, System(()), keys, attribute in neural)))
                check_system(outline, attribute, system)
                thresholds[Task(predicted, attribute)] = _number(entry, "threshold", 0, 1)
        if unasked := set(order) - set(ATTRIBUTES) - set(dict(systems)) | (plan.keys() & ALL_ATTRIBUTES) - set(order):
            raise InputError(f"{unasked.pop()} needs both a system and a place in “attributes”")
        if not systems:
            raise InputError(f"a stage needs a system for {', '.join(ATTRIBUTES)} or “all”")
        stages.append(Stage(given, predicted, tuple(systems), tuple(order), networks))
        check_networks(stages[-1])
    title, description = str(data.get("title", name)), str(data.get("description", ""))
    return Model(
        name, title, tuple(stages), domain, thresholds, description, _choice(data, "version", ("", *LATER_VERSIONS), "")
    )


def _viewpoints(entry: dict[str, Any], key: str, stage: Stage, usual: Sequence[Viewpoint]) -> tuple[Viewpoint, ...]:
    if not isinstance(texts := entry.get(key, list(usual)), list) or len(texts) > MAX_VIEWPOINTS:
        raise InputError(f"a system needs a list of 1 to {MAX_VIEWPOINTS} “{key}”")
    viewpoints = tuple(Viewpoint.parse(str(text)) for text in texts)
    for index, viewpoint in enumerate(viewpoints):
        stage.check(viewpoint)
        if viewpoint in viewpoints[:index]:
            raise InputError(f"{viewpoint} is in one system twice")
    return viewpoints


def _system(entry: Any, stage: Stage, usual: System, keys: Sequence[str], neural: bool = False) -> System:
    """What the entry leaves out is as in `usual`."""
    entry = entry if isinstance(entry, dict) else {"viewpoints": None}
    _only(entry, keys)
    viewpoints = _viewpoints(entry, "viewpoints", stage, usual.viewpoints)
    features = _viewpoints(entry, "features", stage, ())
    if not (viewpoints or features or neural):
        raise InputError(f"a system needs a list of 1 to {MAX_VIEWPOINTS} “viewpoints”")
    order = entry.get("order", usual.order)
    if order not in (None, "unbounded", *range(MAX_ORDER + 1)):
        raise InputError(f"“order” must be a whole number from 0 to {MAX_ORDER}, or “unbounded”")
    values: dict[str, Any] = {key: _choice(entry, key, CHOICES[key], getattr(usual, key)) for key in CHOICES}
    values |= {key: _number(entry, key, getattr(usual, key), MAX_BIAS) for key in ("bias", "ls_bias", "ensemble_bias")}
    for key in SWITCHES:
        values[key] = entry.get(key, getattr(usual, key))
        if not isinstance(values[key], bool):
            raise InputError(f"“{key}” must be true or false")
    system = System(viewpoints, None if order in (None, "unbounded") else int(order), features=features, **values)
    if entry.get("stm") is None:
        return system
    if len(system.sides) == 1 or system.ls != "LS1":
        raise InputError("a separate short-term system needs BOTH or BOTH+, combined by LS1")
    return replace(system, stm=_system(entry["stm"], stage, system, STM_KEYS))


def _only(entry: dict[str, Any], keys: Sequence[str]) -> None:
    if unknown := [key for key in entry if key not in keys]:
        raise InputError(f"“{unknown[0]}” is not one of {', '.join(keys)}")


def _voices(plan: dict[str, Any], key: str) -> str:
    voices = plan.get(key, "")
    if not isinstance(voices, str) or len(set(voices) & set(VOICES)) != len(voices):
        raise InputError(f"“{key}” must be made of the letters {VOICES}, each at most once")
    return voices


def _choice(entry: dict[str, Any], key: str, choices: Sequence[str], default: str) -> str:
    if (value := entry.get(key, default)) not in choices:
        raise InputError(f"“{key}” must be one of {', '.join(choices)}")
    return str(value)


def _number(entry: dict[str, Any], key: str, default: float, most: float) -> float:
    value = entry.get(key, default)
    if not isinstance(value, int | float) or not 0 <= value <= most:
        raise InputError(f"“{key}” must be a number from 0 to {most}")
    return float(value)
