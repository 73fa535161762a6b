"""Setting and marking exercises, and asking the corpus."""
