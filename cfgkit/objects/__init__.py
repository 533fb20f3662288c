"""From configs to objects by short name, and from objects back to configs."""
