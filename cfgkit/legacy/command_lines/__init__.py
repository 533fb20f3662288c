"""What a command line for an old release meant, and what is different about it today."""
