"""Keeping what `instantiate` did before Hydra 1.4."""
