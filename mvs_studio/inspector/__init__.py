"""The panel that explains the selected chord."""
