"""Writing notes on the score."""
