"""RETURNN's configs."""
