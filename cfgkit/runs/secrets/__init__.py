"""Keeping secrets out of what cfgkit writes and prints."""
