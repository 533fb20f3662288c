"""One config per dataset: which key lists them, their names, and their paths."""
