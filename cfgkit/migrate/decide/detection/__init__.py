"""Which Hydra release each app was written for, and why we think so."""
