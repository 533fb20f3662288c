"""Keeping apart, for each dataset, the state that a module's validation and test hooks change."""
