"""What the project's Python code does with Hydra. It is parsed, and never run."""
