"""Bounds on input, far above real use, so that a runaway file is refused quickly."""

FILE_BYTES = 4 * 1024 * 1024
NESTING = 64
ENDLESS = f"holds itself, or passes the nesting limit of {NESTING} levels"  # for messages
NODES = 200_000
INHERITANCE_DEPTH = 32
INHERITED_FILES = 1_000
PACKAGES = 2_000  # that one file of a config folder can be loaded into

# The pickle in a checkpoint describes everything but the tensors' numbers.
PICKLE_BYTES = 8 * 1024**3
PICKLE_INSTRUCTIONS = 100_000_000  # a tensor takes about 30
# Work stays in proportion to the file: only so much may come of compression, or of repeating one tuple.
PICKLE_EXPANSION = 20
PICKLE_FREELY_EXPANDED = 3_000_000  # bytes or items
PICKLE_NAMES = 10_000  # different classes and functions
