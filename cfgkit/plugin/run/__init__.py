"""The parts of the run callback."""
