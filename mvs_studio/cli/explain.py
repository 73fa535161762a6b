"""`mvs explain`"""

from argparse import Namespace

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.explanation.explainer import Alternative, Explainer
from mvs_engine.generation.harmonising import harmonise
from mvs_engine.models.files import load_model
from mvs_engine.theory.numerals import chord_name
from mvs_studio.cli.inputs import read_tune
from mvs_studio.cli.reporting import ProgressLine, Report
from mvs_studio.cli.settings import kept_voices, settings_from


def _alternative(alternative: Alternative) -> dict[str, object]:
    return {
        "pitches": [pitch.midi for pitch in alternative.pitches],
        "probability": alternative.probability,
        "label": chord_name(alternative.label, "uk") if alternative.label else None,
        "chosen": alternative.chosen,
        "verdict": alternative.verdict,
    }


def _influences(explainer: Explainer, chord: int) -> list[dict[str, float]]:
    found = explainer.influences(chord).items()
    return [
        dict(zip(("bar", "beat", "bits"), (*explainer.score.place(time), bits), strict=True)) for time, bits in found
    ]


def run(options: Namespace) -> Report:
    score, model, settings = read_tune(options.file, options), load_model(options.model), settings_from(options)
    with ProgressLine() as progress:
        corpus = load_corpus(options.corpus, progress)
        try:
            if model.melodic or (all(score.voices) and not options.keep):
                explainer = Explainer(score, model, corpus, progress=progress)
            else:
                score = harmonise(score, model, corpus, settings, kept_voices(score, options), progress).score
                explainer = Explainer(score, model, corpus, settings, kept_voices(score, options))
        except InputError as error:
            raise InputError(f"{options.file}: {error}") from error
        profile, notices = explainer.profile, [*score.notices, *filter(None, [explainer.note_on_corpus])]
        chords, lines = [], [f"{score.title}: {profile.bits:.2f} bits a chord by {model.title}", *notices]
        for chord, (surprise, entropy) in enumerate(zip(profile.surprise.T, profile.entropy.T, strict=True)):
            progress("Explaining", chord / len(profile.ticks))
            explanation = explainer.explain(chord)
            bar, beat = score.place(explanation.start)
            chords.append(
                {"bar": bar, "beat": beat, "surprise": surprise.sum(), "entropy": entropy.sum()}
                | _alternative(explanation.chosen)
                | {
                    "tasks": dict(zip(map(str, profile.tasks), surprise, strict=True)),
                    "sentences": explanation.sentences,
                }
                | ({"influences": _influences(explainer, chord)} if model.networks else {})
                | {"alternatives": list(map(_alternative, explanation.alternatives))}
            )
            notes = " ".join(map(str, reversed(explanation.chosen.pitches)))
            lines.append(
                f"{score.where(explanation.start)}: {notes}; surprise {surprise.sum():.2f}, entropy {entropy.sum():.2f}"
            )
            lines.append(f"  {' '.join(explanation.sentences)}")
    return Report({"model": model.name, "bits": profile.bits, "chords": chords, "notices": notices}, lines)
