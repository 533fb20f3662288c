"""The second stage: each app's release, and what the rules need to know."""
