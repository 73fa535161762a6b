"""`mvs evaluate`"""

from argparse import Namespace

from mvs_engine.corpus import load_corpus
from mvs_engine.evaluation.cross_validation import evaluate
from mvs_engine.models.files import load_model
from mvs_studio.cli.reporting import ProgressLine, Report


def run(options: Namespace) -> Report:
    model = load_model(options.model)
    with ProgressLine() as progress:
        corpus = load_corpus(options.corpus, progress)
        result = evaluate(model, corpus, options.folds, options.split, progress)
    data = {"bits_per_chord": result.bits_per_chord, "tasks": result.tasks, "cpu_seconds": result.cpu_seconds}
    method = f"{len(corpus.pieces)} pieces, {result.chords:,} chords, {options.folds} folds by {options.split}"
    lines = [f"{model.title}: {result.bits_per_chord:.3f} bits a chord ({method}; {result.cpu_seconds:.2f} CPU s)"]
    lines += [f"  {task:<14}{bits:.3f}" for task, bits in result.tasks.items()]
    return Report(data | {"pieces": len(corpus.pieces), "chords": result.chords}, lines)
