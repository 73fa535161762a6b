"""The bars and side panels around the score."""
