"""Compose the project before and after, and compare."""
