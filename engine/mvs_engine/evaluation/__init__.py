"""Measuring models: cross-entropy on held-out pieces."""
