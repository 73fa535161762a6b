"""`mvs harmonise`"""

import os
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.exporting import WRITERS
from mvs_engine.generation.harmonising import check_harmonises, harmonise
from mvs_engine.jit import import_numba
from mvs_engine.models.files import load_model
from mvs_engine.words import counted
from mvs_studio.cli.inputs import read_tune
from mvs_studio.cli.outputs import is_folder, make_folder, write
from mvs_studio.cli.reporting import ProgressLine, Report, complain, finding_data
from mvs_studio.cli.settings import kept_voices, settings_from
from mvs_studio.first_run import finish_compiling, start_compiling


def _targets(names: list[str], output: str) -> list[Path]:
    out = Path(output)
    if is_folder(output):
        targets = [out / f"{Path(name).stem}.musicxml" for name in names]
    elif len(names) > 1 or out.suffix.lower() not in WRITERS:
        raise InputError(f"{out}: give a folder, or for one tune a file that ends in {', '.join(WRITERS)}")
    else:
        targets = [out]
    sources, taken = {Path(name).resolve() for name in names}, set()
    for target in targets:
        if target.resolve() in sources:
            raise InputError(f"{target}: the result would replace a tune being read; choose another output")
        if str(target).casefold() in taken:
            raise InputError(f"{target}: two of the tunes would be written to this one file")
        taken.add(str(target).casefold())
    return targets


def run(options: Namespace) -> Report:
    model = load_model(options.model)
    settings = settings_from(options)
    targets = _targets(options.files, options.output)
    check_harmonises(model)
    settings.thresholds_for(model)

    def work(name: str, target: Path) -> tuple[dict[str, object], list[str]]:
        tune = read_tune(name, options)
        start_compiling()
        corpus = load_corpus(options.corpus, progress)
        finish_compiling(progress)
        try:
            result = harmonise(tune, model, corpus, settings, kept_voices(tune, options), progress)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        make_folder(target.parent)
        write(result.score, target, options)
        notices = [*tune.notices, *result.notices]
        data = {"file": name, "output": str(target), "model": model.name, "seed": settings.seed, "notices": notices}
        data |= {"left_out": [corpus.pieces[piece].name for piece in result.left_out]}
        line = f"{target}: {tune.key}, {counted(len(result.findings), 'fault')}"
        return data | {"findings": list(map(finding_data, result.findings))}, [line, *(f"  {text}" for text in notices)]

    results, lines, failed = [], [], False
    with ProgressLine() as progress, ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        pool.submit(import_numba)
        jobs = [pool.submit(work, name, target) for name, target in zip(options.files, targets, strict=True)]
        try:
            for name, job in zip(options.files, jobs, strict=True):
                try:
                    data, said = job.result()
                except InputError as error:
                    complain(error)
                    data, said, failed = {"file": name, "error": str(error)}, [], True
                results.append(data)
                lines += said
        finally:
            pool.shutdown(cancel_futures=True)
    return Report(results, lines, failed)
