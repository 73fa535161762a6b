"""Scores as sound, with no device involved."""
