"""Reading an old config folder: its files, and how they select each other."""
