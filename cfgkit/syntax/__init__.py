"""Reading text with positions, and editing it by span."""
