"""Configs written for Hydra 0.11, 1.0 and 1.1."""
