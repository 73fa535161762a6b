"""`mvs evaluate`"""

from argparse import Namespace

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.evaluation.cross_validation import CrossValidation
from mvs_engine.models.files import load_model
from mvs_studio.cli.reporting import ProgressLine, Report


def run(options: Namespace) -> Report:
    models = list(map(load_model, [options.model, *options.against]))
    if len({model.melodic for model in models}) > 1:
        raise InputError("a melody model cannot be compared with a harmony model")
    with ProgressLine() as progress:
        corpus = load_corpus(options.corpus, progress)
        folds = CrossValidation(corpus, options.folds, options.split)
        results = [folds.evaluate(model, progress) for model in models]
    first, unit = results[0], "note" if models[0].melodic else "chord"
    lines = [f"{len(corpus.pieces)} pieces, {first.chords:,} {unit}s, {options.folds} folds by {options.split}"]
    entries = []
    for model, result in zip(models, results, strict=True):
        entry = {
            "model": model.name,
            "bits_per_chord": result.bits_per_chord,
            "standard_error": result.estimate().error,
        }
        entry |= {"tasks": result.tasks, "cpu_seconds": result.cpu_seconds}
        lines.append(f"{model.title}: {result.estimate()} bits a {unit} ({result.cpu_seconds:.2f} CPU s)")
        lines += [f"  {task:<14}{bits:.3f}" for task, bits in result.tasks.items()]
        if result is not first:
            entry["difference"] = (difference := result.estimate(against=first))._asdict()
            lines.append(f"  {difference} more than {models[0].title}")
        entries.append(entry)
    return Report(entries[0] | {"pieces": len(corpus.pieces), "chords": first.chords, "against": entries[1:]}, lines)
