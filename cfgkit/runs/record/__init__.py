"""What is stored about a run."""
