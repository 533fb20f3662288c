"""Checking every job at launch, before the first is queued."""
