"""Corpora: the pieces that models learn from, grouped by tune."""

from mvs_engine.corpus.corpus import Corpus, Piece
from mvs_engine.corpus.loading import load_corpus

__all__ = ["Corpus", "Piece", "load_corpus"]
