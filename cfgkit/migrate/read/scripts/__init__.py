"""Command lines in shell, Make, Docker, docs and notebooks; pins."""
