"""The neural melody models on the three sets and folds of melody.py. Their settings were chosen on other folk songs."""

import sys
import time
from dataclasses import replace

from melody import folds_of
from mvs_engine.api import ensemble, load_model, redesigned
from mvs_engine.models.files import parse_model
from mvs_engine.models.spec import Task

SETS = ("canadian", "chorales", "german")
TABLE_5_2 = {
    "fnn": (2.750, 2.420, 2.389),
    "rbm": (2.727, 2.441, 2.377),
    "drbm": (2.738, 2.423, 2.398),
    "rnn": (2.679, 2.451, 2.424),
    "rtrbm": (2.635, 2.378, 2.313),
    "rtdrbm": (2.609, 2.362, 2.301),
}
BEST_PUBLISHED = (2.468, 2.347, 2.106)
# None of these needs the key, the rhythm or the phrases.
FROM_PITCH = [f"({name})S" for name in ("Pitch", "Interval", "IntFirstInPiece", "PitchClass", "Contour")]


def pitch_alone(kind, **settings):
    network = {"kind": kind, "inputs": FROM_PITCH[:1], "outputs": FROM_PITCH[:1]} | settings
    return parse_model({"domain": "seen", "stages": [{"predicted": "S", "networks": [network]}]}, kind)


def advised(pitches_only):
    """The built-in model's Pitch task, perhaps with every viewpoint that needs more than pitches replaced."""
    model = load_model("advised")
    if pitches_only:
        known = parse_model(
            {"stages": [{"predicted": "S", "Pitch": {"viewpoints": [*FROM_PITCH, "(Interval*IntFirstInPiece)S"]}}]}, ""
        )
        viewpoints = known.system(task := Task("S", "Pitch")).viewpoints
        model = redesigned(model, inputs=viewpoints[1:3], outputs=viewpoints[:3])
        model = model.with_system(task, replace(model.system(task), viewpoints=viewpoints))
    else:
        model = redesigned(model, outputs=model.networks[0].outputs[1:])
    return replace(model, stages=(replace(model.stages[0], systems=model.stages[0].systems[-1:]),))


def report(title, model, published=(None,) * 3, sets=SETS):
    cells = []
    for name, figure in zip(sets, published, strict=False):
        folds, started = folds_of(name), time.perf_counter()
        bits = folds.evaluate(model).bits_per_chord
        cells.append(f"{bits:.3f}{f' ({figure})' if figure else ''} in {time.perf_counter() - started:.0f} s")
    print(title, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["thesis", "best", "variants"]
    if "thesis" in parts:
        for kind, published in TABLE_5_2.items():
            report(kind, pitch_alone(kind), published)
    if "best" in parts:
        report("advised, pitches only", advised(True), BEST_PUBLISHED)
        report("advised, all viewpoints", advised(False), [1.91], ["chorales"])
    if "variants" in parts:
        report("gru", pitch_alone("gru"))
        for memory in ("LTM+", "STM"):
            report(f"rtdrbm, {memory}", pitch_alone("rtdrbm", memory=memory))
        ppm = {"viewpoints": FROM_PITCH[:1], "order": "unbounded", "interpolated": True, "by_mode": False}
        counts = parse_model({"domain": "seen", "stages": [{"predicted": "S", "Pitch": ppm}]}, "PPM")
        for rule in ("product", "mean"):
            report(f"rtdrbm with PPM's BOTH+, {rule}", ensemble([pitch_alone("rtdrbm"), counts], rule))
