"""A whole project, moved to today's Hydra."""
