"""The window in which models are edited, selected and compared."""
