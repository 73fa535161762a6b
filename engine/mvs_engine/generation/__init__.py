"""Writing harmony with a model: by sampling, as the thesis does, or by a search that keeps the rules."""
