"""`mvs worksheet`"""

from argparse import Namespace
from pathlib import Path

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.generation.harmonising import harmonise
from mvs_engine.models.files import load_model
from mvs_engine.teaching.handouts import HANDOUT_WRITERS
from mvs_engine.teaching.planting import USUAL_FAULTS
from mvs_engine.teaching.worksheets import Exercise, key_path, make_worksheet
from mvs_studio.cli.inputs import read_tune
from mvs_studio.cli.outputs import is_folder, target
from mvs_studio.cli.reporting import ProgressLine, Report, finding_data
from mvs_studio.cli.settings import rule_book, settings_from


def run(options: Namespace) -> Report:
    kinds, book = tuple(options.fault) or USUAL_FAULTS, rule_book(options)
    exercise = Exercise(options.kind, options.labels, options.faults, kinds, options.seed, book)
    score, name = read_tune(options.file, options), f"{Path(options.file).stem}-{options.kind}"
    suffixes = (".pdf", ".musicxml") if is_folder(options.output) else ("",)
    sheets = [target(options.output, name + suffix, HANDOUT_WRITERS) for suffix in suffixes]
    for path in (path for sheet in sheets for path in (sheet, key_path(sheet))):
        if path.resolve() == Path(options.file).resolve():
            raise InputError(f"{path}: the result would replace the piece being read; choose another output")
    try:
        if not all(score.voices):
            with ProgressLine() as progress:
                model, corpus = load_model(options.model), load_corpus(options.corpus, progress)
                score = harmonise(score, model, corpus, settings_from(options), score.voices, progress).score
        worksheet = make_worksheet(score, exercise)
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from error
    written = [str(path) for sheet in sheets for path in worksheet.write(sheet, options.paper)]
    return Report({"files": written, "faults": list(map(finding_data, worksheet.faults))}, written)
