"""The public Python interface, which docs/scripting.md describes."""

from mvs_engine.corpus import load_corpus
from mvs_engine.corpus.importing import corpus_of
from mvs_engine.errors import InputError
from mvs_engine.evaluation.calibration import calibrate
from mvs_engine.evaluation.classification import Classifier
from mvs_engine.evaluation.cross_validation import CrossValidation, evaluate
from mvs_engine.evaluation.grid_search import train
from mvs_engine.explanation.explainer import Explainer
from mvs_engine.exporting import write_score
from mvs_engine.formats import read_score
from mvs_engine.generation.composing import Form, compose
from mvs_engine.generation.harmonising import harmonise
from mvs_engine.generation.settings import Settings
from mvs_engine.models.ensembles import ensemble, redesigned
from mvs_engine.models.files import load_model, save_model
from mvs_engine.models.labelling import Labeller
from mvs_engine.music import Key, Metre
from mvs_engine.music.hymn_tunes import hymn_tunes
from mvs_engine.music.shorthand import typed_score
from mvs_engine.selection.hybrids import hybrid
from mvs_engine.selection.plan import Plan
from mvs_engine.selection.selecting import select
from mvs_engine.teaching.lookup import ask_corpus
from mvs_engine.teaching.marking import mark
from mvs_engine.teaching.reports import report_files
from mvs_engine.teaching.worksheets import Exercise, make_worksheet
from mvs_engine.theory.analysis import analyse
from mvs_engine.theory.checker import check
from mvs_engine.theory.numerals import chord_names
from mvs_engine.theory.rules.book import RuleBook

__all__ = [
    "Classifier",
    "CrossValidation",
    "Exercise",
    "Explainer",
    "Form",
    "InputError",
    "Key",
    "Labeller",
    "Metre",
    "Plan",
    "RuleBook",
    "Settings",
    "analyse",
    "ask_corpus",
    "calibrate",
    "check",
    "chord_names",
    "compose",
    "corpus_of",
    "ensemble",
    "evaluate",
    "harmonise",
    "hybrid",
    "hymn_tunes",
    "load_corpus",
    "load_model",
    "make_worksheet",
    "mark",
    "read_score",
    "redesigned",
    "report_files",
    "save_model",
    "select",
    "train",
    "typed_score",
    "write_score",
]
