"""Run the program before and after the migration, and compare what it did with its configs."""
