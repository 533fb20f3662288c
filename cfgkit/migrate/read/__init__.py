"""The first stage: a project's files, Python, scripts and config folders."""
