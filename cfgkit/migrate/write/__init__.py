"""The last stage: the plan goes to disk, whole or not at all."""
