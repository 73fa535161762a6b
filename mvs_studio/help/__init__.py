"""Finding the way: hints, lessons, terms and keys."""
