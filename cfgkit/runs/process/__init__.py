"""The processes of a run: ranks, signals, logs and children."""
