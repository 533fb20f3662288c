"""Evidence that a migration keeps the meaning: by composing, and by running."""
