"""Composes with whichever Hydra runs it, from 0.11 on: one JSON line in, and one out, for each case.

It is copied to another interpreter, from Python 3.7 on, so it imports nothing of cfgkit, and its uses of
private names are here. None of the project's code is imported.
"""
