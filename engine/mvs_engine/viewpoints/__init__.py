"""Viewpoints: the ways of looking at a chord in its context."""
