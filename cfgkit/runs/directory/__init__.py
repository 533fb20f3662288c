"""Naming a run's directory, and claiming it for one process."""
