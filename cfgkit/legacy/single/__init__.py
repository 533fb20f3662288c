"""Converting one config apart from its tree: a file, or a config in memory."""
