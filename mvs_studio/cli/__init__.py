"""`mvs`: the window's work without a display. Nothing heavy is imported until a command needs it."""

import argparse
import json
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from mvs_engine.errors import InputError
from mvs_studio.cli.reporting import Report, complain


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _threshold(text: str) -> tuple[str, float]:
    name, _, share = text.partition("=")
    try:
        return name, float(share)
    except ValueError:
        raise argparse.ArgumentTypeError(f"“{text}” is not a threshold such as Pitch=0.05") from None


def _parser() -> argparse.ArgumentParser:
    output, tune, model, rules, generation = (_Parser(add_help=False) for _ in range(5))
    output.add_argument("--json", action="store_true", help="print the result as JSON")
    tune.add_argument("--key", help="correct the key, as in “D dorian”")
    tune.add_argument("--metre", help="correct the time signature, as in 3/4")
    tune.add_argument("--pickup", type=float, metavar="CROTCHETS", help="correct the length of the pickup")
    model.add_argument("--model", default="v3", help="v0, v1, v2, v3, v3.1 or a model file (default: v3)")
    model.add_argument("--corpus", default="bach", help="bach, a folder of scores or a JSON file of note lists")
    rules.add_argument("--profile", choices=("bach", "strict"), default="bach", help="the set of rules")
    rules.add_argument("--rule", action="append", default=[], metavar="NAME", help="switch a rule on")
    rules.add_argument("--no-rule", action="append", default=[], metavar="NAME", help="switch a rule off")
    generation.add_argument("--method", choices=("search", "sample"), default="search")
    generation.add_argument("--seed", type=int, default=1, metavar="N")
    generation.add_argument("--texture", choices=("style", "plain"), default="style")
    generation.add_argument("--keep", default="", metavar="VOICES", help="keep the file's notes in these of A, T and B")
    generation.add_argument("--adventure", type=float, default=0.5, metavar="X", help="from 0, safe, to 1")
    generation.add_argument("--threshold", type=_threshold, action="append", default=[], metavar="ATTRIBUTE=X")

    parser = _Parser(prog="mvs", description="Harmonise, check and explain hymn tunes.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, *parents: _Parser) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, parents=[*parents, output])

    command("info", "show a tune's key, metre, melody and phrase ends", tune).add_argument("file")
    harmonise = command("harmonise", "add alto, tenor and bass to tunes", model, generation, rules, tune)
    harmonise.add_argument("files", nargs="+", metavar="FILE", help="a score, or the name of a built-in tune")
    harmonise.add_argument("-o", "--output", required=True, metavar="OUT", help="a file, or a folder for several")
    harmonise.add_argument("--layout", choices=("closed", "open"), default="closed")
    explain = command(
        "explain", "explain each chord of a piece, harmonising a bare tune first", model, generation, rules, tune
    )
    explain.add_argument("file")
    command("check", "find faults in part-writing", rules, tune).add_argument("files", nargs="+", metavar="FILE")
    evaluate = command("evaluate", "cross-validate a model", model)
    evaluate.add_argument("--folds", type=int, default=10, metavar="N")
    evaluate.add_argument("--split", choices=("tune", "index"), default="tune")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        report: Report = import_module(f"mvs_studio.cli.{options.command}").run(options)
    except InputError as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return 130
    text = json.dumps(report.data) if options.json else "\n".join(report.lines)
    # A Windows console or pipe may have no sharp sign.
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), end="\n" * bool(text))
    return int(report.failed)
