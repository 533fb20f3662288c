"""Deciding what the nodes of an old tree are, and where their keys go."""
