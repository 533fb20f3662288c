"""Bounds on input, far above real use, so that a runaway file is refused quickly."""

FILE_BYTES = 4 * 1024 * 1024
NESTING = 64
NODES = 200_000
INHERITANCE_DEPTH = 32
INHERITED_FILES = 1_000
