"""`mvs compose`"""

from argparse import Namespace

from mvs_engine.corpus import load_corpus
from mvs_engine.exporting import WRITERS
from mvs_engine.generation.composing import Form, compose, phrase_lengths
from mvs_engine.generation.settings import Settings
from mvs_engine.models.files import load_model
from mvs_engine.music import Key, Metre
from mvs_studio.cli.outputs import target, write
from mvs_studio.cli.reporting import ProgressLine, Report


def run(options: Namespace) -> Report:
    model, metre = load_model(options.model), Metre.named(options.metre)
    start = metre.length // metre.beat if options.start is None else options.start
    form = Form(Key.named(options.key), metre, start, phrase_lengths(options.phrases))
    settings = Settings(seed=options.seed, adventure=options.adventure, thresholds=tuple(options.threshold))
    path = target(options.output, f"composed-{options.seed}.musicxml", WRITERS)
    with ProgressLine() as progress:
        score = compose(form, model, load_corpus(options.corpus, progress), settings, progress)
    write(score, path, options)
    data = {"output": str(path), "title": score.title, "model": model.name, "seed": settings.seed}
    return Report(data, [f"{path}: {score.title}"])
