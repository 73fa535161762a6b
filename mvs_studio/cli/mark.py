"""`mvs mark`"""

from argparse import Namespace
from pathlib import Path

from mvs_engine.corpus import load_corpus
from mvs_engine.errors import InputError
from mvs_engine.music import Key
from mvs_engine.storage import write_file
from mvs_engine.teaching.marking import Script, mark
from mvs_engine.teaching.repairing import repair_sentence
from mvs_engine.teaching.reports import commonest_faults, report_files, summary
from mvs_engine.words import counted
from mvs_studio.cli.outputs import make_folder
from mvs_studio.cli.reporting import ProgressLine, Report, finding_data
from mvs_studio.cli.settings import rule_book


def _data(script: Script) -> dict[str, object]:
    if not (score := script.score):
        return {"student": script.student, "error": script.problem}
    findings = list(map(finding_data, script.findings))
    for finding, repair in zip(findings, script.repairs, strict=False):
        finding["repair"] = repair_sentence(score, repair)
    unusual = [
        dict(zip(("bar", "beat"), score.place(r.end), strict=True), sentence=r.sentence) for r in script.rarities
    ]
    return {"student": script.student, "complete": script.complete, "findings": findings, "unusual": unusual}


def run(options: Namespace) -> Report:
    if missing := [name for name in options.files if not Path(name).exists()]:
        raise InputError(f"{missing[0]}: there is no such file or folder")
    key = Key.named(options.key) if options.key else None
    if options.output:
        make_folder(Path(options.output))
    with ProgressLine() as progress:
        scripts = mark(
            options.files, load_corpus(options.corpus, progress), rule_book(options), options.labels, progress, key
        )
        for done, (name, contents) in enumerate(
            report_files(scripts, options.labels, options.paper) if options.output else ()
        ):
            progress("Writing the reports", done / (len(scripts) + 2))
            write_file(Path(options.output) / name, contents)
    lines = [f"{s.student}: {counted(len(s.findings), 'fault')}. {s.state}".strip() for s in scripts if s.score]
    commonest = [{"rule": t.rule.name, "students": t.students, "faults": t.faults} for t in commonest_faults(scripts)]
    data = {"students": list(map(_data, scripts)), "commonest": commonest}
    return Report(data, [*lines, *summary(scripts)], any(script.problem for script in scripts))
