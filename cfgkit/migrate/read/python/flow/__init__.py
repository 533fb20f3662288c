"""Where the configs go in a program, and where they leave our sight."""
