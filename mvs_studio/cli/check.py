"""`mvs check`"""

from argparse import Namespace

from mvs_engine.errors import InputError
from mvs_engine.theory.checker import check
from mvs_engine.words import counted
from mvs_studio.cli.inputs import read_tune
from mvs_studio.cli.reporting import Report, complain, finding_data
from mvs_studio.cli.settings import rule_book


def run(options: Namespace) -> Report:
    book, data, lines, failed = rule_book(options), [], [], False
    for name in options.files:
        try:
            score = read_tune(name, options)
            if not any(score.voices[1:]):
                raise InputError(f"{name}: there is only a melody, so there is no part-writing to check")
        except InputError as error:
            complain(error)
            failed = True
            continue
        findings = check(score, book)
        data += [{"file": name} | finding_data(finding) for finding in findings]
        lines.append(f"{name}: {counted(len(findings), 'fault')}")
        lines += [f"  bar {f.bar}, beat {f.beat:g}: {f.sentence} [{f.rule.name}]" for f in findings]
    return Report({"findings": data}, lines, failed)
