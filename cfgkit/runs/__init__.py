"""Run directories: their names, who holds them, and what is recorded in them."""
