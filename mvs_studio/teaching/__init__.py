"""Worksheets, marking, the projector and questions to the corpus."""
