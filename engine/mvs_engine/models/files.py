"""Model files: JSON, as docs/models.md describes."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from mvs_engine.errors import InputError
from mvs_engine.models.spec import COMBINATIONS, DOMAINS, MEMORIES, SCHEMES, Model, Stage, System, Task
from mvs_engine.music import VOICES
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import ATTRIBUTES

BUILT_IN = files("mvs_resources") / "models"
MAX_ORDER = 20
MAX_VIEWPOINTS = 200


def model_names() -> list[str]:
    return sorted(file.name.removesuffix(".json") for file in BUILT_IN.iterdir())


def load_model(source: str | Path) -> Model:
    """A built-in model by name, or a model file."""
    built_in = source in model_names()
    try:
        text = (BUILT_IN / f"{source}.json" if built_in else Path(source)).read_bytes()
        return parse_model(json.loads(text), str(source) if built_in else Path(source).stem)
    except FileNotFoundError as error:
        raise InputError(
            f"{source}: there is no such model; give a file or one of {', '.join(model_names())}"
        ) from error
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: the model is not valid JSON ({error})") from error


def parse_model(data: Any, name: str) -> Model:
    plans = data.get("stages") if isinstance(data, dict) else None
    if not isinstance(plans, list) or not plans or not all(isinstance(plan, dict) for plan in plans):
        raise InputError("a model needs a list of “stages”")
    stages: list[Stage] = []
    thresholds = {}
    for plan in plans:
        _only(plan, ("given", "predicted", "all", *ATTRIBUTES))
        given, predicted = _voices(plan, "given"), _voices(plan, "predicted")
        if not predicted or set(predicted) & set(given + "".join(stage.predicted for stage in stages)):
            raise InputError("each stage must predict voices that are neither given nor already predicted")
        if "S" not in given + predicted:
            raise InputError("every stage must include the soprano")
        systems = []
        for attribute in ATTRIBUTES:
            # A lone voice has no other under which to hold a note.
            shared = plan.get("all") if attribute != "Cont" or len(given + predicted) > 1 else None
            if (entry := plan.get(attribute, shared)) is not None:
                systems.append((attribute, _system(entry, given + predicted)))
                thresholds[Task(predicted, attribute)] = _number(entry, "threshold", 0, 1)
        if not systems:
            raise InputError(f"a stage needs a system for {', '.join(ATTRIBUTES)} or “all”")
        stages.append(Stage(given, predicted, tuple(systems)))
    title, description = str(data.get("title", name)), str(data.get("description", ""))
    return Model(name, title, tuple(stages), _choice(data, "domain", DOMAINS), thresholds, description)


def _system(entry: Any, voices: str) -> System:
    texts = entry.get("viewpoints") if isinstance(entry, dict) else None
    if not isinstance(texts, list) or not 0 < len(texts) <= MAX_VIEWPOINTS:
        raise InputError(f"a system needs a list of 1 to {MAX_VIEWPOINTS} “viewpoints”")
    _only(entry, ("viewpoints", "order", "memory", "combine", "bias", "ls", "ls_bias", "threshold"))
    viewpoints = tuple(Viewpoint.parse(str(text)) for text in texts)
    for viewpoint in viewpoints:
        if any(VOICES[term.voice] not in voices for term in viewpoint.terms):
            raise InputError(f"{viewpoint} looks at a voice outside its stage, which has {voices}")
    if (order := _number(entry, "order", System.order, MAX_ORDER)) % 1:
        raise InputError("“order” must be a whole number")
    return System(
        viewpoints,
        int(order),
        _choice(entry, "memory", MEMORIES, System.memory),
        _choice(entry, "combine", COMBINATIONS),
        _number(entry, "bias", System.bias, 1000),
        _choice(entry, "ls", SCHEMES),
        _number(entry, "ls_bias", System.ls_bias, 1000),
    )


def _only(entry: dict[str, Any], keys: Sequence[str]) -> None:
    if unknown := [key for key in entry if key not in keys]:
        raise InputError(f"“{unknown[0]}” is not one of {', '.join(keys)}")


def _voices(plan: dict[str, Any], key: str) -> str:
    voices = plan.get(key, "")
    if not isinstance(voices, str) or len(set(voices) & set(VOICES)) != len(voices):
        raise InputError(f"“{key}” must be made of the letters {VOICES}, each at most once")
    return voices


def _choice(entry: dict[str, Any], key: str, choices: Sequence[str], default: str = "") -> str:
    if (value := entry.get(key, default or choices[0])) not in choices:
        raise InputError(f"“{key}” must be one of {', '.join(choices)}")
    return str(value)


def _number(entry: dict[str, Any], key: str, default: float, most: float) -> float:
    value = entry.get(key, default)
    if not isinstance(value, int | float) or not 0 <= value <= most:
        raise InputError(f"“{key}” must be a number from 0 to {most}")
    return float(value)
