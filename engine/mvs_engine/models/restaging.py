"""Carrying a model's systems over to other stages."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from mvs_engine.errors import InputError
from mvs_engine.models.spec import Model, Stage, System, Task
from mvs_engine.music import VOICES
from mvs_engine.viewpoints.notation import Term, Viewpoint


def stage_plans() -> list[tuple[str, ...]]:
    """The voices predicted in turn: every way to add three to a melody, and the melody alone."""
    splits = [plan for voice in "BTA" for plan in permutations((voice, "ATB".replace(voice, "")))]
    return [("ATB",), *splits, *permutations("BTA"), ("S",)]


def restaged(model: Model, plan: Sequence[str]) -> Model:
    """Each new stage takes after the old one that predicted most of its voices."""
    if any(stage.learners for stage in model.stages):
        raise InputError("networks and features belong to their stage, so the stages of this model cannot be changed")
    stages, thresholds, given = [], dict[Task, float](), "" if "S" in plan[0] else "S"
    for predicted in plan:
        old = max(model.stages, key=lambda stage: len(set(stage.predicted) & set(predicted)))
        attributes = tuple(name for name in old.attributes if name != "Cadence" or given == "S")
        new, systems = Stage(given, predicted, (), attributes), dict(old.systems)
        if model.melodic:
            systems["Cont"] = System((Viewpoint.parse("(Cont*Metre)S"),))
        names = [name for name in attributes if name in systems and (name != "Cont" or new.voices != "S")]
        stages.append(replace(new, systems=tuple((name, _moved(systems[name], name, old, new)) for name in names)))
        thresholds |= {Task(predicted, name): model.thresholds.get(Task(old.predicted, name), 0) for name in names}
        given = new.voices
    return replace(model, stages=tuple(stages), thresholds=thresholds)


def with_attributes(model: Model, stage: Stage, attributes: Sequence[str]) -> Model:
    """In another order, or with Harmony or Cadence added or taken away. A new one starts with a plain system."""
    systems, voices = dict(stage.systems), stage.predicted
    pitch = systems.get("Pitch", System(()))
    plain = {
        "Harmony": (f"(ScaleDegree)S * (Harmony){voices[-1]}", f"(Metre*Phrase)S * (Harmony){voices[-1]}"),
        "Cadence": (f"(CadenceDegree)S * (Goal@FirstInPhrase){voices}", f"(GoalPitch@FirstInPhrase){voices}"),
    }
    systems |= {
        n: replace(pitch, viewpoints=tuple(map(Viewpoint.parse, plain[n])), features=(), stm=None)
        for n in plain
        if n not in systems
    }
    new = replace(
        stage, attributes=tuple(attributes), systems=tuple((n, systems[n]) for n in attributes if n in systems)
    )
    for name, system in new.systems:
        new = new.with_system(
            name, replace(system, viewpoints=tuple(v for v in system.viewpoints if not new.objection(v)))
        )
    model = replace(model, stages=tuple(new if own is stage else own for own in model.stages))
    model = replace(model, thresholds={task: model.thresholds.get(task, 0) for task in model.tasks})
    return model.with_networks(lambda _, network: replace(network, weights=()))


def _moved(system: System, attribute: str, old: Stage, new: Stage) -> System:
    def moved(viewpoint: Viewpoint) -> Viewpoint:
        def terms_for(voice: str) -> list[Term]:
            takes_after = voice if voice in old.predicted else old.predicted[0]
            source = takes_after if voice in new.predicted or viewpoint.is_alike_on(old.voices) else voice
            terms = (term for term in viewpoint.terms if VOICES[term.voice] == source)
            return [term._replace(voice=VOICES.index(voice)) for term in terms]

        link = Viewpoint.of(
            term for voice in new.voices for term in terms_for(voice) if term.offset < 1 or voice == "S"
        )
        contexts = (
            context for context in map(moved, viewpoint.contexts) if context.terms and new.knows(context, attribute)
        )
        return Viewpoint(link.terms, tuple(contexts))

    viewpoints = dict.fromkeys(
        v for v in map(moved, system.viewpoints) if new.can_predict(v, attribute) and not new.objection(v)
    )
    return replace(
        system,
        viewpoints=tuple(viewpoints) or (Viewpoint.parse(f"({attribute}){new.voices}"),),
        stm=system.stm and _moved(system.stm, attribute, old, new),
    )
