"""Serving an old folder to a running app, for `legacy://`."""
