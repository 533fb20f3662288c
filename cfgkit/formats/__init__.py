"""Configs in formats that predate Hydra, and single files of any supported kind."""
