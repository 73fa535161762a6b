"""Why a chord was chosen, from the very calculation that chose it."""
