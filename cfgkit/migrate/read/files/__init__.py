"""A project's files other than configs: finding them, reading them, and leaving notes in them."""
