"""Multiple-viewpoint models: their files, domains, counts and predictions."""
