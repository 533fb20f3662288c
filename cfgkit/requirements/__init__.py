"""What a project requires, what is installed, and whether the two agree."""
