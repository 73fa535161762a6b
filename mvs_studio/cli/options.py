"""The commands and their options."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

USUAL_MODELS = {"compose": "v0", "classify": "v0", "train": "rtdrbm", "evaluate": "v3", "select": "v3"}
DIALECTS = ("uk", "us", "figures", "symbols")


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
    output, tune, model, rules, chance, generation, folds = (_Parser(add_help=False) for _ in range(7))
    edition, handout, style = (_Parser(add_help=False) for _ in range(3))
    output.add_argument("--json", action="store_true", help="print the result as JSON")
    tune.add_argument("--tune", type=int, default=1, metavar="N", help="which of a file's tunes")
    tune.add_argument("--part", type=int, default=1, metavar="N", help="which line has the melody, from the top")
    tune.add_argument("--rhythm", default="auto", help="for MIDI: crotchets, quavers, semiquavers, triplets or free")
    tune.add_argument("--transpose", type=int, choices=range(-24, 25), default=0, metavar="SEMITONES")
    tune.add_argument("--key", help="correct the key, as in “D dorian”")
    tune.add_argument("--metre", help="correct the time signature, as in 3/4")
    tune.add_argument("--pickup", type=float, metavar="CROTCHETS", help="correct the length of the pickup")
    model.add_argument("--model", help="blend, v0 to v9, neural or another built-in model, or a model file")
    for learning in (model, style):
        learning.add_argument(
            "--corpus", action="append", help="bach, hymnal, a folder of scores or a JSON file; repeat to combine"
        )
    rules.add_argument("--profile", choices=("bach", "strict"), default="bach", help="the set of rules")
    rules.add_argument("--rule", action="append", default=[], metavar="NAME", help="switch a rule on")
    rules.add_argument("--no-rule", action="append", default=[], metavar="NAME", help="switch a rule off")
    generation.add_argument("--method", choices=("search", "sample"), default="search")
    chance.add_argument("--seed", type=int, default=1, metavar="N")
    generation.add_argument("--texture", choices=("style", "plain"), help="default: style, but plain for a worksheet")
    generation.add_argument("--keep", default="", metavar="VOICES", help="keep the file's notes in these of A, T and B")
    chance.add_argument("--adventure", type=float, default=0.5, metavar="X", help="from 0, safe, to 1")
    chance.add_argument("--threshold", type=_threshold, action="append", default=[], metavar="ATTRIBUTE=X")
    edition.add_argument("--layout", choices=("closed", "open"), default="closed")
    edition.add_argument("--labels", choices=(*DIALECTS, "none"), help="default: uk, in closed score")
    handout.add_argument("--labels", choices=DIALECTS, default="uk")
    for printed in (edition, handout):
        printed.add_argument("--paper", choices=("A4", "Letter"), type=str.title, default="A4")
    folds.add_argument("--folds", type=int, default=10, metavar="N")
    folds.add_argument("--split", choices=("tune", "index"), default="tune")

    parser = _Parser(prog="mvs", description="Harmonise, check and explain hymn tunes.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, *parents: _Parser) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, parents=[*parents, output])

    command("info", "show a tune's key, metre, melody and phrase ends", tune).add_argument("file")
    harmonise = command(
        "harmonise", "add alto, tenor and bass to tunes", model, generation, chance, rules, tune, edition
    )
    harmonise.add_argument("files", nargs="+", metavar="FILE", help="a score, or the name of a built-in tune")
    harmonise.add_argument("-o", "--output", required=True, metavar="OUT", help="a file, or a folder for several")
    explain = command(
        "explain",
        "explain each chord of a piece, harmonising a bare tune first",
        model,
        generation,
        chance,
        rules,
        tune,
    )
    explain.add_argument("file")
    command("check", "find faults in part-writing", rules, tune).add_argument("files", nargs="+", metavar="FILE")
    purpose = "make an exercise and its answer key, harmonising a bare tune first"
    _add_worksheet(command("worksheet", purpose, model, generation, chance, rules, tune, handout))
    mark = command("mark", "mark students' exercises", style, rules, handout)
    mark.add_argument("files", nargs="+", metavar="FILE", help="an exercise, or a folder of them")
    mark.add_argument("--key", help="correct the key of all the exercises, as in “E minor”")
    mark.add_argument("-o", "--output", metavar="FOLDER", help="for a PDF for each student, and the class's CSV")
    evaluate = command("evaluate", "cross-validate a model", model, folds)
    evaluate.add_argument("--against", nargs="+", default=[], metavar="MODEL", help="compare it with other models")
    _add_selection(command("select", "select a model's viewpoints, orders, biases and thresholds", model, folds))
    _add_training(command("train", "train a model's neural networks, and save their weights", model))
    classify = command("classify", "say which of several corpora each tune sounds like", model, tune)
    classify.add_argument("files", nargs="*", metavar="FILE", help="with none, test the corpora's own tunes")
    compose = command(
        "compose", "compose a melody with a melody model, or four parts with v1 or v3.1", model, chance, edition
    )
    compose.add_argument("-o", "--output", required=True, metavar="OUT", help="a file, or a folder")
    compose.add_argument("--key", default="G major")
    compose.add_argument("--metre", default="4/4")
    compose.add_argument(
        "--start", type=int, metavar="BEAT", help="the beat on which phrases start (default: the last)"
    )
    compose.add_argument("--phrases", default="8.6.8.6", help="the notes in each phrase (default: 8.6.8.6)")
    download = command("download", "fetch the Open Hymnal's public-domain hymns, as the corpus “hymnal”")
    download.add_argument("--address", metavar="URL", help="of a copy of its archive, in place of GitHub's")
    return parser


def _add_worksheet(worksheet: argparse.ArgumentParser) -> None:
    add = worksheet.add_argument
    add("file")
    add("-o", "--output", required=True, metavar="OUT.pdf", help="or .musicxml or .png; a folder gets PDF and MusicXML")
    add("--kind", choices=("inner", "bass", "figured", "labels", "errors"), default="inner")
    add("--faults", type=int, default=5, metavar="N", help="how many to plant, for --kind errors")
    add("--fault", action="append", default=[], metavar="RULE", help="a kind of fault to plant; repeat for more")


def _add_selection(select: argparse.ArgumentParser) -> None:
    add = select.add_argument
    add("-o", "--output", required=True, metavar="MODEL.json", help="a file, or a folder")
    add("--version", default="", metavar="N", help="shape the model's contexts as version 4, 5a, 5b, 5c, 6, 7, 8 or 9")
    add("--method", choices=("VS1", "VS2", "VS3"), type=str.upper, default="VS3")
    add("--task", action="append", default=[], help="only this attribute, or a task such as “B Pitch”")
    add("--together", action="store_true", help="one system for all of a stage's attributes")
    add("--primitives", default="thesis", help="thesis (its 39), all, or names with commas between")
    add("--linking", choices=("alike", "across", "free"), default="", help="default: as the model's version")
    add("--links", type=int, default=2, metavar="N", help="the most primitives on one voice, up to 3")
    add("--branches", type=int, default=1, metavar="N", help="systems carried from round to round")
    add("--short-term", action="store_true", help="select a short-term system to go with the model's long-term one")
    add("--keep", action="store_true", help="start from the model's viewpoints")
    add("--halt", type=float, default=0.0015, metavar="BITS", help="stop after a round that gains no more")
    add("--margin", type=float, metavar="BITS", help="never retry a viewpoint that costs more")
    add("--tuning", choices=("after", "during", "never", "only"), default="after", help="of orders and biases")
    add("--exhaustive", action="store_true", help="do not screen candidates on samples of a large corpus")
    add("--hybrid", nargs="+", metavar="MODEL", help="select nothing, but take the better systems of these models")
    add("--title", help="the new model's title")


def _add_training(train: argparse.ArgumentParser) -> None:
    add = train.add_argument
    add("-o", "--output", required=True, metavar="MODEL.npz", help="a file, or a folder")
    add("--kind", help="give the model's networks another kind: fnn, rbm, drbm, rnn, rtrbm, rtdrbm or gru")
    add("--inputs", nargs="+", metavar="VIEWPOINT", help="what the networks are told")
    add("--outputs", nargs="+", metavar="VIEWPOINT", help="what they predict")
    add("--memory", choices=("LTM", "LTM+", "STM"), type=str.upper, help="LTM+ and STM learn from the piece as it goes")
    add("--with", dest="others", nargs="+", default=[], metavar="MODEL", help="make an ensemble with these models")
    add("--rule", choices=("product", "mean"), default="product", help="of the ensemble")
    add("--every-fold", action="store_true", help="also save weights without each fold, for the corpus's own tunes")
    add("--title", help="the new model's title")
    grid = train.add_argument_group("settings", "Give several values to try each, and keep the best.")
    grid.add_argument("--units", nargs="+", metavar="KIND", help="logistic, tanh, rectified or binomial")
    for name in ("hidden", "context", "embedding", "epochs", "patience", "seed"):
        grid.add_argument(f"--{name}", nargs="+", type=int, metavar="N")
    for name in ("rate", "decay", "dropout"):
        grid.add_argument(f"--{name}", nargs="+", type=float, metavar="X")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    options = _parser().parse_args(arguments)
    options.corpus = getattr(options, "corpus", None) or ["bach"]
    options.model = getattr(options, "model", None) or USUAL_MODELS.get(options.command, "blend")
    options.texture = getattr(options, "texture", None) or ("plain" if options.command == "worksheet" else "style")
    return options
