"""The presets that the plugin adds to Hydra's search path."""
