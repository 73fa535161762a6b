"""`mvs classify`"""

from argparse import Namespace

from mvs_engine.corpus import load_corpus
from mvs_engine.evaluation.classification import Classifier
from mvs_engine.models.files import load_model
from mvs_studio.cli.inputs import read_tune
from mvs_studio.cli.reporting import ProgressLine, Report


def run(options: Namespace) -> Report:
    model, tunes = load_model(options.model), [read_tune(file, options) for file in options.files]
    with ProgressLine() as progress:
        classifier = Classifier(model, [load_corpus(source, progress) for source in dict.fromkeys(options.corpus)])
        names = [corpus.name for corpus in classifier.corpora]
        if not tunes:
            return _matrix(names, classifier.confusion(progress).tolist())
        found = [classifier.bits(tune, progress) for tune in tunes]
    results, lines = [], []
    for file, bits in zip(options.files, found, strict=True):
        results.append({"file": file, "sounds_like": names[bits.argmin()], "bits": bits.tolist()})
        lines.append(f"{file}: " + ", ".join(f"{names[place]} {bits[place]:.3f}" for place in bits.argsort()))
    return Report({"corpora": names, "results": results}, lines)


def _matrix(names: list[str], counts: list[list[int]]) -> Report:
    width = max(map(len, ["sound like", *names])) + 2
    table = [["sound like", *names], *([name, *map(str, row)] for name, row in zip(names, counts, strict=True))]
    right = sum(row[own] for own, row in enumerate(counts))
    lines = ["".join(f"{cell:>{width}}" for cell in row) for row in table]
    accuracy = right / sum(map(sum, counts))
    return Report({"corpora": names, "confusion": counts, "accuracy": accuracy}, [*lines, f"{accuracy:.1%} right"])
