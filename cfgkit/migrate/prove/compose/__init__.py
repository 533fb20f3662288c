"""Compose the configs before and after, and compare."""
