"""The third stage: the rules, and the plan of their edits."""
